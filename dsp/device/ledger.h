// How much of a device the engines of this process have taken. Each plans with what is left.
#pragma once

#include "dsp/base/realtime.h"
#include "dsp/plan/plan.h"

#include <stdatomic.h>

// All zeros is an empty one. Any thread.
typedef struct {
    _Atomic uint32_t load; // in millionths
    _Atomic uint64_t memory;
} BfLedger;

BF_REALTIME BfDeviceShare bf_ledger_taken(const BfLedger* ledger);

// Plans with what the ledger leaves of `request.device`, and enters the plan's share, as one step.
// `*taken` is what others had then.
BfPlan bf_ledger_plan(BfLedger* ledger, const BfDimensions* dimensions, BfPlanRequest request,
                      BfDeviceShare* taken);

void bf_ledger_give_back(BfLedger* ledger, BfDeviceShare share);
