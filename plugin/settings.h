// The controls that make the filter, and what they ask of the loader, the engine and the live
// stage.
#pragma once

#include "dsp/base/realtime.h"
#include "dsp/load/load.h"
#include "dsp/player/builder.h"
#include "plugin/parameters.h"

#include <stdbool.h>
#include <stdint.h>

// Indexed by BfParameter, and clamped. Only those for which bf_is_setting() is true count.
typedef struct {
    float values[BF_FIRST_OUTPUT];
} BfSettings;

BfSettings bf_settings_initial(void);

// The parameter's effect under these settings: linear-phase cuts are not live, but in the taps.
BF_REALTIME BfEffect bf_settings_effect(const BfSettings* settings, BfParameter parameter);

// The setting with the greatest effect among those that differ, or BF_PARAM_NONE, whose effect is
// the least.
BF_REALTIME BfParameter bf_settings_change(const BfSettings* before, const BfSettings* after);

BF_REALTIME static inline bool bf_settings_are_linear(const BfSettings* settings)
{
    return settings->values[BF_PARAM_PHASE] > 0;
}

// `values` are indexed by BfParameter. There are no cuts in linear phase.
BF_REALTIME BfLiveSettings bf_settings_live(const float* values, uint32_t rate);

// With no file and no preset, and for a load that leaves the shaping to bf_reshape().
BfLoadRequest bf_settings_reading(const BfSettings* settings, const BfVariant* variant,
                                  uint32_t rate);

// All that is not live.
BfShaping bf_settings_shaping(const BfSettings* settings, uint32_t rate);

// With no reach.
BfBuilderSettings bf_settings_engine(const BfSettings* settings, uint32_t block,
                                     int worker_priority);
