// A cascade's numbers, for cascade.c and for its loops.
//
// A row holds two channels of two sections, one from each half of the series. The second half works
// a little behind the first, and catches up before a call returns, so nothing is delayed.
#pragma once

#include "dsp/design/tone.h"

#define BF_MAX_ROWS (BF_MAX_CUT_SECTIONS / 2)
#define BF_STRIDE 8U // frames that a cascade at rest takes through a row at a time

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
