// The standard streams: commands in, answers and messages out, and a terminal's meters. None of
// them is ever waited for.
//
// The meters are redrawn on the line where the user types. So while they are shown the terminal's
// own echo is off, and what is being typed takes their place.
#pragma once

#include "cli/jack/answer.h"
#include "cli/jack/peer.h"

#define CLI_JACK_CONSOLE_POLLS 3

// Start with zeros. It must not move.
typedef struct {
    CliJackPeer peer;
    CliJackOutlet answers;
    CliJackOutlet messages;
    FILE* real_stdout;
    FILE* real_stderr;
    struct termios before; // the terminal's own mode, while `peer.lines.keys` is set
    uint64_t next_drawing;
    CliJackLevels levels;
} CliJackConsole;

// Puts outlets in the place of stdout and stderr, for all threads.
BfStatus cli_jack_console_open(CliJackConsole* console, bool is_json, BfError* error);

// Commands are polled for only if `is_listening`.
void cli_jack_console_poll(CliJackConsole* console, bool is_listening,
                           struct pollfd polled[static CLI_JACK_CONSOLE_POLLS]);

// With what the poll found, obeys commands and redraws. Returns false when one says to quit.
bool cli_jack_console_serve(CliJackConsole* console, CliJackSession* session,
                            const struct pollfd polled[static CLI_JACK_CONSOLE_POLLS]);

// Gives the terminal back as it was, and sends what is unsent for as long as anyone reads it.
void cli_jack_console_finish(CliJackConsole* console);

// Puts stdout and stderr back. No other thread may be running.
void cli_jack_console_close(CliJackConsole* console);
