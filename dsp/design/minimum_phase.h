// Of all filters with one magnitude response, the one whose energy comes soonest.
#pragma once

#include "dsp/filter/dft.h"
#include "dsp/filter/response.h"

// The bins hold the natural logarithm of a magnitude. This adds the minimum phase to them, as their
// imaginary parts.
void bf_add_minimum_phase(BfDft* dft);

// Makes every filter minimum phase, at its own length. The first to sound then starts at once, and
// the others keep their polarity and their delay behind it. The latency becomes 0.
BfStatus bf_make_minimum_phase(BfResponse* response, BfError* error);
