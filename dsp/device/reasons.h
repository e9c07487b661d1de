// Weighs plans, and puts the choice between them into words.
#pragma once

#include "dsp/device/backend.h"
#include "dsp/plan/plan.h"

#include <stdbool.h>

// Live, the cores below which a driver's own threads and wake-ups would eat what a GPU saves.
#define BF_LIGHT_LOAD 0.1

// A device's plan beside the CPU's for the same work.
typedef struct {
    const BfBuildRequest* request;
    const BfDimensions* dimensions;
    const BfPlan* cpu;
    const BfPlan* device; // made with the device on offer, which it may leave unused
    const BfDeviceCosts* costs;
    const char* name;
} BfComparison;

void bf_choice_say(BfChoice* choice, bool is_warning, const char* format, ...)
    __attribute__((format(printf, 3, 4)));

// True, with the reason, when the CPU has so little to do that no GPU could repay its start.
bool bf_is_light_work(const BfBuildRequest* request, const BfPlan* cpu, BfChoice* choice);

void bf_explain_used(const BfComparison* comparison, BfChoice* choice);
void bf_explain_unused(const BfComparison* comparison, BfChoice* choice);

// True if the plan would be too much for even a fast CPU with `threads`, or for the memory.
bool bf_is_beyond_cpu(const BfPlan* plan, uint32_t threads);

// Adds a warning if the CPU, with `threads`, cannot play its part of the live plan that is `used`
// in time, or would have to play its own plan and could not. Says so if the choice is silent.
void bf_warn_of_overload(const BfPlan* cpu, const BfPlan* used, uint32_t threads, BfChoice* choice);
