// Signals and filters to check and to time with, that need no file.
#pragma once

#include "dsp/plan/plan.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define BF_NOISE_RATE 48000U

typedef struct {
    uint32_t inputs;
    uint32_t outputs;
    bool dense; // a path from every input to every output, and not one for each channel
    uint32_t taps;
} BfNoiseShape;

// The same noise, from -1 to 1, for the same `*state`, which it moves on.
void bf_fill_noise(float* samples, size_t count, uint32_t* state);

// With a filter of its own on each path.
BfStatus bf_noise_response(BfNoiseShape shape, BfResponse** response, BfError* error);

// Those of such a response, without making it.
BfDimensions bf_noise_dimensions(BfNoiseShape shape);

// Shortest first, for percentiles.
void bf_sort_times(double* seconds, size_t count);
