// The first half of shaping: what is done to each file on its own, and their blend.
#pragma once

#include "dsp/shape/settings.h"

typedef struct {
    BfResponse* response; // the caller's to free; null if the settings leave the first as it is
    double gain;          // that is still to be applied
    uint32_t dropped;     // frames that the first lost before its onset
} BfJoined;

// Sets the alignment and the reach in `shaped`. The settings must have been checked.
BfStatus bf_join_sources(const BfResponse* first, const BfShapingContext* context,
                         const BfShaping* shaping, BfJoined* joined, BfShaped* shaped,
                         BfError* error);

// Accepts null.
void bf_shaping_cache_free(BfShapingCache* cache);

// A percentage of which 0 is off, as a factor.
static inline double bf_factor_of(double percent)
{
    return percent == 0 ? 1 : percent / 100;
}
