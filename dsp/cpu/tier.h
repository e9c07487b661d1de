// The filter spectra of a range of a stage's partitions, and their products.
//
// Partition p of step s multiplies the input of step s - p. So at step s, all partitions from
// K - 1 on already have their input for steps s to s + K - 1. A tier that looks K steps ahead
// does those together, with one reading of its spectra, and then rests for K - 1 steps. Tiles take
// turns at this, so every step has the same work.
#pragma once

#include "dsp/cpu/kernels.h"

typedef struct {
    BfRun* runs;         // as in BfRuns; partitions count from the stage's first
    uint32_t* first_run; // as in BfRuns
    float* filters;      // [tile][spectrum], so that the multiply reads one stream
    float* ahead;        // [batch][tile][output]: the sums of a tier that looks ahead
    size_t tile_stride;  // of `filters`
    size_t ahead_stride; // from one step to the next
    uint64_t products;
    uint32_t batch;    // K; 1 for the tier of the first partitions
    uint32_t prefetch; // for BfProducts
} BfTier;

// Transforms the tier's filters. False when out of memory.
bool bf_tier_init(BfTier* tier, const BfResponse* response, const BfStage* stage, uint32_t batch,
                  const BfKernels* kernels, const BfTwiddles* twiddles, BfArena* arena);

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
