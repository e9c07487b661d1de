#include "dsp/plan/plan.h"

static void tally(uint32_t* all, uint32_t* past, uint32_t length, uint32_t count)
{
    *all += count;
    for (uint32_t k = 0; k < BF_OCTAVES && length > 1U << k; ++k) {
        past[k] += count;
    }
}

// A filter of a movable engine may grow by `growth` taps, and may come to sound anywhere.
static void add_filter(BfDimensions* dimensions, BfFilter filter, uint32_t users, uint32_t growth)
{
    if (!users) {
        dimensions->idle_taps += dimensions->reach ? filter.length : 0;
        return;
    }
    const uint32_t length = bf_filter_sounding_length(filter) + growth;
    if (length == 0) {
        return;
    }
    uint32_t lead = 0;
    while (lead < dimensions->lead && filter.taps[lead] == 0.0F) {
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
    for (uint32_t first = 0; first < response->filter_count; first += BATCH) {
        uint32_t users[BATCH] = {0};
        for (uint32_t p = 0; p < response->path_count; ++p) {
            const uint32_t index = response->paths[p].filter - first;
            if (index < BATCH) {
                ++users[index];
            }
        }
        for (uint32_t f = first; f < first + BATCH && f < response->filter_count; ++f) {
            add_filter(&dimensions, response->filters[f], users[f - first], growth);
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
    for (uint32_t f = 0; reach && f < response->filter_count; ++f) {
        const uint32_t length = bf_filter_sounding_length(response->filters[f]);
        reach = length > reach ? length : reach;
    }
    return measure(response, reach > 1 ? reach : 0);
}
