// The built-in presets that suit this plugin's channels: the rooms from small to large, then the
// rest by name.
#pragma once

#include "dsp/load/presets.h"
#include "plugin/editor/state.h"

long bf_offered_count(const BfEditor* editor);

// Null past the last.
const BfPreset* bf_offered_preset(const BfEditor* editor, long index);

// The index of the one of that name, or -1.
long bf_offered_index(const BfEditor* editor, const char* name);
