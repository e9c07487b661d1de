// The table of parameters as the core sees it. Its rows are in parameters.cmake.
#pragma once

#include "dsp/base/status.h"

// What a change of a parameter brings about, from the least work to the most. A host may automate
// MIX, LIVE and MOVING. The others may need a new engine, so they wait until their control rests.
typedef enum {
    BF_EFFECT_NONE,
    BF_EFFECT_MIX,     // the player's mix follows at once
    BF_EFFECT_LIVE,    // its live stage does
    BF_EFFECT_ENGINE,  // the same taps get another engine
    BF_EFFECT_MOVING,  // the taps are shaped again, and the engine moves to them
    BF_EFFECT_SHAPING, // likewise, but the latency is apt to change
    BF_EFFECT_READING, // the files are read again
} BfEffect;

typedef struct {
    BinfoldParamInfo info;
    BfEffect effect;
    BinfoldParam with; // whose value may follow this one's after a colon
} BfParamRow;

extern const BfParamRow bf_param_rows[BINFOLD_PARAM_COUNT];

#define BF_EACH_PARAM(param)                                                                       \
    for (BinfoldParam param = BINFOLD_PARAM_NONE + 1; (param) < BINFOLD_PARAM_COUNT; ++(param))

// Null if the value has no name.
BINFOLD_REALTIME const char* bf_param_word(BinfoldParam param, double value);

// The nearest value that the parameter can have. `value` is not NaN.
BINFOLD_REALTIME double bf_param_clamp(BinfoldParam param, double value);

// Fails on one that its parameter cannot have.
// It looks at the scopes from `from` on.
BfStatus bf_check_values(const BinfoldValues* values, BinfoldScope from, BfError* error);
