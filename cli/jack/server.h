// The driver for a JACK server, or for PipeWire through its JACK library.
#pragma once

#include "cli/jack/state.h"

extern const CliJackDriver cli_jack_server;
