// What one stage keeps on the device, and the kernels of one job.
#pragma once

#include "dsp/opencl/enqueue.h"
#include "dsp/opencl/transform.h"
#include "kernels/arguments.h"

// Some strips of every spectrum. There is more than one shard only when the filters or the delay
// line are more than the device allows in one buffer.
typedef struct {
    uint32_t first_strip;
    uint32_t strips;
    cl_mem filters;
    cl_mem delay_line;
} BfShard;

typedef struct {
    BfSums shape;
    uint32_t inputs;
    uint32_t bands;
    uint32_t slots; // in each input's ring of the delay line
    uint32_t shard_count;
    BfShard* shards;
    BfBatch batch;
    cl_mem terms;
    cl_mem first_term;
    cl_mem sums;
    cl_mem spectra;     // of the output
    cl_mem overlaps[2]; // jobs read one and write the other, by turns
} BfClStage;

// Allocates the buffers and transforms the filters. Call bf_cl_stage_destroy() even if it fails.
BfStatus bf_cl_stage_init(BfClStage* self, BfCommands* commands, const BfResponse* response,
                          const BfStage* stage, BfError* error);

void bf_cl_stage_destroy(BfClStage* self);

// Queues a job's kernels. `input` and `output` are laid out as in BfSlots.
void bf_cl_stage_run(const BfClStage* self, BfCommands* commands, uint64_t job, uint32_t history,
                     cl_mem input, cl_mem output);
