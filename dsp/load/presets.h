// The configs in presets/, which the build embeds.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// All but the name and the text come from comment lines at the top of the file.
typedef struct {
    const char* name;        // "hall", from presets/hall.conf
    const char* description; // the first line
    const char* title;       // "# Title: Concert hall"
    const char* channels;    // "# Channels: 1x1 1x2 2x2": see bf_preset_suits()
    bool is_room;
    const char* text; // the whole config
} BfPreset;

// All of them, sorted by name.
const BfPreset* bf_presets(size_t* count);

// Null if there is none of that name.
const BfPreset* bf_preset_find(const char* name);

// A preset fits itself to any channels. This is whether it makes sense with so many.
bool bf_preset_suits(const BfPreset* preset, uint32_t inputs, uint32_t outputs);
