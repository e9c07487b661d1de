#include "dsp/plan/plan.h"

#include "dsp/plan/costs.h"
#include "dsp/plan/planners.h"

#include <math.h>

BfPlan bf_plan(const BfDimensions* dimensions, const BfPlanRequest* request)
{
    if (dimensions->length == 0) {
        return (BfPlan){dimensions->rate, request->block,
                        .latency = request->block ? request->latency : 0};
    }
    BfPlan plan =
        request->block ? bf_plan_live(dimensions, request) : bf_plan_offline(dimensions, request);
    plan.reach = dimensions->reach;
    plan.memory = dimensions->idle_taps * 2 * sizeof(float);
    for (uint32_t s = 0; s < plan.stage_count; ++s) {
        plan.stages[s].is_movable = plan.reach > 0;
        plan.memory += (uint64_t)bf_stage_bytes(dimensions, &plan.stages[s], plan.latency);
    }
    const uint64_t scratch = 2 * sizeof(float) * plan.stages[plan.stage_count - 1].block;
    plan.memory += (plan.workers + 1) * scratch;
    return plan;
}

double bf_stage_share(const BfStage* stage, uint32_t length)
{
    const double end = stage->first_tap + (double)stage->partitions * stage->block;
    return length ? fmax(0, fmin(end, length) - fmax(stage->first_tap, 0)) / length : 0;
}

double bf_plan_device_share(const BfPlan* plan, uint32_t length)
{
    double share = 0;
    for (uint32_t s = 0; s < plan->stage_count; ++s) {
        if (plan->stages[s].place == BF_PLACE_DEVICE) {
            share += bf_stage_share(&plan->stages[s], length);
        }
    }
    return share;
}

uint32_t bf_tier_partitions(const BfStage* stage, uint32_t batch)
{
    const uint32_t later = stage->tiers & ~(2 * batch - 1);
    return (later ? later & (0U - later) : stage->partitions + 1) - batch;
}

uint32_t bf_largest_batch(const BfStage* stage)
{
    return 1U << (31 - __builtin_clz(stage->tiers | 1));
}

uint32_t bf_plan_slack(const BfPlan* plan, const BfStage* stage)
{
    if (stage->place == BF_PLACE_HEAD) {
        return 0;
    }
    const uint32_t span = stage->steps * stage->block;
    const uint32_t spare = (uint32_t)stage->first_tap + plan->latency - span;
    const uint32_t call = plan->block;
    if (call == 0) {
        return spare;
    }
    // Where jobs end with calls, even a job with nothing to spare is not due until the next call.
    return spare - spare % call + (span % call == 0 ? call : 0);
}

// A whole number of calls, different for each stage. Device stages stay in step instead, so that
// the helper can batch them.
uint32_t bf_plan_head_start(const BfPlan* plan, uint32_t index, uint32_t stagger)
{
    const BfStage* stage = &plan->stages[index];
    if (plan->block == 0 || stage->place == BF_PLACE_DEVICE || stage->place == BF_PLACE_HEAD) {
        return 0;
    }
    const BfStage* first = &plan->stages[0];
    uint32_t grid = first->place == BF_PLACE_HEAD ? first->block : BF_MIN_BLOCK;
    while (grid < plan->block) {
        grid *= 2;
    }
    return (5 * stagger + 3 * index) % (BF_MAX_BLOCK / BF_MIN_BLOCK) * grid %
           (stage->steps * stage->block);
}

const char* bf_place_name(BfPlace place)
{
    static const char* const names[] = {"head", "callback", "threads", "device"};
    return names[place];
}
