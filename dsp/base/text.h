// Names come from files and may be any bytes. This tells what in them is safe to show.
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef enum {
    BF_CODE_PRINTABLE,
    BF_CODE_CONTROL, // would steer a terminal or reorder a line
    BF_CODE_INVALID, // a byte that is not UTF-8
} BfCodeKind;

typedef struct {
    BfCodeKind kind;
    uint32_t code;
    size_t bytes;
} BfCodePoint;

// The first character of `text`, which is not empty.
BfCodePoint bf_code_point(const char* text);
