// Sections in series, run on sound in double precision: in single, a corner at 10 Hz is noisy.
#pragma once

#include "dsp/player/cascade_state.h"

#include <stdbool.h>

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
