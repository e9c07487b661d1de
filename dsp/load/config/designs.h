// The config commands that design a filter at load time. docs/presets.md has their syntax.
#pragma once

#include "dsp/base/status.h"
#include "dsp/design/bands.h"
#include "dsp/filter/response.h"
#include "dsp/load/config/finder.h"
#include "dsp/load/matrix.h"
#include "dsp/load/text/span.h"

// What a command is designed for. One that names no path spreads itself over these channels.
typedef struct {
    uint32_t rate;    // the engine's
    uint32_t inputs;  // at least 1
    uint32_t outputs; // 0 lets the command choose
    BfFinder* finder; // for a command that names a file
    bool is_in_series;
} BfDesignTarget;

// Whether a line is for bf_design_command(): "/design/..." or "GraphicEQ:...".
bool bf_is_design_command(BfSpan line);

typedef struct {
    BfResponse* response;
    BfRole role;
    BfPassband bands[BF_MAX_EDGES + 1]; // of a cut's filters; else the first stands for all
    BfError warning; // empty unless the filter falls short of what the line asks for
} BfDesigned;

// Designs one line into a matrix of its own, whose paths the caller adds to the config's. Its
// latency is the delay that the design put into every path. The matrix is as large as the command
// needs, which may be more or less than the target. A message gives the cause alone: the caller
// knows the file and the line.
BfStatus bf_design_command(BfSpan text, BfDesignTarget target, BfDesigned* designed,
                           BfError* error);
