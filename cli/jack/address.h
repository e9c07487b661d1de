// Where a client's control socket lies: in a folder that only its owner can enter.
#pragma once

#include "dsp/base/status.h"

#include <stdbool.h>
#include <sys/un.h>

#define CLI_JACK_DEFAULT_NAME "binfold"

typedef struct {
    int folder; // open; the caller closes it
    // It leads through `folder`, so it is short enough however deep that lies.
    struct sockaddr_un socket;
} CliJackAddress;

// For the client called `name`. Makes the folder if it is missing, and refuses one that is not this
// user's alone.
BfStatus cli_jack_address(const char* name, CliJackAddress* address, BfError* error);

// The same for a client that was started with no login, as a system's service is.
BfStatus cli_jack_service_address(const char* name, CliJackAddress* address, BfError* error);

// A connected socket, or -1 with `errno` set. `flags` are for socket().
int cli_jack_connect(const CliJackAddress* address, int flags);
