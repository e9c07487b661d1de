#include "cli/audio/speakers.h"

#include <stdbool.h>
#include <string.h>

enum {
    LEAST_SPEAKERS = 3,
    MOST_SPEAKERS = 8, // Ogg gives more channels than these no meaning
};

// For each count of channels, where WAV has each of Ogg's.
static const uint8_t wav_places[MOST_SPEAKERS + 1][MOST_SPEAKERS] = {
    [3] = {0, 2, 1},                // FL FC FR
    [4] = {0, 1, 2, 3},             // FL FR RL RR
    [5] = {0, 2, 1, 3, 4},          // FL FC FR RL RR
    [6] = {0, 2, 1, 4, 5, 3},       // FL FC FR RL RR LFE
    [7] = {0, 2, 1, 5, 6, 4, 3},    // FL FC FR SL SR RC LFE
    [8] = {0, 2, 1, 6, 7, 4, 5, 3}, // FL FC FR SL SR RL RR LFE
};

static void reorder(float* samples, uint32_t channels, size_t frames, bool is_from_ogg)
{
    if (channels < LEAST_SPEAKERS || channels > MOST_SPEAKERS) {
        return;
    }
    for (size_t f = 0; f < frames; ++f) {
        float* frame = samples + f * channels;
        float old[MOST_SPEAKERS];
        memcpy(old, frame, channels * sizeof *old);
        for (uint32_t ogg = 0; ogg < channels; ++ogg) {
            const uint32_t wav = wav_places[channels][ogg];
            frame[is_from_ogg ? wav : ogg] = old[is_from_ogg ? ogg : wav];
        }
    }
}

void cli_order_from_ogg(float* samples, uint32_t channels, size_t frames)
{
    reorder(samples, channels, frames, true);
}

void cli_order_for_ogg(float* samples, uint32_t channels, size_t frames)
{
    reorder(samples, channels, frames, false);
}
