// The device that the suites run on, and a way to drive one executor with no engine.
#pragma once

#include "helpers/opencl/device.h"
#include "tests/support/signals.h"

// Device 0, or the one that BINFOLD_TEST_DEVICE names. Close it with bf_opencl_close().
BfDevice* open_test_device(void);

// Runs jobs of noise through one executor, several at a time, and returns the residual against the
// direct sum in dB. The executor is told to forget its input before job `reset`, unless that is 0.
double stage_residual_db(BfDevice* device, const BfResponse* response, uint32_t block,
                         uint32_t steps, uint32_t jobs, uint32_t reset);

// An executor with its slots and its input, for tests that drive it themselves.
typedef struct {
    BfStage stage;
    BfSlots slots;
    BfExecutor* executor;
    Signal input;
    Signal output;
    uint32_t reset;
} Rig;

#define RIG_SLOTS 3U

void rig_start(Rig* rig, BfDevice* device, const BfResponse* response, uint32_t block,
               uint32_t steps, uint32_t jobs);
void rig_submit(Rig* rig, uint32_t job);
void rig_collect(Rig* rig, uint32_t job);
void rig_run(Rig* rig); // all of its jobs
void rig_free(Rig* rig);
