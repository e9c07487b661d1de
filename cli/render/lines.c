#include "cli/render/lines.h"

#include "cli/audio/spool.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

enum {
    LINE_BYTES = 1 << 16
};

BfStatus cli_lines_open(CliLines* lines, const char* path, bool must_rewind, BfError* error)
{
    *lines = (CliLines){.name = strcmp(path, "-") == 0 ? "standard input" : path};
    int file = cli_open_for_reading(path);
    if (file < 0) {
        return BF_FAIL(error, BF_BAD_FILE, "%s: %s", lines->name, strerror(errno));
    }
    const BfStatus status = must_rewind ? cli_spool(&file, lines->name, error) : BF_OK;
    if (status != BF_OK) {
        close(file);
        return status;
    }
    lines->text = malloc(LINE_BYTES);
    lines->stream = lines->text ? fdopen(file, "r") : NULL;
    if (!lines->stream) {
        close(file);
        return BF_FAIL_MEMORY(error);
    }
    struct stat about;
    lines->can_rewind = fstat(file, &about) == 0 && S_ISREG(about.st_mode);
    lines->start = ftello(lines->stream);
    return BF_OK;
}

// Returns the length of the whole line, or -1 at the end. It reads nothing past the line's end, so
// that a line from a pipe is used as soon as it is there.
static int64_t read_line(CliLines* lines)
{
    int byte = getc(lines->stream);
    if (byte == '\n' && lines->is_after_return) {
        byte = getc(lines->stream);
    }
    int64_t length = 0;
    for (; byte != EOF && byte != '\n' && byte != '\r'; ++length) {
        lines->text[length < LINE_BYTES ? length : LINE_BYTES - 1] = (char)byte;
        byte = getc(lines->stream);
    }
    lines->text[length < LINE_BYTES ? length : LINE_BYTES - 1] = '\0';
    lines->is_after_return = byte == '\r';
    return length || byte != EOF ? length : -1;
}

// R and spreadsheets put a field in quotes, and double those within it. A sound's name never ends
// in one.
static void unquote(char* text)
{
    char* to = text;
    for (const char* field = text; *field;) {
        const char* end = field + strcspn(field, "\t");
        const bool is_quoted = end - field >= 2 && field[0] == '"' && end[-1] == '"';
        for (const char* from = field + is_quoted; from < end - is_quoted; ++from) {
            from += is_quoted && from[0] == '"' && from[1] == '"';
            *to++ = *from;
        }
        field = end;
        if (*field) {
            *to++ = *field++;
        }
    }
    *to = '\0';
}

static void tidy(char* text)
{
    // Each of several lists that were joined may have had one.
    const size_t mark = strlen(BYTE_ORDER_MARK);
    if (strncmp(text, BYTE_ORDER_MARK, mark) == 0) {
        memmove(text, text + mark, strlen(text + mark) + 1);
    }
    unquote(text);
    size_t length = strlen(text);
    while (length && text[length - 1] == '\t') {
        text[--length] = '\0';
    }
}

BfStatus cli_lines_next(CliLines* lines, bool* has_line, BfError* error)
{
    do {
        const int64_t length = read_line(lines);
        *has_line = length >= 0;
        if (ferror(lines->stream)) {
            return BF_FAIL(error, BF_BAD_FILE, "%s: %s", lines->name, strerror(errno));
        }
        const bool has_zeros =
            *has_line && length < LINE_BYTES && strlen(lines->text) < (size_t)length;
        if (++lines->line == 1 && has_zeros) {
            return BF_FAIL(error, BF_BAD_FILE,
                           "%s: is not a list: it holds zero bytes. If it is UTF-16, save it as "
                           "UTF-8",
                           lines->name);
        }
        lines->fault = length >= LINE_BYTES ? "the line is longer than 64 KiB"
                       : has_zeros          ? "the line holds a zero byte"
                                            : NULL;
        tidy(lines->text);
    } while (*has_line && !lines->fault && !lines->text[strspn(lines->text, " \t")]);
    return BF_OK;
}

void cli_lines_rewind(CliLines* lines)
{
    fseeko(lines->stream, lines->start, SEEK_SET);
    lines->line = 0;
    lines->is_after_return = false;
}

void cli_lines_close(CliLines* lines)
{
    if (lines->stream) {
        fclose(lines->stream);
    }
    free(lines->text);
    *lines = (CliLines){0};
}
