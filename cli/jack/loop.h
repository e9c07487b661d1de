// The main thread of a live client: it waits for signals, commands and finished tasks.
#pragma once

#include "cli/jack/state.h"

// Runs a session, of which only the settings and the driver are set, to its end. The session must
// outlast the call, as the convolver's hooks may. Returns the exit status.
int cli_jack_run(CliJackSession* session);
