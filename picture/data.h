// All that the pictures of a filter show, as plain bytes that fit in one message. No cairo here.
#pragma once

#include "dsp/base/status.h"
#include "dsp/filter/response.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define BF_PICTURE_COLUMNS 512U
#define BF_PICTURE_TRACES 8U // paths that are drawn; the rest show only in the routing
#define BF_PICTURE_GRID 32U  // rows and columns of the routing
#define BF_PICTURE_LOW_HZ 10.0
#define BF_PICTURE_STEPS_PER_DB 100.0 // levels are stored as whole steps

// One path.
typedef struct {
    uint16_t input;
    uint16_t output;
    // Before trimming, in equal slices of time.
    int16_t lowest[BF_PICTURE_COLUMNS]; // taps, where INT16_MAX is the picture's peak
    int16_t highest[BF_PICTURE_COLUMNS];
    int16_t decay[BF_PICTURE_COLUMNS]; // mean power, in steps from the loudest slice of any trace
    // What is playing: the gain around bf_picture_frequency(), in steps from unity.
    int16_t gain[BF_PICTURE_COLUMNS];
} BfTrace;

// All zeros is a valid picture of nothing.
typedef struct {
    uint32_t rate;
    uint32_t inputs;
    uint32_t outputs;
    uint32_t path_count;
    uint32_t source_length;  // taps before trimming
    uint32_t playing_length; // taps after all shaping
    uint32_t time_columns;   // slices in use: one a tap where there are few taps
    float peak;              // the largest magnitude of a tap before trimming
    float decay_seconds;     // the time to fall by 60 dB, or 0 where the filter is no reverb
    float smoothing;         // octaves that each column of `gain` averages over
    // Bit o of row i: a path joins input i to output o. Past the grid, neighbours share a cell.
    uint32_t routing[BF_PICTURE_GRID];
    uint32_t trace_count;
    BfTrace traces[BF_PICTURE_TRACES];
} BfPicture;

// Measures a filter. `source` is the filter as loaded with no shaping, and `playing` is what the
// engine runs; they have one rate, and may be the same. A null `source` stands for `playing`.
// Allocates and transforms, so not on the audio thread.
BfStatus bf_picture_fill(BfPicture* picture, const BfResponse* source, const BfResponse* playing,
                         BfError* error);

// The leading bytes that are in use, and all that a message need carry: 4 KiB a trace.
size_t bf_picture_size(const BfPicture* picture);

// The way back from such bytes, which need no alignment. False, with `picture` untouched, if they
// are not a picture.
bool bf_picture_read(BfPicture* picture, const void* bytes, size_t size);

// The middle of a column of `gain`, in Hz: equal ratios from BF_PICTURE_LOW_HZ to half the rate.
double bf_picture_frequency(const BfPicture* picture, uint32_t column);
