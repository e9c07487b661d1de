#include "dsp/base/status.h"

#include <stdarg.h>
#include <stdio.h>

void bf_error_set(BfError* error, const char* format, ...)
{
    if (!error) {
        return;
    }
    BfError fresh = {0};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(fresh.message, sizeof fresh.message, format, arguments);
    va_end(arguments);
    *error = fresh;
}

const char* bf_plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}
