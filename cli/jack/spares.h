// Keeps the filter that plays ready at each of the driver's rates, if it has a file for each. A
// change of rate then loses no sound.
#pragma once

#include "cli/jack/state.h"

// --- The loading runner, with no lock held

// Makes one that is missing. False if there was none to try.
bool cli_jack_make_spare(CliJackSession* session);

// Makes the spare for the rate that audio has gone over to the session's convolver, if there is
// one.
bool cli_jack_take_spare(CliJackSession* session, uint32_t rate);
