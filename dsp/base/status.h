// How library code fails: a status for the program and a sentence for the person.
#pragma once

#include "binfold.h"

#include <stdarg.h>
#include <stdint.h>

// Shorter names for what nearly every function here returns.
typedef BinfoldStatus BfStatus;
typedef BinfoldError BfError;
#define BF_OK BINFOLD_OK
#define BF_BAD_ARGUMENT BINFOLD_BAD_ARGUMENT
#define BF_BAD_FILE BINFOLD_BAD_FILE
#define BF_OVER_LIMIT BINFOLD_OVER_LIMIT
#define BF_NO_MEMORY BINFOLD_NO_MEMORY
#define BF_NO_DEVICE BINFOLD_NO_DEVICE
#define BF_DEVICE_FAILED BINFOLD_DEVICE_FAILED
#define BF_SYSTEM_FAILED BINFOLD_SYSTEM_FAILED

// Formats the message, with nothing at fault. `error` may be null, and an argument may be
// `error->message` itself.
// One that is too long loses its middle, so that a long path never pushes the cause out.
void bf_error_set(BfError* error, const char* format, ...) __attribute__((format(printf, 2, 3)));
void bf_error_set_list(BfError* error, const char* format, va_list arguments)
    __attribute__((format(printf, 2, 0)));

// Sets the message and yields `status`: `return BF_FAIL(error, BF_BAD_FILE, "%s: empty", path);`
// It is a macro so that the static analyser sees which status comes back.
#define BF_FAIL(error, status, ...) (bf_error_set((error), __VA_ARGS__), (BfStatus)(status))

#define BF_FAIL_MEMORY(error) BF_FAIL((error), BF_NO_MEMORY, "out of memory")

// Returns the status of `call` if it fails. It is for where nothing has to be freed first.
#define BF_TRY(call)                                                                               \
    do {                                                                                           \
        const BfStatus tried = (call);                                                             \
        if (tried != BF_OK) {                                                                      \
            return tried;                                                                          \
        }                                                                                          \
    } while (0)

// "s" unless `count` is 1.
const char* bf_plural(uint64_t count);
