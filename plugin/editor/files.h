// Steps to the neighbours of a file or a preset.
#pragma once

#include "plugin/editor/state.h"

// Starts to read the folder that a slot's file really lies in, in place of `*folder`.
void bf_files_open_beside(BfEditor* editor, BfSlot slot, bool climbs, BfFolder** folder);

// The same for the folder that holds `path`. `*folder` is null, with a complaint, on a failure.
void bf_files_open(BfEditor* editor, const char* path, BfFolder** folder);

// Chooses the file `steps` further in its folder, or the preset that much further, wrapping around.
void bf_files_step(BfEditor* editor, BfSlot slot, long steps);

// Takes steps whose folder has been read. Call it often.
void bf_files_tick(BfEditor* editor);

// One more byte than a message takes, so that a path which was cut short is refused.
typedef struct {
    char text[BF_TEXT_SIZE + 1];
} BfEntryPath;

// A folder's ends with a slash.
BfEntryPath bf_entry_path(const BfListing* listing, size_t index);
