// Prints what came of a command.
#pragma once

#include "cli/jack/session.h"
#include "cli/json.h"

#include <stdio.h>

// Start with zeros.
typedef struct {
    float input;
    float output;
    uint64_t limited;
} CliJackLevels;

// Redraws the line of meters, about ten times a second. `levels` lets them fall slowly.
void cli_jack_show_meters(CliJackDesk* desk, CliJackLevels* levels);

typedef struct {
    FILE* stream;
    bool is_json; // each command gets one line
    // For `binfold ctl`: a line with the exit status comes first, and a failure's text follows it.
    bool has_exit_status;
} CliJackReply;

void cli_jack_answer(CliJackSession* session, CliJackReply reply, const CliJackOrder* order);
void cli_jack_refuse(CliJackReply reply, BfStatus status, const char* why);

// The list of commands.
void cli_jack_print_help(FILE* stream);
