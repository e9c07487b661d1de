// The config commands that design a filter at load time. docs/presets.md has their syntax.
#pragma once

#include "dsp/base/status.h"
#include "dsp/filter/response.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// What a command is designed for. One that names no path spreads itself over these channels.
typedef struct {
    uint32_t rate;    // the engine's
    uint32_t inputs;  // at least 1
    uint32_t outputs; // 0 lets the command choose
} BfDesignTarget;

// Whether a line's first word is for bf_design_command(): "/design/..." or "GraphicEQ:...".
bool bf_is_design_command(const char* word);

// Whether it is Equalizer APO's "GraphicEQ:...".
bool bf_is_graphic_eq(const char* word);

// Designs one line, given as its words with the command first, into a matrix of its own, whose
// paths the caller adds to the config's. `(*designed)->latency` is the delay that the design put
// into every path. The matrix is as large as the command needs, which may be more or less than the
// target. A message gives the cause alone: the caller knows the file and the line. `warning`
// may be null, and is set only if the filter falls short of what the line asks for.
BfStatus bf_design_command(const char* const* words, size_t word_count, BfDesignTarget target,
                           BfResponse** designed, BfError* warning, BfError* error);
