// BruteFIR's grammar: "key: value;" and "kind names { fields };". A first pass only finds where
// each value stands, so that the values can be read in any order and may refer to what comes later.
#pragma once

#include "dsp/load/loader.h"
#include "dsp/load/text/span.h"

// Besides these, the characters { } , / and ; are tokens.
enum {
    BF_BRUTE_END = 0,
    BF_BRUTE_KEY = 'k', // its text is without the colon
    BF_BRUTE_NUMBER = 'n',
    BF_BRUTE_STRING = 's', // its text is without the quotes
    BF_BRUTE_WORD = 'w',
    BF_BRUTE_STRAY = '?',
};

// A token, and so a place in the config. All zeros is a value that the config leaves out.
typedef struct {
    char kind;
    uint32_t line;
    BfSpan text;
    BfSpan rest;
} BfBruteToken;

// After the first failure `next` is the end for good, and the functions give 0, false or "".
typedef struct {
    BfLoader* loader;
    BfBruteToken next;
    uint32_t line; // of the token last taken, or sought
    BfStatus status;
} BfBruteReader;

BfBruteToken bf_brute_first(BfSpan text);
BfBruteToken bf_brute_after(BfBruteToken token);

// Records a failure at the reader's line, unless there is one already, and returns the first.
BfStatus bf_brute_fail(BfBruteReader* reader, BfStatus status, const char* format, ...)
    __attribute__((format(printf, 3, 4)));
#define bf_brute_refuse(reader, ...) bf_brute_fail(reader, BF_BAD_FILE, __VA_ARGS__)

// Adds the line to a failure of another module.
BfStatus bf_brute_adopt(BfBruteReader* reader, BfStatus status);

// Zeroed memory of the loader's, or null with a failure.
void* bf_brute_allocate(BfBruteReader* reader, uint64_t count, size_t size);

// Goes to `place`. False if that is left out, or after a failure.
bool bf_brute_seek(BfBruteReader* reader, BfBruteToken place);

// Each takes the next token if it is of the kind. All but the first refuse any other.
bool bf_brute_accept(BfBruteReader* reader, char kind);
bool bf_brute_expect(BfBruteReader* reader, char kind);
double bf_brute_number(BfBruteReader* reader);
int32_t bf_brute_whole(BfBruteReader* reader, const char* what, int32_t least, int32_t most);
bool bf_brute_boolean(BfBruteReader* reader);
const char* bf_brute_string(BfBruteReader* reader); // in the loader's memory

// After an item of a list: takes the comma before another, or the semicolon that ends it.
bool bf_brute_has_more(BfBruteReader* reader);

// The value at `place`, which must be one number, or `otherwise` if it is left out.
double bf_brute_number_at(BfBruteReader* reader, BfBruteToken place, double otherwise);
int32_t bf_brute_whole_at(BfBruteReader* reader, BfBruteToken place, const char* what,
                          int32_t least, int32_t most, int32_t otherwise);

// Takes a key and its value. `keys` ends with null, and each has one or more spellings with spaces
// between them. The value's place goes to the same index of `places`. The last of `keys` takes all
// those that do not change the sound, and has no place.
void bf_brute_field(BfBruteReader* reader, const char* owner, const char* const* keys,
                    BfBruteToken* places);

// The same for all the fields in a pair of braces.
void bf_brute_fields(BfBruteReader* reader, const char* owner, const char* const* keys,
                     BfBruteToken* places);
