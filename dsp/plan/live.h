// bf_plan()'s search for a live plan. It fills in the stages, the workers and the CPU's load; the
// filter is not silent.
#pragma once

#include "dsp/plan/stages.h"

// How a search is held back from the device, until its plan fits there.
typedef struct {
    double price;  // live: the cores that all of the device's time is worth
    uint32_t taps; // the device's stages end with the partition that reaches this far
} BfRestraint;

BfPlan bf_plan_live(const BfDimensions* dimensions, const BfPlanRequest* request,
                    BfRestraint restraint);
