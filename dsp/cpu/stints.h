// The order in which the CPU goes through a tier's products, which is also how their spectra lie.
// The outputs of a bundle take turns, each with the same few inputs, so that those stay in the
// nearest cache while the filters stream past from memory.
#pragma once

#include "dsp/base/arena.h"
#include "dsp/cpu/cells.h"

typedef struct {
    uint32_t first_stint;
    uint32_t stint_count;
    uint32_t fed; // a bit for each of its outputs that has a stint
} BfBundle;

typedef struct {
    BfRun* runs;
    BfStint* stints;
    BfBundle* bundles;
    uint32_t run_count;
    uint64_t products;
} BfStints;

// The response's paths in that order, for a tier of so many partitions. Release them with free().
// Null when out of memory.
BfPath* bf_paths_in_turn(const BfResponse* response, uint32_t partitions);

// `response` has its paths in turn, and the pieces begin at the stage's partition
// `first_partition`. False when out of memory.
bool bf_stints_init(BfStints* stints, const BfResponse* response, const BfCells* cells,
                    uint32_t first_partition, BfArena* arena);
