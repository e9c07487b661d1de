// The two searches behind bf_plan(). Each fills in all but `memory`; the filter is not silent.
#pragma once

#include "dsp/plan/plan.h"

BfPlan bf_plan_live(const BfDimensions* dimensions, const BfPlanRequest* request);
BfPlan bf_plan_offline(const BfDimensions* dimensions, const BfPlanRequest* request);
