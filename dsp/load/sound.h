// The channels of one file, at its own rate, whatever its format. They live in the loader's memory.
#pragma once

#include "dsp/base/sound_file.h"
#include "dsp/load/locate.h"

typedef struct {
    BfLocation file;
    uint64_t most_frames; // set by whoever asks for the sound
    bool may_be_circle;   // likewise: then it may have more channels than a response
    char format[96];
    uint32_t rate; // 0 if nothing says
    uint32_t channels;
    uint64_t frames;
    BfLayout layout; // what the file says of its channels, or BF_LAYOUT_AUTO
    bool is_cut_short;
    bool has_mono_take; // its first channel is the same room once more, for a mono plugin
    float** taps;       // for each channel; once finished, equal channels are one pointer
    BfTapStore* store;  // that they lie in, or null
} BfSound;

// Checks the limits, then takes zeroed channels for a reader to fill.
BfStatus bf_sound_allocate(BfLoader* loader, uint64_t channels, uint64_t frames, BfSound* sound);

// Takes over what a header says of the channels and of the length. Call it before allocating.
void bf_sound_believe(BfLoader* loader, const BfSoundHeader* header, BfSound* sound);

// Refuses taps that are not finite, settles the rate and reports the source.
BfStatus bf_sound_finish(BfLoader* loader, BfSound* sound);
