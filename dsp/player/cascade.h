// Sections in series, run on sound in double precision: in single, a corner at 10 Hz is noisy.
//
// A row holds two channels of two sections, one from each half of the series. The second half works
// a little behind the first, and catches up before a call returns, so nothing is delayed.
#pragma once

#include "dsp/design/tone.h"

#include <stdbool.h>

#define BF_MAX_ROWS (BF_MAX_CUT_SECTIONS / 2)

typedef double BfQuad __attribute__((vector_size(32), aligned(32)));

// A BfRecursion in each lane.
typedef struct {
    BfQuad keep;
    BfQuad feed;
    BfQuad pass;
    BfQuad from_input;
    BfQuad from_first;
    BfQuad from_second;
} BfCascadeRow;

// Of one pair of channels. All zeros is silence.
typedef struct {
    BfQuad rows[BF_MAX_ROWS][2];
} BfCascadeState;

typedef struct BfCascade BfCascade;

// Filters at least one frame of a pair, in place.
typedef void BfCascadeLoop(const BfCascade* cascade, BfCascadeState* state, float* first,
                           float* second, uint32_t frames);

// All zeros passes sound unchanged.
struct BfCascade {
    uint32_t row_count;
    uint32_t left; // frames until `rows` hold; until then they are `rows + left * slopes`
    BfCascadeLoop* run_resting;
    BfCascadeLoop* run_moving;
    BfCascadeRow rows[BF_MAX_ROWS];
    BfCascadeRow slopes[BF_MAX_ROWS];
};

// Moves to these sections in a straight line over `frames`, or at once for 0. A move starts where
// the last one ends, and keeps the number of sections.
BF_REALTIME void bf_cascade_tune(BfCascade* cascade, const BfSection* sections, size_t count,
                                 uint32_t frames);

// Filters one pair in place. A lone channel is given as both.
BF_REALTIME void bf_cascade_run(const BfCascade* cascade, BfCascadeState* state, float* first,
                                float* second, uint32_t frames);

// Asks for the memory that bf_cascade_run() will wait for.
BF_REALTIME void bf_cascade_expect(const BfCascade* cascade, const BfCascadeState* state);

// Once every pair has been run.
BF_REALTIME void bf_cascade_advance(BfCascade* cascade, uint32_t frames);

// True when what is left would be far below any signal's rounding.
BF_REALTIME bool bf_cascade_has_died(const BfCascade* cascade, const BfCascadeState* state);
