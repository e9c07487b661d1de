// Tells a crossover from other filters, by measuring what each output is given.
#pragma once

#include "dsp/base/limits.h"
#include "dsp/filter/response.h"

#include <stdbool.h>

#define CLI_JACK_BASS_HZ 40

typedef struct {
    // Some output lacks the lows or the highs, and another has them.
    bool is_split;
    // The highest gain at CLI_JACK_BASS_HZ and below, with the same sound on every input.
    float bass_db[BF_MAX_CHANNELS];
    // Where the band begins, to a third of an octave, if the lows go to another output; else 0.
    float edge_hz[BF_MAX_CHANNELS];
} CliJackBands;

BfStatus cli_jack_measure_bands(const BfResponse* response, CliJackBands* bands, BfError* error);
