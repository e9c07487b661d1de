// How library code fails: a status for the program and a sentence for the person.
#pragma once

#include <stdarg.h>
#include <stdint.h>

typedef enum {
    BF_OK,
    BF_BAD_ARGUMENT, // the request makes no sense: wrong usage
    BF_BAD_FILE,     // missing, unreadable, corrupt or ambiguous
    BF_OVER_LIMIT,   // past a limit in limits.h, or the memory budget
    BF_NO_MEMORY,
    BF_NO_DEVICE,
    BF_DEVICE_FAILED,
    BF_SYSTEM_FAILED, // a thread, process or write that the system refused
} BfStatus;

// The setting that is the way out of a failure or a warning. The core names no flag and no
// control, so each front end has its own words for these.
typedef enum {
    BF_REMEDY_NONE,
    BF_REMEDY_RAW_FORMAT, // name the format of raw samples
    BF_REMEDY_FILE_RATE,  // give the rate of a file that has none
    BF_REMEDY_LAYOUT,     // name a layout
    BF_REMEDY_LEVEL,      // scale a loud filter down
    BF_REMEDY_PRESET,     // look up the presets' names
    BF_REMEDY_CURVE,      // say that a table of frequencies and levels is an EQ curve
    BF_REMEDY_LIST,       // say that a text is one list of taps
    BF_REMEDY_ROWS,       // say that each row or block of a text is a channel
    BF_REMEDY_SPEAKERS,   // say where the inputs stand
    BF_REMEDY_CIRCLE,     // say that a sound file is a circle of directions
    BF_REMEDY_COUNT,
} BfRemedy;

typedef struct {
    char message[1024]; // names the file and the cause; no full stop, no newline
    BfRemedy remedy;
} BfError;

// Formats the message, with no remedy. `error` may be null, and an argument may be
// `error->message` itself.
// One that is too long loses its middle, so that a long path never pushes the cause out.
void bf_error_set(BfError* error, const char* format, ...) __attribute__((format(printf, 2, 3)));
void bf_error_set_list(BfError* error, const char* format, va_list arguments)
    __attribute__((format(printf, 2, 0)));

// Sets the message and yields `status`: `return BF_FAIL(error, BF_BAD_FILE, "%s: empty", path);`
// It is a macro so that the static analyser sees which status comes back.
#define BF_FAIL(error, status, ...) (bf_error_set((error), __VA_ARGS__), (status))

#define BF_FAIL_MEMORY(error) BF_FAIL((error), BF_NO_MEMORY, "out of memory")

// "s" unless `count` is 1.
const char* bf_plural(uint64_t count);
