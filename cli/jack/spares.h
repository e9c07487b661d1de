// Keeps the filter that plays ready at each of the driver's rates, if it has a file for each. A
// change of rate then loses no sound.
#pragma once

#include "cli/jack/state.h"

// --- The loading runner, with no lock held

// Makes one that is missing. False if there was none to try.
bool cli_jack_make_spare(CliJackSession* session);

// If audio has gone over to a spare, makes that the session's convolver.
void cli_jack_take_spare(CliJackSession* session);
