// Finding a file: steps to its neighbours, and the file browser's folder with the entries of it
// that what was typed leaves. popup.h lists them.
#pragma once

#include "plugin/editor/state.h"

// Chooses the file `steps` further in its folder, or the preset that much further, wrapping around.
void bf_browser_step(BfEditor* editor, BfSlot slot, long steps);

// At the slot's file, else at the first file, else where it last was, else at home.
void bf_browser_open(BfEditor* editor, BfSlot slot, bool is_locating);

void bf_browser_go_home(BfEditor* editor);
void bf_browser_go_up(BfEditor* editor);

// Closes the browser, and has the host show its own.
void bf_browser_ask_host(BfEditor* editor);

// `row` is under `browser.match_count`.
const BfFolderEntry* bf_browser_entry(const BfEditor* editor, long row);

// True for the file that was last chosen, and for the folder that the browser came up from.
bool bf_browser_is_current(const BfEditor* editor, long row);

// Enters a folder, or loads a file unless it plays already.
void bf_browser_take(BfEditor* editor, long row);

// Narrows or widens the list. With nothing to delete, BF_KEY_BACK goes up.
void bf_browser_type(BfEditor* editor, int key);

// Steps through a folder or lists it, once it has been read. Call it often.
void bf_browser_tick(BfEditor* editor);

void bf_browser_free(BfEditor* editor);
