// The one tokenizer of configs. Each function takes the next; `what` names it in a message.
#pragma once

#include "dsp/base/status.h"
#include "dsp/load/text/span.h"

#include <limits.h>

typedef struct {
    BfSpan rest;
    BfError* error;
    BfStatus status; // the first failure; after it every function does nothing and gives 0
} BfWords;

typedef struct {
    char text[PATH_MAX];    // without quotes and escapes
    char written[PATH_MAX]; // without quotes
    bool is_quoted;
} BfName;

// Whether only a comment, or nothing, is left.
bool bf_words_at_end(const BfWords* words);

// Empty at the end of the line.
BfSpan bf_words_next(BfWords* words);

uint32_t bf_words_count(BfWords* words, const char* what, uint32_t least, uint32_t most);
double bf_words_number(BfWords* words, const char* what);

// A name that may be quoted or have backslash escapes. One that `is_last` on its line may also have
// bare spaces in it, as mcfx writes them.
void bf_words_name(BfWords* words, const char* what, bool is_last, BfName* name);

// Records a fault of the line, unless there is one already.
void bf_words_refuse(BfWords* words, const char* format, ...) __attribute__((format(printf, 2, 3)));
