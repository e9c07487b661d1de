// The products that one stage must sum, with all-zero partitions left out. Every executor
// lays its spectra out from this list.
#pragma once

#include "dsp/base/status.h"
#include "dsp/filter/response.h"
#include "dsp/plan/plan.h"

#include <stdint.h>

// Runs are cut at this many partitions. Summing a few runs apart, then adding the sums, keeps
// the rounding error of thousands of products near that of dozens.
#define BF_MAX_RUN 32U

// For k below `count`: the spectrum of `input` from `partition + k` steps ago,
// times filter spectrum `spectrum + k`.
typedef struct {
    uint32_t input;
    uint32_t partition;
    uint32_t count;
    uint32_t spectrum;
} BfRun;

// Where a filter spectrum's taps come from.
typedef struct {
    uint32_t filter;
    uint32_t partition;
} BfPiece;

typedef struct {
    BfRun* runs;         // ordered by output
    uint32_t* first_run; // output o has runs first_run[o] up to first_run[o + 1]
    BfPiece* pieces;     // one for each spectrum, in the order that the runs first use them
    uint32_t piece_count;
    uint32_t run_count;
    uint64_t products; // the sum of all runs' counts
} BfRuns;

BfStatus bf_runs_init(BfRuns* runs, const BfResponse* response, const BfStage* stage,
                      BfError* error);

// Accepts a zeroed or failed `runs`.
void bf_runs_destroy(BfRuns* runs);

// Writes the piece's `stage->block` taps, divided by the block: the inverse transform's scale.
void bf_piece_taps(const BfResponse* response, const BfStage* stage, BfPiece piece, float* taps);
