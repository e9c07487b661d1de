#include "dsp/plan/plan.h"

#include "dsp/plan/bursts.h"
#include "dsp/plan/costs.h"
#include "dsp/plan/planners.h"

#include <math.h>

// In cores for all of a device's time: what an empty one asks, and one that no stage could pay.
#define LOW_PRICE 0.02
#define TOP_PRICE 1e7

typedef struct {
    const BfDimensions* dimensions;
    const BfPlanRequest* request;
    double time; // that the device has left
} Planning;

static void add_stage_needs(const Planning* planning, BfPlan* plan, const BfStage* stage)
{
    const BfPlanRequest* request = planning->request;
    plan->memory +=
        (uint64_t)bf_stage_bytes(planning->dimensions, stage, plan->latency, !request->no_standby);
    if (request->device && stage->place == BF_PLACE_DEVICE) {
        const BfJobSize size = bf_job_size(planning->dimensions, stage);
        const BfJobCut cut = bf_cut_job(&size, stage, request->device);
        const uint64_t bytes = (uint64_t)bf_device_bytes(&size, stage, cut.slices);
        plan->device.memory += bytes;
        plan->device.load +=
            plan->block ? bf_device_load(&cut, stage, plan->rate, request->device) : 0;
        plan->memory += request->device->is_integrated ? bytes : 0;
    }
}

static BfPlan search(const Planning* planning, BfRestraint restraint)
{
    const BfPlanRequest* request = planning->request;
    BfPlan plan =
        (request->block ? bf_plan_live : bf_plan_offline)(planning->dimensions, request, restraint);
    plan.reach = planning->dimensions->reach;
    plan.memory = planning->dimensions->idle_taps * 2 * sizeof(float);
    uint32_t largest = 0;
    for (uint32_t s = 0; s < plan.stage_count; ++s) {
        plan.stages[s].is_movable = plan.reach > 0;
        add_stage_needs(planning, &plan, &plan.stages[s]);
        largest = plan.stages[s].block > largest ? plan.stages[s].block : largest;
    }
    plan.memory += (plan.workers + 1) * (2 * sizeof(float) * largest);
    return plan;
}

// Raises the price of the device's time until the plan takes no more than is left. It starts higher
// on a fuller device, so that those who come first do not take all of it for little gain.
static BfPlan fit_time(const Planning* planning, uint32_t taps)
{
    const double part_left = fmax(planning->time / BF_DEVICE_BUDGET, 1e-3);
    double too_low = LOW_PRICE / (part_left * part_left);
    BfPlan plan = search(planning, (BfRestraint){too_low, taps});
    if (plan.device.load <= planning->time) {
        plan.is_cramped =
            part_left < 0.5 &&
            plan.device.memory < search(planning, (BfRestraint){LOW_PRICE, taps}).device.memory / 2;
        return plan;
    }
    plan = search(planning, (BfRestraint){0, 0});
    for (double enough = TOP_PRICE; enough > 1.1 * too_low;) {
        const double price = sqrt(too_low * enough);
        const BfPlan tried = search(planning, (BfRestraint){price, taps});
        if (tried.device.load <= planning->time) {
            plan = tried;
            enough = price;
        } else {
            too_low = price;
        }
    }
    plan.is_cramped = true;
    return plan;
}

// Memory goes with the taps. The CPU takes the last ones, which cost it least.
static BfPlan fit_memory(const Planning* planning)
{
    const BfPlanRequest* request = planning->request;
    const uint64_t all = request->device->memory ? request->device->memory : UINT64_MAX;
    const uint64_t left = all > request->taken.memory ? all - request->taken.memory : 0;
    uint32_t taps = planning->dimensions->length;
    BfPlan plan = fit_time(planning, taps);
    while (plan.device.memory > left) {
        taps = (uint32_t)(taps * fmin(0.95, fmax(0.5, (double)left / (double)plan.device.memory)));
        plan = fit_time(planning, taps);
        plan.is_cramped = true;
    }
    if (plan.is_cramped && plan.block && !request->prefer_device) {
        // Two ladders, one for each part, may cost more than the device saves.
        BfPlan cpu = search(planning, (BfRestraint){0, 0});
        cpu.is_cramped = true;
        return cpu.load <= plan.load ? cpu : plan;
    }
    return plan;
}

BfPlan bf_plan(const BfDimensions* dimensions, const BfPlanRequest* request)
{
    if (dimensions->length == 0) {
        return (BfPlan){dimensions->rate, request->block,
                        .latency = request->block ? request->latency : 0};
    }
    const Planning planning = {dimensions, request,
                               fmax(0, BF_DEVICE_BUDGET - request->taken.load)};
    return request->device ? fit_memory(&planning) : search(&planning, (BfRestraint){0, 0});
}
