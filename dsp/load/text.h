// Text as editors and Windows save it, and the lines in it.
#pragma once

#include "dsp/load/file.h"
#include "dsp/load/loader.h"

// The characters from `begin` up to `end`.
typedef struct {
    const char* begin;
    const char* end;
} BfSpan;

typedef struct {
    BfSpan rest;
    uint32_t number; // of the line last taken, from 1
} BfLines;

// Whether a file that begins with these bytes may be text. `strictly` is for one that is meant to
// be raw samples: it must then be plain ASCII with a line break, or begin with a byte order mark.
bool bf_looks_like_text(const uint8_t* head, size_t size, bool strictly);

// Reads the file's first `size` bytes into the loader's memory, with a NUL after them. UTF-16 and
// UTF-32 become UTF-8; other bytes stay as they are.
BfStatus bf_text_read(BfLoader* loader, const BfFile* file, uint64_t size, BfSpan* text);

// Takes the next line, trimmed. LF, CRLF and CR all end one.
bool bf_lines_next(BfLines* lines, BfSpan* line);

// Bytes in the blank that `span` begins with, or 0. No-break spaces and byte order marks count.
size_t bf_span_blank(BfSpan span);
BfSpan bf_span_trim(BfSpan span);
size_t bf_span_length(BfSpan span);

// Whether `span` is `word`, whether it begins with `prefix`, and where `word` ends in it or null.
// All ignore case.
bool bf_span_is(BfSpan span, const char* word);
bool bf_span_begins(BfSpan span, const char* prefix);
const char* bf_span_after(BfSpan span, const char* word);

// For "%.*s": as much of `span` as belongs in a message.
int bf_span_shown(BfSpan span);

// bf_parse_number(), but with a decimal comma or a typographic minus too.
bool bf_span_number(BfSpan span, double* value);

bool bf_is_digit(char character);
