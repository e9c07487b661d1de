// Files of lines whose fields are parted by tabs. A field may hold any text: a backslash stands
// before a backslash, and before t and n for a tab and a line break.
#pragma once

#include "cli/options.h"
#include "dsp/base/user_file.h"

#include <stdio.h>

// Start with zeros.
typedef struct {
    CliArguments* rows; // each has a field or more
    size_t count;
} CliRecords;

// A file that is missing has none. Free them after a failure too.
BfStatus cli_records_read(const char* path, CliRecords* records, BfError* error);
void cli_records_free(CliRecords* records);

// Writes a field, with a tab before it unless it `is_first`. The caller ends the line.
void cli_write_field(FILE* stream, const char* text, bool is_first);
void cli_write_row(FILE* stream, CliArguments row);

// bf_rewrite_file(), with a message.
BfStatus cli_store(const char* path, BfFileWriter* write, const void* context, BfError* error);
