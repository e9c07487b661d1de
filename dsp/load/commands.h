// What each command of a config does. Messages leave the file and the line to the caller.
#pragma once

#include "dsp/load/library.h"
#include "dsp/load/matrix.h"
#include "dsp/load/words.h"

typedef struct {
    BfLoader* loader;
    const char* name;
    BfMatrix* matrix; // as large as /convolver/new says, or else as the commands so far need
    BfLibrary library;
    bool is_declared; // by /convolver/new
    uint32_t most_taps;
    bool counts_frames; // some command has given a time in frames
} BfConfig;

// Runs the command `name`, which is not a design command, on the rest of its line.
BfStatus bf_config_run(BfConfig* config, BfSpan name, BfWords* words);
