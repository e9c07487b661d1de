// Holds a pass against the direct sum.
#pragma once

#include "cli/audio/pass.h"

#define CLI_RESIDUAL_LIMIT_DB (-125.0)

typedef struct {
    uint64_t samples; // of output, on all channels
    uint64_t checked;
    double residual_db; // the error's energy over that of the exact result
    // The same over what the filter makes of white noise as loud as the input, if that is more.
    // Rounding goes with this level, so it is the fair one when the filter removes most of a sound.
    double judged_db;
    bool agrees;
    double worst_error;
    uint32_t worst_output;
    uint64_t worst_frame;
} CliComparison;

// Runs a checked pass to its end. Unless `every_sample`, it checks a random spread where all
// would take more than a second or two.
BfStatus cli_compare(CliPass* pass, bool every_sample, CliComparison* comparison, BfError* error);
