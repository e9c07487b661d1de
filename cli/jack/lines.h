// Cuts what comes from a descriptor into lines.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <termios.h>

#define CLI_JACK_LONGEST_LINE 16384

// Start with zeros.
typedef struct {
    char line[CLI_JACK_LONGEST_LINE + 1];
    size_t length;     // of the line that is being gathered
    const char* fault; // why that line will be refused, or null
    bool is_closed;
    const cc_t* keys; // a terminal's editing keys, where it does not apply them itself

    // Little at a time, so that a flood from one source does not keep the others waiting.
    char unread[256];
    size_t next;
    size_t end;
} CliJackLines;

// True when all that was read has been used, and more can come.
bool cli_jack_lines_are_hungry(const CliJackLines* lines);

// For hungry lines, when `descriptor` has polled as readable.
void cli_jack_lines_read(CliJackLines* lines, int descriptor);

// The next whole line, which the caller may alter, or null. The last needs no newline.
char* cli_jack_lines_next(CliJackLines* lines, const char** fault);

// Within UTF-8.
bool cli_jack_is_continuation_byte(char byte);
