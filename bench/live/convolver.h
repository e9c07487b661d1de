// A zero-latency convolver that is timed flat out. Each program links one implementation.
#pragma once

#include "dsp/filter/response.h"

#include <stddef.h>
#include <stdint.h>

void convolver_start(const BfResponse* response, uint32_t block);

// One block, from frame `at` of each buffer.
void convolver_process(float* const* inputs, float* const* outputs, size_t at);

void convolver_stop(void);
