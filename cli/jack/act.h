// Carries out commands, on the main thread and without waiting.
#pragma once

#include "cli/jack/session.h"

// The worker that has to carry out such an order, or null if cli_jack_act() does.
CliJackWorker* cli_jack_worker_for(CliJackSession* session, const CliJackOrder* order);

// A failure changes nothing. Does nothing for an order that only asks for an answer.
BfStatus cli_jack_act(CliJackSession* session, const CliJackOrder* order, BfError* error);
