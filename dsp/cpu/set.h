// One set of a stage's filter spectra on the CPU, and its products, tier by tier.
//
// Partition p of step s multiplies the input of step s - p. So at step s, all partitions from
// K - 1 on already have their input for steps s to s + K - 1. A tier that looks K steps ahead
// does those together, with one reading of its spectra, and then rests for K - 1 steps. Tiles take
// turns at this, so every step has the same work.
#pragma once

#include "dsp/base/limits.h"
#include "dsp/cpu/kernels.h"

#define BF_MAX_TIERS 4U

typedef struct {
    BfRun* runs;          // as in BfRuns; partitions count from the stage's first
    uint32_t* first_run;  // as in BfRuns
    const float* filters; // [tile][spectrum], so that the multiply reads one stream
    size_t tile_stride;   // of `filters`
    uint64_t products;
    uint32_t batch;    // K; 1 for the tier of the first partitions
    uint32_t prefetch; // for BfProducts
} BfTier;

typedef struct BfSpectra BfSpectra;

typedef struct {
    BfTier tiers[BF_MAX_TIERS];
    uint32_t tier_count;
    bool fed[BF_MAX_CHANNELS]; // for each output: whether it has any product
    BfSpectra* spectra;        // which other sets may share
    BfArena own;
} BfSet;

typedef struct {
    const BfResponse* response;
    const BfStage* stage;
    const BfKernels* kernels;
    const BfTwiddles* twiddles;
    // For an engine's first set, or null. What is small lies there, beside the stage's buffers, and
    // stays when the set is freed.
    BfArena* arena;
    const BfSet* like; // a set with the same filters, whose spectra are shared; or null
} BfSetSetup;

// Transforms the filters. Null when out of memory.
BfSet* bf_set_new(const BfSetSetup* setup);

// Accepts null. Sets that share spectra are made and freed by one thread at a time.
void bf_set_free(BfSet* set);

// Points `products` at one tile of one output. False if that output has no products here.
static inline bool bf_tier_select(const BfTier* tier, size_t tile, uint32_t output,
                                  BfProducts* products)
{
    const uint32_t* first_run = tier->first_run + output;
    products->filters = tier->filters + tile * tier->tile_stride;
    products->runs = tier->runs + first_run[0];
    products->run_count = first_run[1] - first_run[0];
    products->filter_prefetch = tier->prefetch;
    return products->run_count > 0;
}
