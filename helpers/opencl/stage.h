// What one stage keeps on the device, and the kernels of one job.
#pragma once

#include "dsp/plan/executor.h"
#include "dsp/plan/timetable.h"
#include "helpers/opencl/set.h"
#include "helpers/opencl/transform.h"

#include <stdatomic.h>

typedef struct {
    BfClLayout layout;
    cl_mem* delay_lines; // for each of their shards
    BfBatch batch;
    cl_mem spectra;        // of the output
    cl_mem overlaps[2][2]; // for each side. Jobs read one and write the other, by turns
    cl_mem fading;         // the output of the set that a job fades from
    _Atomic(BfClSet*) sets[BF_MAX_SETS];
    atomic_bool has_huge_taps; // in any set that it has had
} BfClStage;

// `input` and `output` are laid out as in BfSlots.
typedef struct {
    uint64_t number;
    BfJobNote note;
    cl_mem input;
    cl_mem output;
} BfClJob;

// Allocates the buffers, and makes set 0. Call bf_cl_stage_destroy() even if it fails.
BfStatus bf_cl_stage_init(BfClStage* self, BfCommands* commands, BfFeed* feed, BfError* error);

void bf_cl_stage_destroy(BfClStage* self);

// As `load` and `drop` of BfExecutor. `commands` are not those that jobs use meanwhile.
BfStatus bf_cl_stage_load(BfClStage* self, BfCommands* commands, uint32_t set, BfFeed* feed,
                          uint32_t like, BfError* error);
void bf_cl_stage_drop(BfClStage* self, uint32_t set);

// The bursts of a job with that note.
BfJobCut bf_cl_stage_cut(const BfClStage* self, const BfJobNote* note);

// Queues the kernels of one burst that is not a transfer.
void bf_cl_stage_run(const BfClStage* self, BfCommands* commands, const BfClJob* job,
                     const BfBurst* burst);
