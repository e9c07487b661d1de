// Holds an output to the band that a crossover first gave it.
#pragma once

#include "dsp/base/status.h"

// Start with zeros.
typedef struct {
    bool is_set;
    float most_db[BINFOLD_BAND_POINTS]; // of the filter and the gains together; may be infinite
} CliJackGuard;

// Whether some output lacks a band that another has.
bool cli_jack_is_split(const BinfoldBand* bands, uint32_t outputs);

// Sets the guard, unless it is set or the band has all the lows. `gain_db` comes after the filter.
void cli_jack_guard_adopt(CliJackGuard* guard, const BinfoldBand* band, double gain_db);

// The message goes on from the output's name.
BfStatus cli_jack_guard_check(const CliJackGuard* guard, const BinfoldBand* band, double gain_db,
                              BfError* error);
