// The commands of a config that come from jconvolver and mcfx. Messages leave the file and the line
// to the caller.
#pragma once

#include "dsp/load/config/finder.h"
#include "dsp/load/matrix.h"
#include "dsp/load/text/words.h"

// A config is read a section at a time: the lines from one /then to the next.
typedef struct {
    BfLoader* loader;
    const char* name;
    BfFinder finder;
    uint32_t declared_inputs; // of the whole config, by /convolver/new; or 0
    uint32_t declared_outputs;
    uint32_t most_taps;
    bool counts_frames; // some command has given a time in frames

    BfMatrix* matrix; // the section's: where its size is not fixed, as large as its lines need
    bool is_first;
    bool is_last;
    bool has_fixed_inputs;
    bool has_fixed_outputs;
} BfConfig;

// Runs a line that is not a design command.
BfStatus bf_config_run(BfConfig* config, BfWords* words);

// For a line that names its path with in= and out=, or spreads itself. The matrix grows if it may.
BfStatus bf_config_add_path(BfConfig* config, uint32_t input, uint32_t output, BfTerm term);
