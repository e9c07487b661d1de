// From a matrix of terms to a response.
#pragma once

#include "dsp/load/matrix.h"

// Checks the limits, then sums and resamples the terms into `*response`, which is the
// caller's to free even after a failure.
BfStatus bf_mix(BfLoader* loader, const BfMatrix* matrix, uint32_t rate, BfResponse** response);
