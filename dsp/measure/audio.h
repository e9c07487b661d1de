// A sound in memory: what is played for a measurement, or what is recorded.
#pragma once

#include "dsp/base/status.h"

#include <stddef.h>
#include <stdint.h>

// All zeros is none.
typedef struct {
    uint32_t rate;
    uint32_t channels;
    size_t frames; // no more than a path has taps
    float** planes;
} BfAudio;

// Silence. `name` is for the message, if it is too long.
BfStatus bf_audio_new(BfAudio* audio, uint32_t rate, uint32_t channels, double frames,
                      const char* name, BfError* error);

void bf_audio_free(BfAudio* audio);

// Gives it `to` frames for every `from`, at the same amplitude. Its rate is left to the caller.
BfStatus bf_audio_stretch(const BfAudio* audio, uint32_t from, uint32_t to, BfAudio* stretched,
                          BfError* error);

// Samples outside the sound are zeros.
static inline float bf_audio_at(const BfAudio* audio, uint32_t channel, int64_t frame)
{
    return frame >= 0 && frame < (int64_t)audio->frames ? audio->planes[channel][frame] : 0;
}

// The place of the first of the largest magnitudes; 0 if there are no samples.
size_t bf_loudest_of(const float* samples, size_t count);
