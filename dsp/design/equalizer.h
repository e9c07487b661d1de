// A filter with any magnitude response.
#pragma once

#include "dsp/base/status.h"
#include "dsp/design/curve.h"
#include "dsp/design/taps.h"
#include "dsp/filter/response.h"

typedef struct {
    BfCurve gain_db;
    BfPhase phase;
    // 0 takes the shortest filter, of up to about a second, that is within 0.1 dB of the curve
    // wherever that is within 60 dB of its top.
    double length_ms;
} BfEqualizer;

// Appends the filter to `response`, and adds its delay to the latency. Where the filter is too
// short to come that close to the curve, `warning` is set to say by how much it misses.
BfStatus bf_design_equalizer(const BfEqualizer* equalizer, BfResponse* response, BfError* warning,
                             BfError* error);
