// The latest input, kept for the direct sum.
#pragma once

#include "dsp/base/status.h"

#include <stddef.h>
#include <stdint.h>

typedef struct {
    float** planes; // null if no window is kept
    uint32_t channels;
    uint64_t first; // the number of the frame at the planes' start
    size_t frames;  // held from there on
    size_t history;
    size_t capacity;
} BfInputWindow;

// It will always hold the last append, of at most `most_frames`, and `history` frames before it.
BfStatus bf_window_init(BfInputWindow* window, uint32_t channels, size_t history,
                        size_t most_frames, BfError* error);

// Accepts a zeroed or failed window.
void bf_window_destroy(BfInputWindow* window);

void bf_window_append(BfInputWindow* window, float* const* planes, size_t frames);

// A channel from frame `at` on. Lowers `*frames` to as many as have been appended.
const float* bf_window_view(const BfInputWindow* window, uint32_t channel, uint64_t at,
                            size_t* frames);
