// The controls that build a new filter, and what they ask of the loader and the engine.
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

// The greatest effect among the settings that differ, or BF_EFFECT_OUTPUT if none does.
BF_REALTIME BfEffect bf_settings_compare(const BfSettings* before, const BfSettings* after);

// With no file, no preset and no shaping.
BfLoadRequest bf_settings_reading(const BfSettings* settings, const BfVariant* variant,
                                  uint32_t rate);

BfShaping bf_settings_shaping(const BfSettings* settings, uint32_t rate);

BfBuilderSettings bf_settings_engine(const BfSettings* settings, uint32_t block,
                                     int worker_priority);
