// What one stage keeps on the device, and the kernels of one job.
#pragma once

#include "dsp/opencl/set.h"
#include "dsp/opencl/transform.h"
#include "dsp/plan/executor.h"

#include <stdatomic.h>

typedef struct {
    BfClLayout layout;
    cl_mem* delay_lines; // for each shard
    BfBatch batch;
    cl_mem spectra;        // of the output
    cl_mem overlaps[2][2]; // for each side. Jobs read one and write the other, by turns
    cl_mem fading;         // the output of the set that a job fades from
    _Atomic(BfClSet*) sets[BF_MAX_SETS];
} BfClStage;

// Allocates the buffers, and makes set 0. Call bf_cl_stage_destroy() even if it fails.
BfStatus bf_cl_stage_init(BfClStage* self, BfCommands* commands, const BfResponse* response,
                          const BfStage* stage, BfError* error);

void bf_cl_stage_destroy(BfClStage* self);

// As `load` and `drop` of BfExecutor. `commands` are not those that jobs use meanwhile.
BfStatus bf_cl_stage_load(BfClStage* self, BfCommands* commands, uint32_t set,
                          const BfResponse* response, uint32_t like, BfError* error);
void bf_cl_stage_drop(BfClStage* self, uint32_t set);

// Queues a job's kernels. `input` and `output` are laid out as in BfSlots.
void bf_cl_stage_run(const BfClStage* self, BfCommands* commands, uint64_t job,
                     const BfJobNote* note, cl_mem input, cl_mem output);
