// One response followed by another.
#pragma once

#include "dsp/load/matrix.h"

// Writes the terms of `first` followed by `second` into an empty matrix. Both are at one rate, and
// the outputs of the first are the inputs of the second.
BfStatus bf_series(BfLoader* loader, const BfResponse* first, const BfResponse* second,
                   BfMatrix* matrix);
