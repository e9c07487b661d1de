// The two kinds of filter that a designer can make for one magnitude response.
#pragma once

typedef enum {
    BF_PHASE_MINIMUM,
    BF_PHASE_LINEAR,
} BfPhase;
