// Names come from files and may be any bytes. This tells what in them is safe to show.
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

typedef enum {
    CLI_PRINTABLE,
    CLI_CONTROL, // would steer a terminal or reorder a line
    CLI_INVALID, // a byte that is not UTF-8
} CliCharacterKind;

typedef struct {
    CliCharacterKind kind;
    uint32_t code;
    size_t bytes;
} CliCharacter;

// The first character of `text`, which is not empty.
CliCharacter cli_character(const char* text);

// Writes `text` with each byte of what is not printable as \xNN.
void cli_write_escaped(FILE* stream, const char* text);
