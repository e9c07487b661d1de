// Connects the client's ports to others, and again whenever one of those comes back.
#pragma once

#include "cli/jack/settings.h"

#include <jack/jack.h>
#include <stdatomic.h>

// One direction. Start with zeros, and set the first three.
typedef struct {
    uint32_t count;
    CliJackTarget targets[BF_MAX_CHANNELS];
    jack_port_t* ports[BF_MAX_CHANNELS];
    // What each has been connected to, or null. A new port that takes a peer's place clears it.
    _Atomic(const jack_port_t*) peers[BF_MAX_CHANNELS];
    bool is_reported[BF_MAX_CHANNELS]; // as missing
} CliJackLinks;

// The audio port number `index`, among those with `flags`, of the client called `name`; or null.
jack_port_t* cli_jack_port_of(jack_client_t* jack, const char* name, uint32_t index,
                              unsigned long flags);

// Makes the connections that can be made, and warns once of each that cannot.
// Each is made once for each life of its target, so the user may undo it.
// None goes from `system` to a sink that the ports `heard` listen to; that may be null.
// Returns true while some are still to be made.
bool cli_jack_links_make(CliJackLinks* links, jack_client_t* jack, const CliJackLinks* heard);
