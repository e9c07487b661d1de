#include "cli/audio/samples.h"

#include "dsp/base/memory.h"

#include <float.h>
#include <math.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

enum {
    LINE_FRAMES = 16, // in a cache line
    TILE_FRAMES = 64, // transposed at a time, so that a tile of any width stays in the cache
};

float** cli_planes_new(uint32_t channels, size_t frames)
{
    // An odd number of lines apart, the planes do not compete for the same cache sets.
    const size_t stride = ((frames + LINE_FRAMES - 1) / LINE_FRAMES | 1) * LINE_FRAMES;
    float** planes = calloc(channels, sizeof *planes);
    float* memory = planes ? bf_floats_new(stride * channels) : NULL;
    if (!memory) {
        free(planes);
        return NULL;
    }
    planes[0] = memory;
    for (uint32_t c = 1; c < channels; ++c) {
        planes[c] = memory + c * stride;
    }
    return planes;
}

void cli_planes_free(float** planes)
{
    if (planes) {
        free(planes[0]);
        free(planes);
    }
}

static void split_pairs(const float* restrict samples, float* restrict left, float* restrict right,
                        size_t frames)
{
    for (size_t i = 0; i < frames; ++i) {
        left[i] = samples[2 * i];
        right[i] = samples[2 * i + 1];
    }
}

static void join_pairs(const float* restrict left, const float* restrict right,
                       float* restrict samples, size_t frames)
{
    for (size_t i = 0; i < frames; ++i) {
        samples[2 * i] = left[i];
        samples[2 * i + 1] = right[i];
    }
}

static size_t tile_end(size_t start, size_t frames)
{
    return start + TILE_FRAMES < frames ? start + TILE_FRAMES : frames;
}

void cli_deinterleave(const float* samples, float* const* planes, uint32_t channels, size_t frames)
{
    if (channels == 1) {
        memcpy(planes[0], samples, frames * sizeof *samples);
    } else if (channels == 2) {
        split_pairs(samples, planes[0], planes[1], frames);
    } else {
        for (size_t start = 0; start < frames; start += TILE_FRAMES) {
            for (uint32_t c = 0; c < channels; ++c) {
                for (size_t i = start; i < tile_end(start, frames); ++i) {
                    planes[c][i] = samples[i * channels + c];
                }
            }
        }
    }
}

void cli_interleave(float* const* planes, size_t offset, float* samples, uint32_t channels,
                    size_t frames)
{
    if (channels == 1) {
        memcpy(samples, planes[0] + offset, frames * sizeof *samples);
    } else if (channels == 2) {
        join_pairs(planes[0] + offset, planes[1] + offset, samples, frames);
    } else {
        for (size_t start = 0; start < frames; start += TILE_FRAMES) {
            for (uint32_t c = 0; c < channels; ++c) {
                for (size_t i = start; i < tile_end(start, frames); ++i) {
                    samples[i * channels + c] = planes[c][offset + i];
                }
            }
        }
    }
}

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

size_t cli_count_clipped(const float* samples, size_t count)
{
    uint32_t clipped = 0;
    for (size_t i = 0; i < count; ++i) {
        clipped += fabsf(samples[i]) > 1;
    }
    return clipped;
}

// Clips a sample, adds `noise` in steps, and rounds to one of 2^bits steps, for up to 24 bits.
// It avoids rintf() and comparisons of floats, which the compiler may not vectorise.
static int32_t round_to_bits(float sample, float noise, unsigned bits)
{
    const int32_t magnitude = magnitude_bits(sample);
    const int32_t limited = magnitude < magnitude_bits(1) ? magnitude : magnitude_bits(1);
    float clipped = 0;
    memcpy(&clipped, &limited, sizeof clipped);

    const int32_t full_scale = 1 << (bits - 1);
    const float scaled = copysignf(clipped, sample) * (float)full_scale + noise;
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
            words[i] = scaled > INT32_MAX   ? INT32_MAX
                       : scaled < INT32_MIN ? INT32_MIN
                                            : (int32_t)scaled;
        }
    }
}
