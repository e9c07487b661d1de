// Connects the client's ports to others, and again whenever one of those comes back.
#pragma once

#include "cli/jack/client.h"
#include "cli/options.h"

// One direction. Start with zeros, and `card` if there is one.
typedef struct {
    const char* card; // the client that "system" stands for, and the target if none is given
    char* targets[BF_MAX_CHANNELS];    // a port's name, a client's name, or null
    bool is_reported[BF_MAX_CHANNELS]; // as missing
} CliJackLinks;

// Takes the targets from `given`, the values of `option`, or with none from a config's `names`,
// which may be null.
BfStatus cli_jack_links_set(CliJackLinks* links, uint32_t ports, const char* option,
                            const CliList* given, const BinfoldPortName* names, BfError* error);

// Makes the connections that can be made, and warns once of each that cannot.
// Each is made once for each life of its target, so the user may undo it.
// Returns true while some are still to be made.
bool cli_jack_links_make(CliJackLinks* links, const CliJackClient* client, CliJackPorts* ports);

void cli_jack_links_clear(CliJackLinks* links);
