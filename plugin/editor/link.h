// The editor's only way to the plugin: ports and messages, through the host. It remembers what it
// sends, for undo and redo, and for the two sides A and B, each of which has a history of its own.
#pragma once

#include "plugin/editor/state.h"

// Sends the value, within the parameter's range, if that changes it.
void bf_link_set(BfEditor* editor, BfParameter parameter, float value);

// Tells the host that a gesture on the parameter begins or ends, for automation and undo.
void bf_link_touch(const BfEditor* editor, BfParameter parameter, bool is_held);

// Sets the value in a gesture of its own, as for a click. A variant may lack the parameter.
void bf_link_change(BfEditor* editor, BfParameter parameter, float value);

// An empty path unloads.
void bf_choose_file(BfEditor* editor, BfSlot slot, const char* path);
void bf_choose_preset(BfEditor* editor, const BfPreset* preset);

// For the history: the host's dialog has given the plugin this file.
void bf_link_note_dialog(BfEditor* editor, BfSlot slot, const char* path);

// Keeps the plugin sending pictures and levels. Call it often.
void bf_link_tick(BfEditor* editor, uint64_t now);

// All that is sent up to the next seal is one edit.
void bf_history_seal(BfEditor* editor);

// Each needs an edit to take: see bf_is_usable().
void bf_history_undo(BfEditor* editor);
void bf_history_redo(BfEditor* editor);

// Side 0 is A. A side that has not played yet starts as a copy of the other.
void bf_history_switch(BfEditor* editor, uint32_t side);
void bf_history_copy(BfEditor* editor);

void bf_history_free(BfEditor* editor);
