// A stage's products, dealt out to the work-items of kernels/multiply.cl. No OpenCL is called here.
#pragma once

#include "dsp/base/status.h"
#include "dsp/plan/runs.h"
#include "kernels/arguments.h"

#include <stdint.h>

// Outputs are grouped in bands, and each band's terms are cut into the same number of slices.
typedef struct {
    BfProduct* terms;
    uint32_t* first_term; // for each band, for each of its slices; then the number of terms
    uint32_t term_count;
    uint32_t bands;
    uint32_t slices;
} BfSchedule;

// `band_outputs` is from 1 to BF_BAND_OUTPUTS. Slices are added until there are `wanted_tasks` of
// them in all bands together, as far as each still has enough work.
BfStatus bf_schedule_init(BfSchedule* schedule, const BfRuns* runs, uint32_t outputs,
                          uint32_t band_outputs, uint32_t wanted_tasks, BfError* error);

// Accepts a zeroed or failed `schedule`.
void bf_schedule_destroy(BfSchedule* schedule);
