// The sliding window: the convolution sum as it is defined, in double precision.
// It is what the fast paths are checked against, so it shares no code with them.
#pragma once

#include "dsp/filter/response.h"

#include <stddef.h>
#include <stdint.h>

// One sample of `output` at frame `at`. `inputs` holds `frames` frames for each of the response's
// inputs; the signal is silent before and after them, and `at` may lie anywhere.
double bf_direct_sample(const BfResponse* response, const float* const* inputs, size_t frames,
                        uint32_t output, int64_t at);
