// One set of a stage's filter spectra on the device, with the products that it sums.
#pragma once

#include "dsp/plan/bursts.h"
#include "dsp/plan/runs.h"
#include "helpers/opencl/enqueue.h"
#include "kernels/arguments.h"

#define BF_STRIP_BYTES (BF_STRIP_BINS * sizeof(cl_float2))
#define BF_STRIP_ITEMS (BF_STRIP_BINS / 2) // of the multiply, which takes bins in pairs

// What all of a stage's sets have in common. A shard is some strips of every spectrum. There is
// more than one only when the filters or the delay line are more than one buffer may hold.
typedef struct {
    BfStage stage;
    uint32_t inputs;
    uint32_t outputs;
    uint32_t slots; // in each input's ring of the delay line
    uint32_t shards;
    uint32_t delay_shards; // 1 where the delay line fits a buffer, and else `shards`
} BfClLayout;

static inline uint32_t bf_shard_strips(const BfClLayout* layout)
{
    return layout->stage.block / BF_STRIP_BINS / layout->shards;
}

static inline BfRings bf_in_shard(BfRings rings, const BfClLayout* layout, uint32_t shard)
{
    rings.strips = bf_shard_strips(layout);
    rings.first_strip = shard * rings.strips;
    return rings;
}

typedef struct {
    uint32_t users;
    BfPieces pieces;
    bool is_huge; // some tap is over BF_HARMLESS_SAMPLE
    cl_mem shards[];
} BfClSpectra;

typedef struct {
    BfClSpectra* spectra; // which other sets may share
    BfSums shape;
    BfJobCut cut;
    uint32_t bands;
    cl_mem terms;
    cl_mem first_term;
    cl_mem sums;
} BfClSet;

// Transforms the filters, unless `like` is a set with the same ones. Returns when the set is ready.
BfStatus bf_cl_set_new(const BfClLayout* layout, BfCommands* commands, BfFeed* feed,
                       const BfClSet* like, BfClSet** set, BfError* error);

// Accepts null. Sets that share spectra are made and freed by one thread at a time.
void bf_cl_set_free(const BfClLayout* layout, BfClSet* set);
