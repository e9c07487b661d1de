// The control socket of a client, and the connections to it.
#pragma once

#include "cli/jack/address.h"
#include "cli/jack/peer.h"

#define CLI_JACK_MOST_CONNECTIONS 64
#define CLI_JACK_CONTROL_POLLS (1 + 2 * CLI_JACK_MOST_CONNECTIONS)

typedef struct CliJackConnection CliJackConnection;

// Start with zeros, which is a closed one.
typedef struct {
    bool is_open;
    CliJackAddress address;
    int listener;
    CliJackConnection* connections[CLI_JACK_MOST_CONNECTIONS]; // any may be null
} CliJackControl;

// Replaces a socket that a dead client left, and fails on that of a live one.
BfStatus cli_jack_control_open(CliJackControl* control, const char* name, BfError* error);

// Removes the socket. Their tasks must never be finished.
void cli_jack_control_close(CliJackControl* control);

void cli_jack_control_poll(CliJackControl* control,
                           struct pollfd polled[static CLI_JACK_CONTROL_POLLS]);

// With what the poll found. Returns false when a command says to quit.
bool cli_jack_control_serve(CliJackControl* control, CliJackSession* session,
                            const struct pollfd polled[static CLI_JACK_CONTROL_POLLS]);
