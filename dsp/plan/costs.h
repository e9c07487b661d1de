// The cost model: what a stage would take, in seconds and bytes.
//
// The CPU's constants were fitted to the AVX2 kernels on a 3 GHz core. Plans depend on their
// ratios, which differ little between processors, and fixing them keeps a render repeatable.
#pragma once

#include "dsp/plan/stages.h"

#define BF_PRODUCT_TIME 0.11e-9 // one bin of one product, from the nearest cache
#define BF_COPY_TIME 0.3e-9     // one sample, into or out of a slot
#define BF_WAKE_TIME 20e-6      // waking a thread, counted on both sides

// One transform of a block, in either direction.
double bf_fft_time(uint32_t block);

// The cheapest BfStage.tiers for a stage of one step that has none yet, in calls of `call` frames.
uint32_t bf_best_tiers(const BfDimensions* dimensions, const BfStage* stage, double jobs_a_frame,
                       uint32_t call);

// What a job is charged, beside its time, for making some calls longer than the others.
double bf_burst_charge(const BfDimensions* dimensions, const BfStage* stage, double jobs_a_call);

// One job's arithmetic and copying on the CPU, all threads together.
double bf_cpu_job_time(const BfDimensions* dimensions, const BfStage* stage);

// The same for a live stage, which finds its buffers cold.
double bf_paced_job_time(const BfDimensions* dimensions, const BfStage* stage);

// Products of two spectra in one step.
double bf_stage_products(const BfDimensions* dimensions, const BfStage* stage);

// Bytes of the stage's filter spectra; and of those with all its buffers, in this process.
double bf_spectra_bytes(const BfDimensions* dimensions, const BfStage* stage);
double bf_stage_bytes(const BfDimensions* dimensions, const BfStage* stage, uint32_t latency,
                      bool standby);
