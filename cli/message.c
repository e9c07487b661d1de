#include "cli/message.h"

#include "cli/command.h"
#include "dsp/base/text.h"

#include <stdarg.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>
#include <wchar.h>

enum {
    LONGEST_STATUS = 8192,
    DEFAULT_COLUMNS = 80,
};

static bool status_is_shown; // guarded by standard error's own lock

void cli_write_escaped(FILE* stream, const char* text)
{
    while (*text) {
        const BfCodePoint character = bf_code_point(text);
        for (size_t i = 0; i < character.bytes; ++i, ++text) {
            if (character.kind == BF_CODE_PRINTABLE) {
                fputc(*text, stream);
            } else {
                fprintf(stream, "\\x%02x", (unsigned char)*text);
            }
        }
    }
}

void cli_clear_status(void)
{
    flockfile(stderr);
    if (status_is_shown) {
        fputs("\r\033[K", stderr);
        fflush(stderr);
        status_is_shown = false;
    }
    funlockfile(stderr);
}

__attribute__((format(printf, 3, 0))) static void write_line(FILE* stream, const char* prefix,
                                                             const char* format, va_list values)
{
    char* text = NULL;
    const bool is_made = vasprintf(&text, format, values) >= 0;
    cli_clear_status();
    flockfile(stream);
    fputs(prefix, stream);
    cli_write_escaped(stream, is_made ? text : "out of memory");
    fputc('\n', stream);
    fflush(stream);
    funlockfile(stream);
    free(is_made ? text : NULL);
}

void cli_line(FILE* stream, const char* format, ...)
{
    va_list values;
    va_start(values, format);
    write_line(stream, "", format, values);
    va_end(values);
}

void cli_say(const char* format, ...)
{
    va_list values;
    va_start(values, format);
    write_line(stderr, "binfold: ", format, values);
    va_end(values);
}

void cli_warn(const char* format, ...)
{
    va_list values;
    va_start(values, format);
    write_line(stderr, "binfold: warning: ", format, values);
    va_end(values);
}

// An escaped byte takes four columns. A character that the C library does not know may take two.
static size_t columns_of(BfCodePoint character)
{
    if (character.kind != BF_CODE_PRINTABLE) {
        return 4 * character.bytes;
    }
    const int columns = wcwidth((wchar_t)character.code);
    return columns < 0 ? 2 : (size_t)columns;
}

// Ends `text` where it would wrap.
static void cut_to_columns(char* text, size_t columns)
{
    for (size_t used = 0; *text;) {
        const BfCodePoint character = bf_code_point(text);
        used += columns_of(character);
        if (used >= columns) {
            *text = '\0';
            return;
        }
        text += character.bytes;
    }
}

void cli_show_status(const char* format, ...)
{
    struct winsize size;
    if (ioctl(STDERR_FILENO, TIOCGWINSZ, &size)) {
        return;
    }
    char text[LONGEST_STATUS];
    va_list values;
    va_start(values, format);
    vsnprintf(text, sizeof text, format, values);
    va_end(values);
    cut_to_columns(text, size.ws_col ? size.ws_col : DEFAULT_COLUMNS);

    flockfile(stderr);
    fputc('\r', stderr);
    cli_write_escaped(stderr, text);
    fputs("\033[K", stderr);
    fflush(stderr);
    status_is_shown = true;
    funlockfile(stderr);
}

int cli_exit_status(BfStatus status, const BfError* error)
{
    if (status == BF_OK) {
        return CLI_DONE;
    }
    cli_say("%s", error->message);
    return status == BF_BAD_ARGUMENT ? CLI_WRONG_USAGE : CLI_FAILED;
}
