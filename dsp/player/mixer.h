// The mix of wet and dry, live and offline, with the delay that keeps the two in line.
// The dry signal of output o is input o modulo the number of inputs, or else the downmix.
#pragma once

#include "dsp/base/status.h"
#include "dsp/filter/response.h"
#include "dsp/player/gain.h"

typedef struct {
    BfSlope wet;
    BfSlope dry;
} BfMixSlopes;

typedef struct {
    uint32_t inputs;
    uint32_t outputs;
    uint32_t latency;
    BfDownmix downmix;  // may be set after bf_mixer_init()
    float* rings;       // one for each dry channel
    uint32_t ring_size; // frames, a power of two
    uint64_t kept;      // frames of input since a reset
    uint64_t mixed;     // frames of output since a reset
} BfMixer;

// The wet signal follows the input by `latency` frames. No call is longer than `most_frames`.
BfStatus bf_mixer_init(BfMixer* mixer, uint32_t inputs, uint32_t outputs, uint32_t latency,
                       uint32_t most_frames, BfError* error);

// Accepts a zeroed or failed mixer.
void bf_mixer_destroy(BfMixer* mixer);

// Takes the next frames of the dry signal, before the engine overwrites them. A null input is
// silence. Once the input has ended, it need not be called any more.
BF_REALTIME void bf_mixer_keep(BfMixer* mixer, const float* const* inputs, uint32_t frames,
                               BfSlope dry);

// Scales the next frames of the wet signal, which `outputs` hold, and adds the dry.
BF_REALTIME void bf_mixer_mix(BfMixer* mixer, float* const* outputs, uint32_t frames,
                              const BfMixSlopes* gains);

BF_REALTIME void bf_mixer_reset(BfMixer* mixer);
