// The life of a session, as the main thread sees it.
#pragma once

#include "cli/jack/state.h"

// Returns at once. The loading runner reads the filter, joins the server and starts audio.
BfStatus cli_jack_session_start(CliJackSession* session, BfError* error);

// Fails when the session cannot go on.
BfStatus cli_jack_session_check(CliJackSession* session, BfError* error);

// Under `state_lock`. Plays the head as it now stands.
void cli_jack_move_head(CliJackSession* session);

// Also after a failed start. False if a load or the server holds a thread up: the process must then
// leave by _exit(), since that thread still uses `session`.
bool cli_jack_session_end(CliJackSession* session);
