// The player's loops over samples. Each is written so that the compiler vectorises it.
#pragma once

#include "dsp/base/realtime.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define BF_FADE_MS 20U // a change of engine, of gain or of bypass

// A straight line: at frame i of a call it is `start + i * step`. With no step it is exact.
typedef struct {
    float start;
    float step;
} BfSlope;

static inline bool bf_slope_is(BfSlope slope, float value)
{
    return slope.start == value && slope.step == 0;
}

// The position of a fade-out of `frames` that has `left` to go; with none left, exactly 0.
static inline BfSlope bf_slope_falling(uint32_t left, uint32_t frames)
{
    return left ? (BfSlope){(float)left / (float)frames, -1 / (float)frames} : (BfSlope){0, 0};
}

static inline BfSlope bf_slope_opposite(BfSlope position)
{
    return (BfSlope){1 - position.start, -position.step};
}

// `frames`, but not past the end of something that has `left` to go, if it is under way.
static inline uint32_t bf_up_to(uint32_t frames, uint32_t left)
{
    return left && left < frames ? left : frames;
}

// A gain on a straight way to its target, where it is exact.
typedef struct {
    float target;
    float step;
    uint32_t left;
} BfRamp;

// It holds for no more than `ramp->left` frames, if that is not 0.
static inline BfSlope bf_ramp_slope(const BfRamp* ramp)
{
    return ramp->left ? (BfSlope){ramp->target - ramp->step * (float)ramp->left, ramp->step}
                      : (BfSlope){ramp->target, 0};
}

static inline void bf_ramp_to(BfRamp* ramp, float target, uint32_t frames)
{
    if (target != ramp->target) {
        *ramp = (BfRamp){target, (target - bf_ramp_slope(ramp).start) / (float)frames, frames};
    }
}

static inline void bf_ramp_advance(BfRamp* ramp, uint32_t frames)
{
    ramp->left -= ramp->left ? frames : 0;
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

// How many magnitudes are over 1.
BF_REALTIME uint32_t bf_count_clips(const float* samples, uint32_t frames);

// Puts 0 for each NaN and infinity, and returns their number.
BF_REALTIME size_t bf_make_finite(float* const* planes, uint32_t channels, size_t frames);

// How many samples come before the first NaN or infinity.
BF_REALTIME size_t bf_finite_length(const float* samples, size_t frames);

// True if every sample is zero.
BF_REALTIME bool bf_are_silent(float* const* planes, uint32_t channels, uint32_t frames);
