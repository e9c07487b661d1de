// The two searches behind bf_plan(). Each fills in all but `memory`; the shape is not silent.
#pragma once

#include "dsp/plan/plan.h"

BfPlan bf_plan_live(const BfShape* shape, const BfPlanRequest* request);
BfPlan bf_plan_offline(const BfShape* shape, const BfPlanRequest* request);
