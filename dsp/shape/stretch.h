// Plays a filter slower or faster, as a tape would: its response keeps its shape and its level, and
// moves down or up in frequency.
#pragma once

#include "dsp/filter/response.h"

#define BF_LEAST_STRETCH 0.5
#define BF_MOST_STRETCH 2.0

// Makes every filter `factor` times as long. The latency stays as it is, but for that of a
// linear-phase design, which at any factor over 1 becomes what the most needs.
BfStatus bf_stretch(BfResponse* response, double factor, BfError* error);

// The most taps that any factor makes of `length`.
double bf_stretch_reach(double length, uint32_t latency);
