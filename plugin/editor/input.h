// What the pointer, the keys and dropped files do.
#pragma once

#include "plugin/editor/event.h"
#include "plugin/editor/state.h"

void bf_input_handle(BfEditor* editor, const BfEvent* event);

// Ends a drag, so that the host is not left with a control held.
void bf_input_release(BfEditor* editor);
