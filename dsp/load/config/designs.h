// The config commands that design a filter at load time. docs/presets.md has their syntax.
#pragma once

#include "dsp/base/status.h"
#include "dsp/filter/response.h"
#include "dsp/load/text/span.h"

// What a command is designed for. One that names no path spreads itself over these channels.
typedef struct {
    uint32_t rate;    // the engine's
    uint32_t inputs;  // at least 1
    uint32_t outputs; // 0 lets the command choose
} BfDesignTarget;

// Whether a line is for bf_design_command(): "/design/..." or "GraphicEQ:...".
bool bf_is_design_command(BfSpan line);

// Whether it is Equalizer APO's "GraphicEQ:...".
bool bf_is_graphic_eq(BfSpan line);

// Designs one line into a matrix of its own, whose
// paths the caller adds to the config's. `(*designed)->latency` is the delay that the design put
// into every path. The matrix is as large as the command needs, which may be more or less than the
// target. A message gives the cause alone: the caller knows the file and the line. `warning`
// may be null, and is set only if the filter falls short of what the line asks for.
BfStatus bf_design_command(BfSpan text, BfDesignTarget target, BfResponse** designed,
                           BfError* warning, BfError* error);
