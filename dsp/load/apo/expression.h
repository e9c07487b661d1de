// The expressions of Equalizer APO's If: and Eval:, and those between backticks, as far as they are
// constant for one sample rate and one number of channels.
#pragma once

#include "dsp/load/loader.h"
#include "dsp/load/text/span.h"

typedef struct BfApoVariable BfApoVariable;

// It starts as zeros, with a loader and the channels.
typedef struct {
    BfLoader* loader;
    uint32_t channels;
    BfApoVariable* variables; // in the loader's memory
    uint32_t variable_count;
} BfApoScope;

BfStatus bf_apo_evaluate(BfApoScope* scope, BfSpan expression, bool* is_met);

// Replaces each expression between backticks with its value. New text is in the loader's memory,
// with a NUL after it.
BfStatus bf_apo_expand(BfApoScope* scope, BfSpan* line);
