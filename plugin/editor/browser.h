// Finding a file: steps to its neighbours, and the file browser's folder with the entries of it
// that what was typed leaves. popup.h lists them.
#pragma once

#include "plugin/editor/state.h"

// Chooses the file `steps` further in its folder, or the preset that much further, wrapping around.
void bf_browser_step(BfEditor* editor, BfSlot slot, long steps);

// At the slot's file, else at the first file, else where it last was, else where a file was last
// chosen in any editor, else at home.
void bf_browser_open(BfEditor* editor, BfSlot slot, bool is_locating);

void bf_browser_go_home(BfEditor* editor);

// From the favourites, this goes back to the folder.
void bf_browser_go_up(BfEditor* editor);

// Enters the folder at `path`, or loads the file and closes, once the disk has told which it is.
void bf_browser_seek(BfEditor* editor, const char* path);

// Lists the favourites in place of the folder, or the folder again.
void bf_browser_toggle_favourites(BfEditor* editor);

// The folder on show. Null while it is being read, and while the favourites are listed.
const BfListing* bf_browser_folder(const BfEditor* editor);

// The folder or the favourites. Null while the folder is being read.
const BfListing* bf_browser_listing(const BfEditor* editor);

// Makes the folder on show a favourite, or no longer one.
void bf_browser_toggle_star(BfEditor* editor);

// Closes the browser, and has the host show its own.
void bf_browser_ask_host(BfEditor* editor);

// `row` is under `browser.match_count`.
const BfFolderEntry* bf_browser_entry(const BfEditor* editor, long row);

// True for the file that was last chosen, and for the folder that the browser came up from.
bool bf_browser_is_current(const BfEditor* editor, long row);

// Enters a folder, or loads a file unless it plays already.
void bf_browser_take(BfEditor* editor, long row);

// Call it when the query has changed. A path leaves no rows.
void bf_browser_narrow(BfEditor* editor);

// Acts on what the disk has answered, and remembers where files are chosen. Call it often.
void bf_browser_tick(BfEditor* editor);

void bf_browser_free(BfEditor* editor);
