// The gain that gives a filter's loudest output the same energy with the live cuts as without.
//
// That energy is the filter's power spectrum times the cuts', summed over all bins. The cuts' is
// smooth, so within a narrow band it is a polynomial through its values at a few nodes, and the
// sum over the band is a weighted sum of those values. The weights depend on the filter alone.
#pragma once

#include "dsp/design/tone.h"
#include "dsp/filter/response.h"

typedef struct BfMakeup BfMakeup;

// Takes some milliseconds for 10 s of taps. Release with free().
BfStatus bf_makeup_new(const BfResponse* response, BfMakeup** makeup, BfError* error);

// For cuts between BF_LOWEST_TONE_HZ and BF_HIGHEST_TONE, in some microseconds. It is 1 for a
// silent filter, and at most 100 dB. Cuts that cross count as if they met, so the sound dies away.
BF_REALTIME double bf_makeup_gain(const BfMakeup* makeup, BfCuts cuts);
