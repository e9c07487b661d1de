// Audio with a buffer for each channel, and the way to and from interleaved frames.
#pragma once

#include <stddef.h>
#include <stdint.h>

// `channels` buffers of `frames` zeros, or null when out of memory.
float** bf_planes_new(uint32_t channels, size_t frames);

// Accepts null.
void bf_planes_free(float** planes);

void bf_deinterleave(const float* samples, float* const* planes, uint32_t channels, size_t frames);

// Takes `frames` frames from `offset` on.
void bf_interleave(float* const* planes, size_t offset, float* samples, uint32_t channels,
                   size_t frames);
