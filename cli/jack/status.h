// How the session is doing: as text, as JSON, and as a terminal's meters. Call these under the
// session's `state_lock`.
#pragma once

#include "cli/jack/session.h"
#include "cli/json.h"

void cli_jack_print_status(const CliJackSession* session, FILE* stream);

// The members of an object that the caller begins and ends.
void cli_jack_write_status(const CliJackSession* session, CliJson* json);

// Start with zeros.
typedef struct {
    float input;
    float output;
    uint64_t limited;
} CliJackLevels;

// Redraws the line of meters, about ten times a second. `levels` lets them fall slowly.
void cli_jack_show_meters(CliJackDesk* desk, CliJackLevels* levels);
