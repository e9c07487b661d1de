// What the design commands share: one line on its way to being a matrix.
#pragma once

#include "dsp/design/bands.h"
#include "dsp/design/parametric.h"
#include "dsp/load/config/arguments.h"
#include "dsp/load/config/designs.h"

typedef struct {
    BfArguments arguments;
    BfDesignTarget target;
    uint32_t in; // from 1; 0 where the line spreads itself over the target's channels
    uint32_t out;
    double delay_ms;
    bool is_exact; // the delay is not rounded to a frame
    BfResponse* response;
    BfError* warning;
    BfError* error;
} BfDesignLine;

typedef struct BfDesignCommand BfDesignCommand;
typedef BfStatus BfDesigner(BfDesignLine* line, const BfDesignCommand* command);

struct BfDesignCommand {
    const char* name;
    const char* form;
    BfDesigner* design;
    BfBandKind kind;
    BfEqKind eq_kind;
    size_t least_edges;
    size_t most_edges;
};

BfPhase bf_line_phase(BfDesignLine* line);

// Ends the reading, and makes the matrix for a design of `bands` outputs to each input. A single
// input that is spread goes to `mono_outputs` outputs, unless the target has a number of its own.
BfStatus bf_line_start(BfDesignLine* line, uint32_t bands, uint32_t mono_outputs);

// The path into each output. Outputs go band by band: all the lows, then all the highs. So a pair
// of outputs feeds one stereo amplifier, and a plugin that takes the leading ones gets the lows.
BfPath bf_line_path_into(const BfDesignLine* line, uint32_t output, uint32_t bands);
uint32_t bf_line_first_output(const BfDesignLine* line);

// Gives the matrix its paths, once it has a filter for each band.
BfStatus bf_line_connect(BfDesignLine* line);

// In equalizers.c.
BfDesigner bf_line_design_curve;      // of points on the line, or with no `form` GraphicEQ's
BfDesigner bf_line_design_curve_file; // of points in a file
BfDesigner bf_line_design_parametric;
BfStatus bf_line_design_butterworth(BfDesignLine* line, const BfDesignCommand* command, double hz);
