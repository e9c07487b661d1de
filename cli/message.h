// What the program says. Each call writes one whole line and escapes all of it, so a name from a
// file can be passed as it is.
#pragma once

#include "dsp/base/status.h"

#include <stdio.h>

#define CLI_PRINTF(at) __attribute__((format(printf, (at), (at) + 1)))

void cli_line(FILE* stream, const char* format, ...) CLI_PRINTF(2);

// On standard error, after "binfold: " and "binfold: warning: ".
void cli_say(const char* format, ...) CLI_PRINTF(1);
void cli_warn(const char* format, ...) CLI_PRINTF(1);

// A line on standard error that the next one replaces, for progress and meters. It is cut to the
// terminal's width, and is not written unless standard error is a terminal.
void cli_show_status(const char* format, ...) CLI_PRINTF(1);
void cli_clear_status(void);

// Says the error unless `status` is BF_OK, and returns the exit status that goes with it.
int cli_exit_status(BfStatus status, const BfError* error);

// Writes `text` with each byte of what is not printable as \xNN.
void cli_write_escaped(FILE* stream, const char* text);
