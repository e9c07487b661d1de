// From a matrix of terms to a response.
#pragma once

#include "dsp/load/matrix.h"

// Checks the limits, then sums and resamples the terms into `*response`, which is the
// caller's to free even after a failure.
BfStatus bf_mix(BfLoader* loader, const BfMatrix* matrix, uint32_t rate, BfResponse** response);

// The same at the engine's rate, once bf_matrix_fit() has given the matrix the size asked for.
BfStatus bf_mix_fitted(BfLoader* loader, BfMatrix* matrix, BfResponse** response);
