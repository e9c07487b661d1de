// The controls that build a new filter, and what they ask of the loader and the engine.
#pragma once

#include "dsp/base/realtime.h"
#include "dsp/load/load.h"
#include "dsp/player/builder.h"
#include "plugin/ports.h"

#include <stdbool.h>
#include <stdint.h>

// Indexed by BfPort, and clamped. Only the settings count, from BF_FIRST_SETTING to the outputs.
typedef struct {
    float values[BF_FIRST_OUTPUT];
} BfSettings;

// How much must be done again, from the least to the most.
typedef enum {
    BF_REDO_NOTHING,
    BF_REDO_ENGINE,
    BF_REDO_SHAPING,
    BF_REDO_READING,
} BfRedo;

BfSettings bf_settings_initial(void);

BF_REALTIME BfRedo bf_settings_compare(const BfSettings* before, const BfSettings* after);

// With no file, no preset and no shaping.
BfLoadRequest bf_settings_reading(const BfSettings* settings, const BfVariant* variant,
                                  uint32_t rate);

BfShaping bf_settings_shaping(const BfSettings* settings, uint32_t rate);

BfBuilderSettings bf_settings_engine(const BfSettings* settings, uint32_t block,
                                     int worker_priority);
