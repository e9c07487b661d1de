#include "cli/audio/samples.h"

#include <float.h>
#include <math.h>
#include <stdbool.h>
#include <string.h>

// Magnitudes order as their bits do, with infinity and then NaN on top.
static int32_t magnitude_bits(float sample)
{
    int32_t bits = 0;
    memcpy(&bits, &sample, sizeof bits);
    return bits & INT32_MAX;
}

// The answer is nearly always no, and asking is several times cheaper than finding a maximum.
static bool any_above(const float* samples, size_t count, float limit)
{
    const int32_t limit_bits = magnitude_bits(limit);
    int32_t signs = 0;
#pragma GCC unroll 4
    for (size_t i = 0; i < count; ++i) {
        signs |= limit_bits - magnitude_bits(samples[i]);
    }
    return signs < 0;
}

size_t cli_scrub(float* samples, size_t count)
{
    size_t bad = 0;
    if (any_above(samples, count, FLT_MAX)) {
        for (size_t i = 0; i < count; ++i) {
            if (!isfinite(samples[i])) {
                samples[i] = 0;
                ++bad;
            }
        }
    }
    return bad;
}

float cli_raise_peak(float peak, const float* samples, size_t count)
{
    if (any_above(samples, count, peak)) {
        int32_t highest = 0;
        for (size_t i = 0; i < count; ++i) {
            const int32_t bits = magnitude_bits(samples[i]);
            highest = bits > highest ? bits : highest;
        }
        memcpy(&peak, &highest, sizeof peak);
    }
    return peak;
}

size_t cli_clip(float* samples, size_t count)
{
    uint32_t clipped = 0;
    for (size_t i = 0; i < count; ++i) {
        const bool is_over = fabsf(samples[i]) > 1;
        clipped += fabsf(samples[i]) > CLI_FULL_SCALE;
        samples[i] = is_over ? copysignf(1, samples[i]) : samples[i];
    }
    return clipped;
}

// Adds `noise` in steps, and rounds to one of 2^bits steps, for up to 24 bits. It avoids rintf()
// and comparisons of floats, which the compiler may not vectorise.
static int32_t round_to_bits(float sample, float noise, unsigned bits)
{
    const int32_t full_scale = 1 << (bits - 1);
    const float scaled = sample * (float)full_scale + noise;
    const float whole = copysignf(0x1p23F, scaled); // from here up, a float has no fraction
    const float rounded = scaled + whole;
    int32_t steps = (int32_t)(rounded - whole);
    steps = steps < full_scale ? steps : full_scale - 1;
    return (steps > -full_scale ? steps : -full_scale) * (1 << (32 - bits));
}

void cli_quantize(const float* samples, int32_t* words, size_t count, unsigned bits, uint64_t first)
{
    if (bits == 16) {
        for (size_t i = 0; i < count; ++i) {
            const uint32_t random = cli_random((uint32_t)first + (uint32_t)i);
            const int32_t triangular = (int32_t)(random >> 16) - (int32_t)(random & 0xFFFF);
            words[i] = round_to_bits(samples[i], (float)triangular * 0x1p-16F, 16);
        }
    } else if (bits == 24) {
        for (size_t i = 0; i < count; ++i) {
            words[i] = round_to_bits(samples[i], 0, 24);
        }
    } else {
        for (size_t i = 0; i < count; ++i) {
            const double scaled = rint(samples[i] * 0x1p31);
            words[i] = scaled > INT32_MAX ? INT32_MAX : (int32_t)scaled;
        }
    }
}
