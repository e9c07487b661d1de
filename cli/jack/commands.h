// What lines on standard input can ask for.
#pragma once

#include "cli/jack/session.h"

// Obeys one line, which it may alter, and answers it. Returns false when it says to quit.
bool cli_jack_obey(CliJackSession* session, char* line);

// Answers a line that could not be read.
void cli_jack_refuse(const CliJackSession* session, const char* why);
