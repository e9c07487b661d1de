// Plays a measurement's sweeps under JACK, and records.
#pragma once

#include "cli/options.h"
#include "dsp/measure/sweep.h"

typedef struct {
    const char* server; // or null
    CliList play;
    CliList record;             // with the reference last, if there is one
    const char* reference_play; // gets every sweep; or null
    bool is_quiet;
} CliWiring;

typedef struct {
    BfAudio played;
    BfAudio recorded;
    uint32_t latency; // the least that the server gives for the loops
    uint32_t xruns;
} CliRecording;

// Free both sounds after a failure too. A signal fades the sweep out, and then ends the program.
BfStatus cli_play_and_record(const CliWiring* wiring, const BfSweepDesign* sweep,
                             CliRecording* recording, BfError* error);
