// How a filter is cut into stages. docs/architecture.md explains the schedule, with a diagram.
// Planning is a pure function: it reads no clock, file or machine.
#pragma once

#include "dsp/plan/stages.h"

// The cheapest plan by the cost model. Unless the device is preferred, it may go unused. The plan
// takes no more of the device than is left, and the rest of the filter stays on the CPU.
BfPlan bf_plan(const BfDimensions* dimensions, const BfPlanRequest* request);

// Lets the engine of a light, movable plan with no device switch to a much longer filter than the
// one of `length` taps that it starts with. That costs only the memory for more past input.
void bf_plan_room(BfPlan* plan, const BfDimensions* dimensions, uint32_t length);
