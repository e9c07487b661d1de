// All that the server's threads run.
#pragma once

#include "cli/jack/client.h"

// For a client that has just been opened.
void cli_jack_watch_server(CliJackClient* client);

// For one that has its ports. False if the server refuses.
bool cli_jack_set_callbacks(CliJackClient* client);
