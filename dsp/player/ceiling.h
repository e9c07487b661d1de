// Holds all channels under a level, with no latency. One gain serves them all, so that the balance
// of a crossover holds. It drops at the very frame that would pass the level, and is back at
// exactly 1 within 1.5 s of the last such frame. At 1, no sample is touched.
#pragma once

#include "dsp/base/realtime.h"

#include <stdint.h>

typedef struct {
    float level;      // linear; 0 is off. It may be changed between calls.
    uint64_t limited; // frames that would have passed the level

    double gain;
    uint32_t hold_left;
    uint32_t rate;
} BfCeiling;

// It starts off.
BfCeiling bf_ceiling_new(uint32_t rate);

// The highest linear level that is not above `dbfs`.
float bf_ceiling_level(double dbfs);

// In place. While it is on, NaNs and infinities become 0.
BF_REALTIME void bf_ceiling_run(BfCeiling* ceiling, float* const* planes, uint32_t channels,
                                uint32_t frames);

// Lets go at once. The counts stay.
BF_REALTIME void bf_ceiling_reset(BfCeiling* ceiling);
