#include "dsp/plan/stages.h"

#include <math.h>

static void tally(uint32_t* all, uint32_t* past, uint32_t length, uint32_t count)
{
    *all += count;
    for (uint32_t k = 0; k < BF_OCTAVES && length > 1U << k; ++k) {
        past[k] += count;
    }
}

// A filter of a movable engine may grow by `growth` taps, and may come to sound anywhere.
static void add_filter(BfDimensions* dimensions, BfFir fir, uint32_t users, uint32_t growth)
{
    if (!users) {
        dimensions->idle_taps += dimensions->reach ? fir.length : 0;
        return;
    }
    const uint32_t length = bf_fir_sounding_length(fir) + growth;
    if (length == 0) {
        return;
    }
    uint32_t lead = 0;
    while (lead < dimensions->lead && fir.taps[lead] == 0.0F) {
        ++lead;
    }
    dimensions->lead = lead;
    dimensions->length = length > dimensions->length ? length : dimensions->length;
    tally(&dimensions->paths, dimensions->paths_past, length, users);
    tally(&dimensions->filters, dimensions->filters_past, length, 1);
}

static BfDimensions measure(const BfResponse* response, uint32_t reach)
{
    BfDimensions dimensions = {response->rate,
                               response->inputs,
                               response->outputs,
                               .lead = reach ? 0 : UINT32_MAX,
                               .length = reach,
                               .reach = reach,
                               .is_turning = reach && response->is_routed};
    const uint32_t growth = reach ? reach - bf_response_sounding_length(response) : 0;
    // Users are counted for a batch of filters at a time, so that nothing need be allocated.
    enum {
        BATCH = 1024
    };
    for (uint32_t first = 0; first < response->fir_count; first += BATCH) {
        uint32_t users[BATCH] = {0};
        for (uint32_t p = 0; p < response->path_count; ++p) {
            const uint32_t index = response->paths[p].fir - first;
            if (index < BATCH) {
                ++users[index];
            }
        }
        for (uint32_t f = first; f < first + BATCH && f < response->fir_count; ++f) {
            add_filter(&dimensions, response->firs[f], users[f - first], growth);
        }
    }
    dimensions.lead = dimensions.length ? dimensions.lead : 0;
    return dimensions;
}

BfDimensions bf_dimensions_of(const BfResponse* response)
{
    return measure(response, 0);
}

BfDimensions bf_dimensions_to_move(const BfResponse* response, uint32_t reach)
{
    for (uint32_t f = 0; reach && f < response->fir_count; ++f) {
        const uint32_t length = bf_fir_sounding_length(response->firs[f]);
        reach = length > reach ? length : reach;
    }
    return measure(response, reach > 1 ? reach : 0);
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
