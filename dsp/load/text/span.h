// Stretches of UTF-8 text, and the lines and numbers in them.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// The characters from `begin` up to `end`.
typedef struct {
    const char* begin;
    const char* end;
} BfSpan;

typedef struct {
    BfSpan rest;
    uint32_t number; // of the line last taken, from 1
} BfLines;

// Takes the next line, trimmed. LF, CRLF and CR all end one.
bool bf_lines_next(BfLines* lines, BfSpan* line);

// Bytes in the blank that `span` begins with, or 0. No-break spaces and byte order marks count.
size_t bf_span_blank(BfSpan span);
BfSpan bf_span_trim(BfSpan span);
BfSpan bf_span_skip(BfSpan span, size_t bytes); // and trims the rest
size_t bf_span_length(BfSpan span);
BfSpan bf_span_of(const char* text);

// Takes what comes before the first `mark` off `rest`, with the mark, or all of it if there is
// none.
BfSpan bf_span_split(BfSpan* rest, char mark);
bool bf_span_has(BfSpan span, char character);

// Whether `span` is `word`, whether it begins with `prefix`, and where `word` ends in it or null.
// All ignore case.
bool bf_span_is(BfSpan span, const char* word);
bool bf_span_begins(BfSpan span, const char* prefix);
const char* bf_span_after(BfSpan span, const char* word);

// Whether it is one of `words`, which have spaces between them.
bool bf_span_is_among(BfSpan span, const char* words);

// For "%.*s": as much of `span` as belongs in a message.
int bf_span_shown(BfSpan span);

// bf_parse_number(), but with a decimal comma or a typographic minus too.
bool bf_span_number(BfSpan span, double* value);

// Whether it begins with a digit, or with a sign or a point before one.
bool bf_span_begins_number(BfSpan span);

bool bf_is_digit(char character);
