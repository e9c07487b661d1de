// Filters that follow each other, convolved into one.
#pragma once

#include "dsp/base/limits.h"
#include "dsp/load/loader.h"

#define BF_MAX_STEPS 256U

// All zeros is an empty one. The steps are at one rate, and the outputs of each are the inputs of
// the next.
typedef struct {
    BfResponse* steps[BF_MAX_STEPS];
    uint32_t count;
    uint64_t lengths[BF_MAX_CHANNELS]; // taps of the longest way to each output
} BfSeries;

// Appends `step` if `status`, that of making it, is BF_OK, and the series stays within the limits.
// The series owns it in any case.
BfStatus bf_series_add(BfLoader* loader, BfSeries* series, BfStatus status, BfResponse* step);

// The inputs that the next step gets; 0 if there is none yet.
uint32_t bf_series_width(const BfSeries* series);

void bf_series_clear(BfSeries* series);

// If `status` is BF_OK, gives the one filter that does what the steps do, in the size that the
// request asks for. Their latencies add up. The series is emptied in any case, and `*response` is
// the caller's to free even after a failure.
BfStatus bf_series_finish(BfLoader* loader, BfSeries* series, BfStatus status,
                          BfResponse** response);
