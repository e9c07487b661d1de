// The commands of a config that come from jconvolver and mcfx. Messages leave the file and the line
// to the caller.
#pragma once

#include "dsp/load/config/finder.h"
#include "dsp/load/matrix.h"
#include "dsp/load/text/words.h"

typedef struct {
    BfLoader* loader;
    const char* name;
    BfMatrix* matrix; // as large as /convolver/new says, or else as the commands so far need
    BfFinder finder;
    bool is_declared; // by /convolver/new
    uint32_t most_taps;
    bool counts_frames; // some command has given a time in frames
} BfConfig;

// Runs a line that is not a design command.
BfStatus bf_config_run(BfConfig* config, BfWords* words);
