// Finding a file to load: the browser's folder, and steps to a file's neighbours.
#pragma once

#include "plugin/editor/state.h"

// Shows the browser at the current file, else where it last was, else at home.
void bf_files_browse(BfEditor* editor);

void bf_files_go_home(BfEditor* editor);
void bf_files_go_up(BfEditor* editor);

// Enters a folder of the browser's listing, or loads a file and returns true.
bool bf_files_choose(BfEditor* editor, size_t index);

// Loads the file `steps` further in its folder, or the preset that much further, wrapping around.
void bf_files_step(BfEditor* editor, long steps);

// Takes steps whose folder has been read. Call it often.
void bf_files_tick(BfEditor* editor);

void bf_files_free(BfEditor* editor);
