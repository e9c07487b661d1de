// What is done to any filter once it is read.
#pragma once

#include "dsp/base/status.h"
#include "dsp/design/phase.h"
#include "dsp/design/tone.h"
#include "dsp/filter/response.h"
#include "dsp/shape/decay.h"
#include "dsp/shape/stretch.h"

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
} BfSecond;

// All zeros changes nothing. The values are within the ranges of their parameters.
typedef struct {
    bool trim_onset;
    bool minimum_phase;
    bool sum_inputs;
    bool reverse;
    bool match;
    double stretch_percent; // in these three, 0 stands for 100
    double decay_percent;
    double high_decay_percent;
    double pan; // from -100, left, to 100
    BfSecond second;
    double fade_in_ms;
    double lowcut_hz;
    double highcut_hz;
    BfPhase phase; // of the cuts
    double predelay_ms;
    double trim_start_ms;
    double length_ms;
    bool normalize;
    uint32_t filter_latency; // the file's own delay in its own frames, or BF_LATENCY_AT_PEAK
    unsigned slope;          // of minimum-phase cuts: see BfCuts
    BfTone tone;
    bool headroom;
} BfShaping;

// The results of the slow steps, for one response and one second filter.
typedef struct BfShapingCache BfShapingCache;

// Accepts null.
void bf_shaping_cache_free(BfShapingCache* cache);

typedef struct {
    const BfResponse* second; // or null; at the response's rate
    uint32_t source_rate;     // of the file, for `filter_latency`; 0 takes the response's
    // Null, or where a cache is kept between calls on equal responses. It starts as null, and the
    // caller frees it. The taps are the same with it as without.
    BfShapingCache** cache;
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

// Shapes `response` in place, in this order. The first four are done to a second filter too.
//
//   trim_onset      drops the silence before the sound.
//   minimum_phase   see minimum_phase.h. There is then no latency, nor any to declare.
//   stretch         see stretch.h.
//   the decays      see decay.h.
//   the second      is delayed and blended in. Pans and `sum_inputs` act here: see blend.h.
//   trim_start_ms   drops taps from the front, so that the sound comes that much earlier.
//   length_ms       keeps that much after `response->latency`, and fades its last tenth. A filter
//                   that is no longer than this is left alone.
//   reverse         turns what is left round. A latency in frames is then not declared.
//   fade_in_ms      fades in from the start, until that much after `response->latency`.
//   filter_latency  adds to `response->latency`, less what was trimmed.
//   match           scales all paths so that pink noise keeps its loudness, to the nearest 0.1 dB.
//   the cuts        are -6 dB at their frequency and, with no `slope`, over 100 dB down an octave
//                   beyond. They lengthen the filter, and in linear phase add to its latency.
//   predelay_ms     puts zeros in front. It is not latency.
//   normalize       scales all paths by one gain that gives the loudest output unit energy. It
//                   gives way to `match`.
//   tone            see tone.h.
//   headroom        lowers all paths until no steady tone comes out louder than it went in.
//
// Fails with BF_BAD_ARGUMENT on a trim or a latency past the end, a cut
// outside 1 Hz to just under half the rate, cuts that cross, or channels that cannot be blended or
// panned. After a failure `response` is only fit to be freed.
BfStatus bf_apply_shaping(BfResponse* response, const BfShaping* shaping,
                          const BfShapingContext* context, BfShaped* shaped, BfError* error);
