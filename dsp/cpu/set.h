// One set of a stage's filter spectra on the CPU, and its products, tier by tier.
//
// Partition p of step s multiplies the input of step s - p. So at step s, all partitions from
// K - 1 on already have their input for steps s to s + K - 1. A tier that looks K steps ahead
// does those together, with one reading of its spectra, and then rests for K - 1 steps. Tiles take
// turns at this, so every step has the same work if there are K tiles or more.
#pragma once

#include "dsp/base/limits.h"
#include "dsp/cpu/stints.h"

#define BF_MAX_TIERS 5U

typedef struct {
    BfStints stints;          // partitions count from the stage's first
    const float* filters;     // as in BfCells
    BfStrides strides;        // likewise
    uint32_t batch;           // K; 1 for the tier of the first partitions
    uint32_t filter_prefetch; // as in BfProducts
    uint32_t delay_prefetch;
    bool is_brief;
    // The spectrum is cut into K bands of 2^band_bits tiles, which take turns. With fewer tiles
    // than that, each is a band, and their turns are 2^spacing_bits jobs apart.
    uint8_t band_bits;
    uint8_t spacing_bits;
} BfTier;

typedef struct {
    uint64_t words[BF_MAX_CHANNELS / 64];
} BfInputBits;

typedef struct BfSpectra BfSpectra;

typedef struct {
    BfTier tiers[BF_MAX_TIERS];
    uint32_t tier_count;
    BfInputBits* feeders; // for each output: the inputs that it has products of
    BfSpectra* spectra;   // which other sets may share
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
    const BfSet* like;   // a set with the same filters, whose spectra are shared; or null
    size_t delay_stride; // floats from one tile of the delay lines to the next
} BfSetSetup;

// Transforms the filters. Null when out of memory.
BfSet* bf_set_new(const BfSetSetup* setup);

// Accepts null. Sets that share spectra are made and freed by one thread at a time.
void bf_set_free(BfSet* set);

// Points `products` at one tile of one bundle. False if that has no products here.
static inline bool bf_tier_select(const BfTier* tier, size_t tile, uint32_t bundle,
                                  BfProducts* products)
{
    const BfBundle* of = &tier->stints.bundles[bundle];
    products->filters = tier->filters + tile * tier->strides.tile;
    products->line_stride = tier->strides.line;
    products->runs = tier->stints.runs;
    products->stints = tier->stints.stints + of->first_stint;
    products->stint_count = of->stint_count;
    products->filter_prefetch = tier->filter_prefetch;
    products->delay_prefetch = tier->delay_prefetch;
    products->is_brief = tier->is_brief;
    return of->stint_count > 0;
}

static inline bool bf_tier_feeds(const BfTier* tier, uint32_t output)
{
    return tier->stints.bundles[output / BF_BUNDLE].fed >> output % BF_BUNDLE & 1;
}
