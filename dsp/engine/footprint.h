// The memory of an engine that has not been built.
#pragma once

#include "dsp/plan/plan.h"

// What bf_engine_new() would make resident. The plan's own figure knows only the dimensions, and so
// errs on the high side; this one looks at which partitions hold taps.
BfStatus bf_engine_footprint(const BfResponse* response, const BfPlan* plan, uint64_t* bytes,
                             BfError* error);
