#include "dsp/base/status.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    KEPT_START = 300 // bytes of a message that is too long
};

static bool is_inside_character(const char* byte)
{
    return (*byte & 0xC0) == 0x80;
}

static void drop_middle(BfError* error, const char* whole, size_t length)
{
    static const char dots[] = "...";
    const char* gap = whole + KEPT_START;
    const char* rest = whole + length - (sizeof error->message - KEPT_START - sizeof dots);
    for (int i = 0; i < 3; ++i) {
        gap -= is_inside_character(gap);
        rest += is_inside_character(rest);
    }
    snprintf(error->message, sizeof error->message, "%.*s%s%s", (int)(gap - whole), whole, dots,
             rest);
}

void bf_error_set_list(BfError* error, const char* format, va_list arguments)
{
    if (!error) {
        return;
    }
    BfError fresh = {0};
    va_list again;
    va_copy(again, arguments);
    const int length = vsnprintf(fresh.message, sizeof fresh.message, format, arguments);
    char* whole = NULL;
    if (length >= (int)sizeof fresh.message && vasprintf(&whole, format, again) == length) {
        drop_middle(&fresh, whole, (size_t)length);
        free(whole);
    }
    va_end(again);
    *error = fresh;
}

void bf_error_set(BfError* error, const char* format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    bf_error_set_list(error, format, arguments);
    va_end(arguments);
}

const char* bf_plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}
