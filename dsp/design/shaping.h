// What is done to any filter once it is read: the last step of loading.
#pragma once

#include "dsp/base/status.h"
#include "dsp/design/phase.h"
#include "dsp/filter/response.h"

#include <stdbool.h>
#include <stdint.h>

#define BF_LATENCY_AT_PEAK UINT32_MAX

// What is done to any filter once it is read. All zeros changes nothing.
typedef struct {
    double lowcut_hz;
    double highcut_hz;
    BfPhase phase; // of the cuts
    double predelay_ms;
    double trim_start_ms;
    double length_ms;
    bool normalize;
    uint32_t filter_latency; // the file's own delay in its own frames, or BF_LATENCY_AT_PEAK
} BfShaping;

// Shapes `response` in place, in this order:
//
//   trim_start_ms   drops taps from the front, so that the sound comes that much earlier.
//   length_ms       keeps that much after `response->latency`, and fades its last tenth. A filter
//                   that is no longer than this is left alone.
//   filter_latency  adds to `response->latency`, less what was trimmed. It is in frames at
//                   `source_rate`, the rate of the file; 0 takes the response's.
//   the cuts        are -6 dB at their frequency and over 100 dB down an octave beyond. They
//                   lengthen the filter, and in linear phase add to `response->latency`.
//   predelay_ms     puts zeros in front. It is not latency.
//   normalize       scales all paths by one gain, `*normalize_gain`, that gives the loudest output
//                   unit energy. Otherwise that gain is 1.
//
// Fails with BF_BAD_ARGUMENT on a negative time, a trim or a latency past the end, a cut outside
// 1 Hz to just under half the rate, or cuts that cross. After a failure `response` is only fit to
// be freed.
BfStatus bf_apply_shaping(BfResponse* response, const BfShaping* shaping, uint32_t source_rate,
                          double* normalize_gain, BfError* error);
