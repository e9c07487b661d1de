// Changes a filter's sample rate and keeps its frequency response, in magnitude and in phase.
#pragma once

#include "dsp/base/status.h"
#include "dsp/filter/response.h"

#include <stdint.h>

// The part of the lower rate that is kept flat: 20 kHz at 44.1 kHz.
#define BF_RESAMPLE_BAND 0.454

typedef struct {
    float* taps;
    uint64_t length;
    int64_t start; // the time of taps[0], in frames
    uint32_t rate;
} BfTimedTaps;

// For how many frames at `rate` a resampled tap rings, before and after, where `lower_rate` is the
// lower of the two rates.
uint32_t bf_resample_ring(uint32_t lower_rate, uint32_t rate);

// Adds the filter `from`, which starts at 0 or later, to `to`. What falls outside `to` is dropped.
BfStatus bf_resample_add(const BfTimedTaps* from, const BfTimedTaps* to, BfError* error);

// Every filter of `response` comes with `ring` extra frames at each end. This keeps the fewest in
// front, the same for all, that leave each frequency response as it is up to BF_RESAMPLE_BAND of
// `lower_rate`, and adds them to the latency. At the back it drops those that hold nothing.
BfStatus bf_trim_ring(BfResponse* response, uint32_t ring, uint32_t lower_rate, BfError* error);
