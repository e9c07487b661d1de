// The offline mode.
#pragma once

#include "dsp/convolver/state.h"

// Replaces the engine by one for `filter`, or with null by none. The device stays ready for the
// next.
BfStatus bf_build_offline(Binfold* convolver, const BinfoldFilter* filter,
                          const BinfoldValues* values, BfError* error);

// For any mode. `plan` may be null.
void bf_describe_engine(const BfChoice* choice, const BfPlan* plan, uint32_t latency,
                        BinfoldEngineInfo* info);
