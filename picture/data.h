// All that the pictures of a filter show, as plain bytes that fit in one message. No cairo here.
#pragma once

#include "dsp/base/status.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define BF_PICTURE_COLUMNS 512U
#define BF_PICTURE_TRACES 8U // paths that are drawn; the rest show only in the routing
#define BF_PICTURE_GRID 64U  // rows and columns of the routing
#define BF_PICTURE_LOW_HZ 10.0
#define BF_PICTURE_STEPS_PER_DB 100.0 // levels are stored as whole steps

#define BF_PICTURE_ZOOMS 4U // all of the filter, then its first 500, 50 and 5 ms

// The taps in equal slices of time, as heights: INT8_MAX is the picture's peak. A reverb's direct
// sound would flatten all the rest, so its heights are square roots.
typedef struct {
    int8_t lowest[BF_PICTURE_COLUMNS];
    int8_t highest[BF_PICTURE_COLUMNS];
} BfOutline;

// One path.
typedef struct {
    uint16_t input;
    uint16_t output;
    // Before trimming.
    BfOutline outlines[BF_PICTURE_ZOOMS];
    int16_t decay[BF_PICTURE_COLUMNS]; // mean power, in steps from the loudest slice of any trace
    // What is playing, around bf_picture_frequency().
    int16_t gain[BF_PICTURE_COLUMNS];      // in steps from unity
    int16_t phase[BF_PICTURE_COLUMNS];     // against the dry signal; INT16_MAX is half a turn
    uint8_t coherence[BF_PICTURE_COLUMNS]; // the share of the gain at that phase, of UINT8_MAX
} BfTrace;

// All zeros is a valid picture of nothing.
typedef struct {
    uint32_t rate;
    uint32_t inputs;
    uint32_t outputs;
    uint32_t path_count;
    uint32_t source_length;  // taps before trimming
    uint32_t playing_length; // taps after all shaping
    float peak;              // the largest magnitude of a tap before trimming
    float decay_seconds;     // the time to fall by 60 dB, or 0 where the filter is no reverb
    float smoothing;         // octaves that each column of `gain` averages over
    // Bit o of row i: a path joins input i to output o. Past the grid, neighbours share a cell.
    uint64_t routing[BF_PICTURE_GRID];
    uint32_t trace_count;
    BfTrace traces[BF_PICTURE_TRACES];
} BfPicture;

// Measures a filter that a convolver plays. All zeros for null, or when memory runs out.
void bf_picture_draw(BfPicture* picture, BinfoldFilter* playing);

// The same for responses. `source` is the filter as loaded with no shaping, and `playing` is what
// the engine runs; they have one rate, and may be the same. A null `source` stands for `playing`.
// Allocates and transforms, so not on the audio thread.
struct BfResponse;
BfStatus bf_picture_fill(BfPicture* picture, const struct BfResponse* source,
                         const struct BfResponse* playing, BfError* error);

// The leading bytes that are in use, and all that a message need carry: 7.5 KiB a trace.
size_t bf_picture_size(const BfPicture* picture);

// The way back from such bytes, which need no alignment. False, with `picture` untouched, if they
// are not a picture.
bool bf_picture_read(BfPicture* picture, const void* bytes, size_t size);

// The taps that the outlines of a zoom span, and the slices in use: one a tap where there are few.
uint32_t bf_picture_span(const BfPicture* picture, uint32_t zoom);
uint32_t bf_picture_slices(const BfPicture* picture, uint32_t zoom);

// The nearest level that a trace can hold.
int16_t bf_picture_steps(double level_db);

// The middle of a column of `gain`, in Hz: equal ratios from BF_PICTURE_LOW_HZ to half the rate.
double bf_picture_frequency(const BfPicture* picture, uint32_t column);
