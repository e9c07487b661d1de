// Undo and redo, and the two sides A and B, each of which has a history of its own.
#pragma once

#include "plugin/editor/state.h"

// The link calls these before it changes anything. All up to the next seal is one edit.
void bf_history_note_value(BfEditor* editor, BfParameter parameter, float value);
void bf_history_note_file(BfEditor* editor, BfSlot slot, const BfChosen* chosen);
void bf_history_seal(BfEditor* editor);

// Each needs an edit to take: see bf_is_usable().
void bf_history_undo(BfEditor* editor);
void bf_history_redo(BfEditor* editor);

// Side 0 is A. A side that has not played yet starts as a copy of the other.
void bf_history_switch(BfEditor* editor, uint32_t side);
void bf_history_copy(BfEditor* editor);

void bf_history_free(BfEditor* editor);
