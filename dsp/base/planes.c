#include "dsp/base/planes.h"

#include "dsp/base/memory.h"

#include <stdlib.h>
#include <string.h>

enum {
    LINE_FRAMES = 16, // in a cache line
    TILE_FRAMES = 64, // transposed at a time, so that a tile of any width stays in the cache
};

float** bf_planes_new(uint32_t channels, size_t frames)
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

void bf_planes_free(float** planes)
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

void bf_deinterleave(const float* samples, float* const* planes, uint32_t channels, size_t frames)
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

void bf_interleave(float* const* planes, size_t offset, float* samples, uint32_t channels,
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
