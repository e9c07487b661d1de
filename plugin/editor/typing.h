// A value that is typed into a knob or a number.
#pragma once

#include "plugin/editor/state.h"

// Adds a key's character, as UTF-8, or takes one away for BF_KEY_BACK. False if nothing changed.
bool bf_edit_typed(char text[BF_TYPED_SIZE], int key);

// Reads "1.5k", "-6 dB", "0,25 s", "L30", "off". A bare number is in the port's unit. False, with
// the reason, for anything else and for a number out of range.
bool bf_read_typed(BfParameter parameter, const char* text, float* value, BfLabel* reason);

// BF_WIDGET_NONE gives up what was typed.
void bf_typing_begin(BfEditor* editor, BfWidgetId widget);

void bf_typing_key(BfEditor* editor, int key);

// Sets the value and ends the typing, or complains and returns false.
bool bf_typing_commit(BfEditor* editor);
