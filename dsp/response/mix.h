// From a matrix of terms to a response.
#pragma once

#include "dsp/response/matrix.h"

// Checks the limits, then sums and resamples the terms into `loader->loaded->response`.
BfStatus bf_mix(BfLoader* loader, const BfMatrix* matrix, uint32_t rate);
