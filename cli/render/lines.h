// The lines of a --batch list, read one at a time, however an editor or a spreadsheet ended them.
#pragma once

#include "dsp/base/status.h"

#include <stdbool.h>
#include <stdio.h>

typedef struct {
    const char* name;  // for messages
    uint64_t line;     // the number of the last one read
    char* text;        // of that line, with no line end, no quotes and no tabs at its end
    const char* fault; // why it cannot be used, or null
    bool can_rewind;

    FILE* stream;
    off_t start;
    bool is_after_return;
} CliLines;

// `path` may be "-". With `must_rewind` a pipe is first copied.
BfStatus cli_lines_open(CliLines* lines, const char* path, bool must_rewind, BfError* error);

// Passes over blank lines. `*has_line` is false at the end.
BfStatus cli_lines_next(CliLines* lines, bool* has_line, BfError* error);

void cli_lines_rewind(CliLines* lines);

// Accepts zeroed or failed lines.
void cli_lines_close(CliLines* lines);
