// The browser's field. It takes words, which narrow the list, or a path to go to.
#pragma once

#include "plugin/editor/state.h"

// With nothing to delete, BF_KEY_BACK goes up. BF_KEY_ENTER and BF_KEY_ESCAPE are only for a path,
// which they follow and delete.
void bf_query_type(BfEditor* editor, int key);

// Adds the first line of `text`, which may be null. A path replaces what the field held. Does
// nothing unless the field has the keys.
void bf_query_paste(BfEditor* editor, const char* text);
