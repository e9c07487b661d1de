// How the session is doing: as text, as JSON, and as a terminal's meters.
#pragma once

#include "cli/jack/session.h"
#include "cli/json.h"

// On standard output.
void cli_jack_print_status(const CliJackSession* session);

// The members of an object that the caller begins and ends.
void cli_jack_write_status(const CliJackSession* session, CliJson* json);

// Start with zeros.
typedef struct {
    float input;
    float output;
} CliJackLevels;

// Redraws the line of meters, about ten times a second. `levels` lets them fall slowly.
void cli_jack_show_meters(const CliJackSession* session, CliJackLevels* levels);
