// The player's loops over samples. Each is written so that the compiler vectorises it.
#pragma once

#include "dsp/base/realtime.h"

#include <stdbool.h>
#include <stdint.h>

// A straight line: at frame i of a call it is `start + i * step`. With no step it is exact.
typedef struct {
    float start;
    float step;
} BfSlope;

static inline bool bf_slope_is(BfSlope slope, float value)
{
    return slope.start == value && slope.step == 0;
}

BF_REALTIME void bf_gain_apply(float* samples, uint32_t frames, BfSlope gain);

// NaNs and infinities in `from` count as 0.
BF_REALTIME void bf_gain_add(float* restrict to, const float* restrict from, uint32_t frames,
                             BfSlope gain);

// Scales by an S-curve of `position`, which stays within 0 to 1. The weights at p and at 1 - p sum
// to one. `to` may be `from`.
BF_REALTIME void bf_gain_fade(float* to, const float* from, uint32_t frames, BfSlope position);

// The largest finite magnitude.
BF_REALTIME float bf_peak(const float* samples, uint32_t frames);
