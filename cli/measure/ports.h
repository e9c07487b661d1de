// The other programs' ports that a measurement uses.
#pragma once

#include "dsp/measure/sweep.h"

#include <jack/jack.h>

// `direction` is what the port must be.
BfStatus cli_find_port(jack_client_t* jack, const char* name, enum JackPortFlags direction,
                       jack_port_t** port, BfError* error);

// Refuses a port behind a running crossover. Behind one that is only remembered, it refuses a sweep
// that leaves the driver's band. `server` is as it was given, or null.
BfStatus cli_check_unguarded(jack_client_t* jack, const char* server, const jack_port_t* port,
                             const BfSweepDesign* sweep, BfError* error);

// What the server says lies between these two. It is 0 unless the second is a sound card's: a
// program's ports also count what it is connected to elsewhere.
uint32_t cli_loop_latency(jack_port_t* played, jack_port_t* recorded);
