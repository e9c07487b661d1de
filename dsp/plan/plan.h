// How a filter is cut into stages. docs/architecture.md explains the schedule, with a diagram.
// Planning is a pure function: it reads no clock, file or machine.
#pragma once

#include "dsp/plan/stages.h"

// The cheapest plan by the cost model. Unless the device is preferred, it may go unused. The plan
// takes no more of the device than is left, and the rest of the filter stays on the CPU.
BfPlan bf_plan(const BfDimensions* dimensions, const BfPlanRequest* request);
