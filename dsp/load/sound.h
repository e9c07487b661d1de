// The channels of one file, at its own rate, whatever its format. They live in the loader's memory.
#pragma once

#include "dsp/load/loader.h"

typedef struct {
    const char* path;
    uint64_t most_frames; // set by whoever asks for the sound
    char format[96];
    uint32_t rate; // 0 if nothing says
    uint32_t channels;
    uint64_t frames;
    float** taps; // for each channel; once finished, equal channels are one pointer
} BfSound;

// Checks the limits, then takes zeroed channels for a reader to fill.
BfStatus bf_sound_allocate(BfLoader* loader, uint64_t channels, uint64_t frames, BfSound* sound);

// Refuses taps that are not finite, settles the rate and reports the source.
BfStatus bf_sound_finish(BfLoader* loader, BfSound* sound);
