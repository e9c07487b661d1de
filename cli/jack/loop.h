// The main thread of `binfold jack`: it waits for signals, commands and finished tasks.
#pragma once

#include "cli/jack/session.h"

// Runs a session, of which only the settings are set, to its end. Returns the exit status.
int cli_jack_run(CliJackSession* session);
