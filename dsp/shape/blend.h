// The weighted sum of one or two responses, each at its own place between left and right.
#pragma once

#include "dsp/filter/response.h"

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    const BfResponse* response;
    double gain;
    double pan; // from -1, left, to 1. The near side keeps its level, and the far side falls
} BfBlendPart;

// The parts have one rate, and the blend the greater latency. A part with one output feeds all, and
// a pan makes two of one; other differences in their channels are refused. With `sums_inputs`,
// every input stands for the mean of all.
BfStatus bf_blend(const BfBlendPart* parts, size_t count, bool sums_inputs, BfResponse** blend,
                  BfError* error);
