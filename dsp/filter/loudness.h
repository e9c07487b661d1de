// Loudness as ITU-R BS.1770 weighs it.
#pragma once

#include "dsp/base/status.h"
#include "dsp/filter/response.h"

// How many LU louder pink noise (20 Hz to 20 kHz, uncorrelated on all inputs) comes out than it
// went in, with all channels counted alike. It does not depend on the rate, and is BF_SILENCE_DB
// for a silent response. It allocates.
BfStatus bf_response_loudness(const BfResponse* response, double* lu, BfError* error);
