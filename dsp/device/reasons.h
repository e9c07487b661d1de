// Weighs plans, and puts the choice between them into words.
#pragma once

#include "dsp/plan/executor.h"

#include <stdbool.h>

// Live, the cores below which a driver's own threads and wake-ups would eat what a GPU saves.
#define BF_LIGHT_LOAD 0.1

// What was chosen.
typedef struct {
    bool on_device;
    bool is_gpu;
    bool is_warning;  // the reason is a fault, or a load that the CPU cannot carry: tell the user
    bool is_waiting;  // on the CPU only until the device has started, or has failed to
    bool is_silent;   // the engine gives silence, for want of the device
    bool has_standby; // on a device: the CPU takes over if that fails
    char device[128]; // "CPU (AVX2)", or the OpenCL device's name
    char reason[512]; // why, in a sentence with no capital and no full stop
} BfChoice;

void bf_choice_say(BfChoice* choice, bool is_warning, const char* format, ...)
    __attribute__((format(printf, 3, 4)));

// True, with the reason, when the CPU has so little to do that no GPU could repay its start.
// `frames` is as in BfPlanRequest.
bool bf_is_light_work(const BfPlan* cpu, uint64_t frames, BfChoice* choice);

// Says why `plan`, which was made with the device on offer, does or does not use it. `cpu` is the
// plan for the same `taps` with no device.
void bf_explain_plan(const BfPlan* plan, const BfPlan* cpu, uint32_t taps, const BfDevice* device,
                     bool was_asked_for, BfChoice* choice);

// True if the plan would be too much for even a fast CPU with `threads`, or for the memory.
bool bf_is_beyond_cpu(const BfPlan* plan, uint32_t threads);

// Adds a warning if the CPU, with `threads`, cannot play its part of the live plan that is `used`
// in time, or would have to play its own plan and could not. Says so if the choice is silent.
void bf_warn_of_overload(const BfPlan* cpu, const BfPlan* used, uint32_t threads, BfChoice* choice);
