#include "dsp/player/gain.h"

#include <string.h>

// Samples are tested as integers, and frames are counted in signed ones, because comparisons of
// floats and conversions from unsigned keep a loop from being vectorised.
#define MAGNITUDE_BITS INT32_C(0x7fffffff)
#define INFINITY_BITS INT32_C(0x7f800000)

static int32_t finite_bits(float sample)
{
    int32_t bits = 0;
    memcpy(&bits, &sample, sizeof bits);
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

void bf_gain_apply(float* samples, uint32_t frames, BfSlope gain)
{
    for (int32_t i = 0; i < (int32_t)frames; ++i) {
        samples[i] *= slope_at(gain, i);
    }
}

void bf_gain_add(float* restrict to, const float* restrict from, uint32_t frames, BfSlope gain)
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
