// The configs in presets/, which the build embeds.
#pragma once

#include <stddef.h>

typedef struct {
    const char* name;        // "hall", from presets/hall.conf
    const char* description; // the file's first line, without its "# "
    const char* text;        // the whole config
} BfPreset;

// All of them, sorted by name.
const BfPreset* bf_presets(size_t* count);

// Null if there is none of that name.
const BfPreset* bf_preset_find(const char* name);
