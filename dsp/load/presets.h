// The configs in presets/, which the build embeds.
#pragma once

#include <stdbool.h>
#include <stddef.h>

// A preset fits itself to the audio's channels. These are the plugins in which it makes sense.
typedef enum {
    BF_FITS_MONO = 1,
    BF_FITS_MONO_TO_STEREO = 2,
    BF_FITS_STEREO = 4,
} BfPresetFit;

// All but the name and the text come from comment lines at the top of the file.
typedef struct {
    const char* name;        // "hall", from presets/hall.conf
    const char* description; // the first line
    const char* title;       // "# Title: Concert hall"
    unsigned fits;           // "# Plugins: mono mono-to-stereo stereo", as BfPresetFit bits
    bool wants_dry;          // "# Dry: 0": it has no direct sound, and is levelled for dry at 0 dB
    const char* text;        // the whole config
} BfPreset;

// All of them, sorted by name.
const BfPreset* bf_presets(size_t* count);

// Null if there is none of that name.
const BfPreset* bf_preset_find(const char* name);
