// What is done to any filter once it is read.
#pragma once

#include "dsp/shape/sources.h"

// Shapes `response` in place, in this order. The first four are done to a second filter too.
//
//   trim_onset      drops the silence before the sound.
//   minimum_phase   see minimum_phase.h. There is then no latency, nor any to declare.
//   stretch         see edits.h.
//   the decays      see decay.h.
//   the second      is delayed and blended in. Gains, pans and `sum_inputs` act here.
//   trim_start_ms   drops taps from the front, so that the sound comes that much earlier.
//   length_ms       keeps that much after `response->latency`, and fades its last tenth. A filter
//                   that is no longer than this is left alone.
//   reverse         turns what is left round. A latency in frames is then not declared.
//   fade_in_ms      fades in from the start, until that much after `response->latency`.
//   filter_latency  adds to `response->latency`, less what was trimmed.
//   match           scales all paths so that pink noise keeps its loudness, to the nearest 0.1 dB,
//                   so that most moves leave the untouched stages as they were.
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
