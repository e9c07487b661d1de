// What each command that joins a JACK server says, and keeps the library from saying.
#pragma once

#include "dsp/base/status.h"

#include <jack/jack.h>

void cli_jack_hush(void);

// For a client that could not be opened. `wanted` is the server's name, or null.
BfStatus cli_jack_explain_refusal(jack_status_t status, const char* name, const char* wanted,
                                  const char* command, BfError* error);
