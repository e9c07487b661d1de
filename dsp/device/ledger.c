#include "dsp/device/ledger.h"

#include <math.h>
#include <pthread.h>

#define MILLION 1e6

// Instances may be built on several threads, which must not both plan with the same room.
static pthread_mutex_t planning = PTHREAD_MUTEX_INITIALIZER;

static uint32_t millionths(BfDeviceShare share)
{
    return (uint32_t)ceil(share.load * MILLION);
}

BfDeviceShare bf_ledger_taken(const BfLedger* ledger)
{
    return (BfDeviceShare){ledger->load / MILLION, ledger->memory};
}

BfPlan bf_ledger_plan(BfLedger* ledger, const BfDimensions* dimensions, BfPlanRequest request,
                      BfDeviceShare* taken)
{
    pthread_mutex_lock(&planning);
    *taken = request.taken = bf_ledger_taken(ledger);
    const BfPlan plan = bf_plan(dimensions, &request);
    ledger->load += millionths(plan.device);
    ledger->memory += plan.device.memory;
    pthread_mutex_unlock(&planning);
    return plan;
}

void bf_ledger_give_back(BfLedger* ledger, BfDeviceShare share)
{
    ledger->load -= millionths(share);
    ledger->memory -= share.memory;
}
