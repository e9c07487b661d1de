#include "dsp/plan/plan.h"

// Taps up to the last that is not zero.
static uint32_t sounding_length(BfFilter filter)
{
    uint32_t length = filter.length;
    while (length && filter.taps[length - 1] == 0.0F) {
        --length;
    }
    return length;
}

static void tally(uint32_t* all, uint32_t* past, uint32_t length, uint32_t count)
{
    *all += count;
    for (uint32_t k = 0; k < BF_OCTAVES && length > 1U << k; ++k) {
        past[k] += count;
    }
}

BfDimensions bf_dimensions_of(const BfResponse* response)
{
    BfDimensions dimensions = {response->rate, response->inputs, response->outputs,
                               .lead = UINT32_MAX};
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
        for (uint32_t index = 0; index < BATCH; ++index) {
            const uint32_t length =
                users[index] ? sounding_length(response->filters[first + index]) : 0;
            if (length == 0) {
                continue;
            }
            uint32_t lead = 0;
            while (lead < dimensions.lead && response->filters[first + index].taps[lead] == 0.0F) {
                ++lead;
            }
            dimensions.lead = lead;
            dimensions.length = length > dimensions.length ? length : dimensions.length;
            tally(&dimensions.paths, dimensions.paths_past, length, users[index]);
            tally(&dimensions.filters, dimensions.filters_past, length, 1);
        }
    }
    dimensions.lead = dimensions.length ? dimensions.lead : 0;
    return dimensions;
}
