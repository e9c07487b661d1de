// A stage's products, dealt out to the work-items of kernels/multiply.cl. No OpenCL is called here.
#pragma once

#include "dsp/base/status.h"
#include "dsp/plan/bursts.h"
#include "dsp/plan/runs.h"
#include "kernels/arguments.h"

#include <stdint.h>

// Outputs are grouped in bands, and each band's terms are cut into the same number of slices.
typedef struct {
    BfProduct* terms;
    uint32_t* first_term; // for each band, for each of its slices; then the number of terms
    uint32_t term_count;
    uint32_t bands;
    BfJobCut cut;
} BfSchedule;

// `size` comes with its channels, and gets the counts of `runs`.
BfStatus bf_schedule_init(BfSchedule* schedule, const BfRuns* runs, const BfStage* stage,
                          BfJobSize* size, const BfDeviceCosts* device, BfError* error);

// Accepts a zeroed or failed `schedule`.
void bf_schedule_destroy(BfSchedule* schedule);
