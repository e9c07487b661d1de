// A filter with any magnitude response.
#pragma once

#include "dsp/base/status.h"
#include "dsp/design/curve.h"
#include "dsp/response/load.h"
#include "dsp/response/response.h"

typedef struct {
    BfCurve gain_db;
    BfPhase phase;
    // 0 takes the shortest filter, of up to about a second, that is within 0.1 dB of the curve
    // wherever that is within 60 dB of its top.
    double length_ms;
} BfEqualizer;

// Appends the filter to `response`, and adds its delay to the latency.
BfStatus bf_design_equalizer(const BfEqualizer* equalizer, BfResponse* response, BfError* error);
