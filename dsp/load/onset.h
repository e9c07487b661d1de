// Removes a resampler's ringing from before a filter's start, at the least cost in delay.
#pragma once

#include "dsp/filter/response.h"

// Every filter of `response` comes with `ring` extra frames at each end. This keeps the fewest in
// front, the same for all, that leave each frequency response as it is up to BF_RESAMPLE_BAND of
// `lower_rate`, and adds them to the latency. At the back it drops those that hold nothing.
BfStatus bf_trim_ring(BfResponse* response, uint32_t ring, uint32_t lower_rate, BfError* error);
