// Loudness as ITU-R BS.1770 weighs it.
#pragma once

#include "dsp/base/status.h"
#include "dsp/filter/response.h"

#include <stdint.h>

// y[t] = b0 x[t] + b1 x[t - 1] + b2 x[t - 2] - a1 y[t - 1] - a2 y[t - 2]
typedef struct {
    double b0;
    double b1;
    double b2;
    double a1;
    double a2;
} BfBiquad;

// The standard's shelf and high-pass, in series. At 48 kHz these are its own coefficients.
void bf_k_weighting(uint32_t rate, BfBiquad sections[2]);

// How many LU louder pink noise (20 Hz to 20 kHz, uncorrelated on all inputs) comes out than it
// went in, with all channels counted alike. It does not depend on the rate, and is BF_SILENCE_DB
// for a silent response. It allocates.
BfStatus bf_response_loudness(const BfResponse* response, double* lu, BfError* error);
