#include "dsp/shape/stretch.h"

#include "dsp/design/taps.h"
#include "dsp/filter/resample.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define RING_MS 2.0 // a latency up to this is only a resampler's ringing

enum {
    UNIT_RATE = 10000, // the factor is taken as a ratio to this
};

// What would ring before the first tap is mirrored behind it, which keeps the level of the lows.
static BfStatus stretch_filter(BfResponse* response, BfFilter* filter, uint32_t rate, int64_t start,
                               BfError* error)
{
    const int64_t ring = bf_resample_ring(rate < UNIT_RATE ? rate : UNIT_RATE, rate);
    const int64_t before = ring + (start > 0 ? start : 0);
    const int64_t end = (int64_t)filter->length * rate / UNIT_RATE + ring;
    const int64_t length = end > start ? end - start : 1;
    BfStatus status = bf_check_length((double)length, error);
    if (status != BF_OK) {
        return status;
    }
    float* taps = calloc((size_t)(before + length), sizeof *taps);
    if (!taps) {
        return BF_FAIL_MEMORY(error);
    }
    status = bf_resample_add(
        &(BfTimedTaps){filter->taps, filter->length, 0, UNIT_RATE},
        &(BfTimedTaps){taps, (uint64_t)(before + length), start - before, rate}, error);
    for (int64_t t = 1; t <= before && t < length; ++t) {
        taps[before + t] += taps[before - t];
    }
    memmove(taps, taps + before, (size_t)length * sizeof *taps);
    bf_response_replace(response, filter, (BfFilter){taps, (uint32_t)length});
    return status;
}

BfStatus bf_stretch(BfResponse* response, double factor, BfError* error)
{
    const uint32_t rate = (uint32_t)lround(factor * UNIT_RATE);
    const int64_t stretched_latency = llround((double)response->latency * rate / UNIT_RATE);
    if (factor > 1 && response->latency > bf_ms_to_frames(RING_MS, response->rate)) {
        response->latency = (uint32_t)(response->latency * BF_MOST_STRETCH);
    }
    BfStatus status = BF_OK;
    for (uint32_t f = 0; status == BF_OK && f < response->filter_count; ++f) {
        status = stretch_filter(response, &response->filters[f], rate,
                                stretched_latency - response->latency, error);
    }
    return status;
}

double bf_stretch_reach(double length, uint32_t latency)
{
    return BF_MOST_STRETCH * (length + bf_resample_ring(UNIT_RATE, UNIT_RATE)) + latency;
}
