// The built-in presets that suit this plugin's channels.
#pragma once

#include "dsp/load/presets.h"
#include "plugin/editor/state.h"

long bf_offered_count(const BfEditor* editor);

// Null past the last.
const BfPreset* bf_offered_preset(const BfEditor* editor, long index);

// The index of the one that plays, or -1.
long bf_offered_current(const BfEditor* editor);

// Loads it, and sets the dry level that it is made for.
void bf_offered_load(BfEditor* editor, long index);
