// One stage on a device, with noise for its filters and its input and no engine around it: for
// checking the device and timing it.
#pragma once

#include "dsp/plan/executor.h"
#include "dsp/plan/noise.h"

typedef struct {
    BfResponse* response;
    BfStage stage;
    BfSlots slots;
    BfExecutor* executor;
    uint64_t jobs; // that have been run
} BfProbe;

// The input is `jobs` jobs long and then repeats. `probe` must not move until bf_probe_destroy(),
// which is called after a failure too.
BfStatus bf_probe_init(BfProbe* probe, BfDevice* device, BfNoiseShape shape, uint32_t block,
                       uint32_t steps, uint32_t jobs, BfError* error);
void bf_probe_destroy(BfProbe* probe);

// Submits the next job and waits for it. Every job sums all partitions, the first ones too.
BfStatus bf_probe_run(BfProbe* probe, BfError* error);
