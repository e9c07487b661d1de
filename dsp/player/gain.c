#include "dsp/player/gain.h"

#include <math.h>
#include <string.h>

// Samples are tested as integers, and frames are counted in signed ones, because comparisons of
// floats and conversions from unsigned keep a loop from being vectorised.
#define MAGNITUDE_BITS INT32_C(0x7fffffff)
#define INFINITY_BITS INT32_C(0x7f800000)
#define ONE_BITS INT32_C(0x3f800000)

static int32_t to_bits(float sample)
{
    int32_t bits = 0;
    memcpy(&bits, &sample, sizeof bits);
    return bits;
}

static int32_t finite_bits(float sample)
{
    const int32_t bits = to_bits(sample);
    return bits & -(int32_t)((bits & MAGNITUDE_BITS) < INFINITY_BITS);
}

static float from_bits(int32_t bits)
{
    float sample = 0;
    memcpy(&sample, &bits, sizeof sample);
    return sample;
}

static float slope_at(BfSlope slope, int32_t frame)
{
    return slope.start + (float)frame * slope.step;
}

BF_HOT void bf_gain_apply(float* samples, uint32_t frames, BfSlope gain)
{
    for (int32_t i = 0; i < (int32_t)frames; ++i) {
        samples[i] *= slope_at(gain, i);
    }
}

BF_HOT void bf_gain_add(float* restrict to, const float* restrict from, uint32_t frames,
                        BfSlope gain)
{
    for (int32_t i = 0; i < (int32_t)frames; ++i) {
        to[i] += from_bits(finite_bits(from[i])) * slope_at(gain, i);
    }
}

void bf_gain_fade(float* to, const float* from, uint32_t frames, BfSlope position)
{
    for (int32_t i = 0; i < (int32_t)frames; ++i) {
        const float p = slope_at(position, i);
        to[i] = from[i] * (p * p * (3 - 2 * p));
    }
}

float bf_peak(const float* samples, uint32_t frames)
{
    int32_t peak = 0;
    for (uint32_t i = 0; i < frames; ++i) {
        const int32_t magnitude = finite_bits(samples[i]) & MAGNITUDE_BITS;
        peak = magnitude > peak ? magnitude : peak;
    }
    return from_bits(peak);
}

uint32_t bf_count_clips(const float* samples, uint32_t frames)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < frames; ++i) {
        count += (finite_bits(samples[i]) & MAGNITUDE_BITS) > ONE_BITS;
    }
    return count;
}

__attribute__((noinline)) static size_t zero_the_rest(float* const* planes, uint32_t channels,
                                                      size_t frames)
{
    size_t count = 0;
    for (uint32_t c = 0; c < channels; ++c) {
        for (size_t i = 0; i < frames; ++i) {
            count += isfinite(planes[c][i]) ? 0U : 1U;
            planes[c][i] = from_bits(finite_bits(planes[c][i]));
        }
    }
    return count;
}

// Only a finite sample times 0 is a zero.
static inline bool are_finite(const float* const* planes, uint32_t channels, size_t frames)
{
    int32_t seen = 0;
    for (uint32_t c = 0; c < channels; ++c) {
#pragma GCC unroll 4
        for (size_t i = 0; i < frames; ++i) {
            seen |= to_bits(planes[c][i] * 0.0F);
        }
    }
    return !(seen & MAGNITUDE_BITS);
}

BF_HOT size_t bf_make_finite(float* const* planes, uint32_t channels, size_t frames)
{
    return are_finite((const float* const*)planes, channels, frames)
               ? 0
               : zero_the_rest(planes, channels, frames);
}

size_t bf_finite_length(const float* samples, size_t frames)
{
    size_t length = are_finite(&samples, 1, frames) ? frames : 0;
    while (length < frames && isfinite(samples[length])) {
        ++length;
    }
    return length;
}

BF_HOT bool bf_are_silent(float* const* planes, uint32_t channels, uint32_t frames)
{
    int32_t seen = frames ? to_bits(planes[0][0]) : 0;
    for (uint32_t c = 0; !(seen & MAGNITUDE_BITS) && c < channels; ++c) {
        for (uint32_t i = 0; i < frames; ++i) {
            seen |= to_bits(planes[c][i]);
        }
    }
    return !(seen & MAGNITUDE_BITS);
}
