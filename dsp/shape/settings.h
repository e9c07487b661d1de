// What shaping is asked for, and what it finds.
#pragma once

#include "dsp/base/status.h"
#include "dsp/design/taps.h"
#include "dsp/design/tone.h"
#include "dsp/filter/response.h"

#include <stdbool.h>
#include <stdint.h>

#define BF_LATENCY_AT_PEAK UINT32_MAX

#define BF_MOST_SECOND_DELAY_MS 20.0

// How a second filter joins the first. Without one, none of this counts.
typedef struct {
    double blend_percent; // its share; the first has the rest
    double pan;
    double delay_ms; // if negative, the first is delayed
    bool is_inverted;
    bool is_aligned; // finds a delay and a polarity, to which those above are added
    double gain_db;
} BfSecond;

// All zeros changes nothing. The values are within the ranges of their parameters.
typedef struct {
    bool trim_onset;
    bool minimum_phase;
    bool sum_inputs;
    bool reverse;
    bool match;
    bool normalize;
    bool headroom;
    double stretch_percent; // in these three, 0 stands for 100
    double decay_percent;
    double high_decay_percent;
    double gain_db;
    double pan; // from -100, left, to 100
    BfSecond second;
    double fade_in_ms;
    double lowcut_hz;
    double highcut_hz;
    BfPhase phase; // of the cuts
    double predelay_ms;
    double trim_start_ms;
    double length_ms;
    uint32_t filter_latency; // the file's own delay in its own frames, or BF_LATENCY_AT_PEAK
    unsigned slope;          // of minimum-phase cuts: see BfCuts
    BfTone tone;
} BfShaping;

// The results of the slow steps, for one response and one second filter.
typedef struct BfShapingCache BfShapingCache;

typedef struct {
    const BfResponse* second; // or null; at the response's rate
    uint32_t source_rate;     // of the file, for `filter_latency`; 0 takes the response's
    // Null, or where a cache is kept between calls on equal responses. It starts as null, and the
    // caller frees it. The taps are the same with it as without.
    BfShapingCache** cache;
    double match_bias_db; // is added to the loudness that Match measures
} BfShapingContext;

// What shaping found.
typedef struct {
    double normalize_gain; // linear; 1 unless normalized
    double match_gain;     // likewise
    double headroom_db;    // that was taken off
    double aligned_ms;     // the second filter's delay, as `is_aligned` found it
    bool is_flipped;       // and whether that inverted it
    // No tap from here on can sound at any trim, length, fade, blend, pan or second delay. The same
    // holds for any stretch, and for any decays, if they are not at 100% now.
    uint32_t reach;
} BfShaped;
