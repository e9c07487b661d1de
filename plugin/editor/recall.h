// What the browser tells places.h, and keeps of its answers in `browser.remembered`.
#pragma once

#include "plugin/editor/state.h"

// Starts to read the places again, since another editor may have changed them. False if the system
// refuses.
bool bf_recall_refresh(BfEditor* editor);

bool bf_is_favourite(const BfEditor* editor, const char* folder);
void bf_toggle_favourite(BfEditor* editor, const char* folder);

// Notes where files are chosen, and complains of a favourite that was not saved. True if
// `browser.remembered` has been replaced. Call it often.
bool bf_recall_tick(BfEditor* editor);
