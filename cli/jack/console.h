// Standard input and the terminal: reads lines without ever blocking, and shows the meters.
//
// The meters are redrawn on the line where the user types. So while they are shown the terminal's
// own echo is off, and what is being typed takes their place.
#pragma once

#include "cli/jack/session.h"
#include "cli/jack/status.h"

#include <termios.h>

#define CLI_JACK_LONGEST_LINE 16384

// Start with zeros.
typedef struct {
    char line[CLI_JACK_LONGEST_LINE + 1];
    size_t length;
    const char* fault; // why the line will be refused, or null
    bool is_closed;
    bool is_editing;       // the terminal is in our mode
    struct termios before; // and this was its own
    uint64_t next_drawing;
    CliJackLevels levels;
} CliJackConsole;

// The descriptor to poll, or -1 while it is closed or belongs to a job in the foreground.
int cli_jack_console_input(const CliJackConsole* console);

// Reads what has come, and obeys each whole line. Returns false when one says to quit.
bool cli_jack_console_read(CliJackConsole* console, CliJackSession* session);

// Redraws the terminal's line, if there is one and it is due.
void cli_jack_console_draw(CliJackConsole* console, const CliJackSession* session);

// Gives the terminal back as it was.
void cli_jack_console_end(CliJackConsole* console);
