// One list of taps in a program's source: "float h[] = {0.5f, ...};", "h = [0.5 ...]" or Xilinx's
// "coefdata = 0.5, ...;". All around the values is blanked out, and the rest is read as a table.
#include "dsp/load/formats/formats.h"
#include "dsp/load/formats/table.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define COE_LIST "coefdata"

// The text has a NUL at its end and none before, so the scans here need no other limit.
static const char* skip_comment(const char* at)
{
    if (at[0] == '/' && at[1] == '*') {
        const char* end = strstr(at + 2, "*/");
        return end ? end + 2 : strchr(at, '\0');
    }
    return *at == '#' || *at == '%' || (at[0] == '/' && at[1] == '/') ? at + strcspn(at, "\r\n")
                                                                      : at;
}

static const char* skip_blanks(const char* at)
{
    for (const char* before = NULL; at != before;) {
        before = at;
        at = skip_comment(at + strspn(at, " \t\r\n"));
    }
    return at;
}

static bool is_number_at(const char* at)
{
    return bf_span_begins_number((BfSpan){at, at + strnlen(at, 3)});
}

typedef struct {
    const char* values; // just past the opening; null if there is no list
    char closing;
} List;

// The first list that opens from `at` on, before any line of plain taps.
static List find_list(const char* at)
{
    const char* word = at; // the last one
    char before = '=';
    bool starts_line = true;
    for (; *at && !(starts_line && is_number_at(at)); ++at) {
        at =
            starts_line && (*at == ';' || *at == '*') ? at + strcspn(at, "\r\n") : skip_comment(at);
        if (*at == '=' && strncasecmp(word, COE_LIST, strlen(COE_LIST)) == 0) {
            return (List){at + 1, ';'};
        }
        if ((*at == '{' || *at == '[') && strchr("=({[,", before) &&
            is_number_at(skip_blanks(at + 1))) {
            return (List){at + 1, *at == '{' ? '}' : ']'};
        }
        if (!*at) {
            break;
        }
        const bool is_blank = strchr(" \t\r\n", *at) != NULL;
        word = !is_blank && (starts_line || before == ';') ? at : word;
        starts_line = *at == '\n' || *at == '\r' || (starts_line && is_blank);
        before = (char)(is_blank ? before : *at);
    }
    return (List){0};
}

// Where the list closes, or the text's NUL.
static const char* find_end(List list)
{
    const char* at = skip_blanks(list.values);
    while (*at && *at != list.closing) {
        at = skip_blanks(at + 1);
    }
    return at;
}

// A title may hold a list too, as "band = [20, 200]", but then taps follow.
static bool is_array(const BfContent* content)
{
    const List list = content->text.begin ? find_list(content->text.begin) : (List){0};
    if (!list.values) {
        return false;
    }
    const char* end = find_end(list);
    BfLines lines = {.rest = {end, content->text.end}};
    const bool is_on_one_line = list.values + strcspn(list.values, "\r\n") >= end;
    for (BfSpan line; is_on_one_line && bf_lines_next(&lines, &line);) {
        if (bf_span_begins_number(line)) {
            return false;
        }
    }
    return true;
}

// Takes the rate from the comments above, and the size from "h[8] =".
static BfStatus read_head(BfLoader* loader, BfSpan head, BfPreamble* preamble)
{
    BfLines lines = {.rest = head};
    for (BfSpan line; bf_lines_next(&lines, &line);) {
        bf_preamble_hear(preamble, line);
        const char* radix = bf_span_begins(line, "radix") ? bf_span_after(line, "=") : NULL;
        if (radix && strtol(radix, NULL, 10) != 10) {
            return BF_FAIL(loader->error, BF_BAD_FILE,
                           "line %u: the taps must be written with radix 10", lines.number);
        }
        bf_span_split(&line, '[');
        double size = 0;
        if (bf_span_has(line, '=') && bf_span_number(bf_span_split(&line, ']'), &size)) {
            preamble->promised_frames = size;
        }
    }
    preamble->heading = (BfSpan){0};
    preamble->taps.number = lines.number - 1;
    return BF_OK;
}

// Copies the values with blanks for their comments and suffixes, and a line for each of MATLAB's
// rows.
static void copy_values(BfSpan values, char* out)
{
    for (const char* at = values.begin; at < values.end;) {
        for (const char* end = skip_comment(at); at < end; ++at) {
            *out++ = (char)(*at == '\n' || *at == '\r' ? *at : ' ');
        }
        if (at < values.end && skip_comment(at) == at) {
            const bool is_suffix = strchr("fFlL", *at) && (bf_is_digit(at[-1]) || at[-1] == '.');
            const bool ends_row = *at == ';' && !strchr("\r\n", at[1 + strspn(at + 1, " \t")]);
            *out++ = (char)(ends_row ? '\n' : is_suffix || *at == ';' ? ' ' : *at);
            ++at;
        }
    }
}

static BfStatus read_array(BfLoader* loader, const BfContent* content, BfSound* sound)
{
    const List list = find_list(content->text.begin);
    const BfSpan values = {list.values, find_end(list)};
    if (!*values.end) {
        return BF_FAIL(loader->error, BF_BAD_FILE,
                       "the list of taps lacks its closing '%c', so the file may be cut short",
                       list.closing);
    }
    if (find_list(values.end + 1).values) {
        return BF_FAIL(
            loader->error, BF_BAD_FILE,
            "the file holds more than one list, which could be channels, frames or the two halves "
            "of a recursive filter; save each filter's taps in a file of its own");
    }
    BfPreamble preamble = {.kind = BF_TEXT_ARRAY};
    const BfStatus status =
        read_head(loader, (BfSpan){content->text.begin, values.begin}, &preamble);
    char* copy = status != BF_OK ? NULL : bf_loader_take(loader, bf_span_length(values) + 2, 1);
    if (!copy) {
        return status != BF_OK ? status : loader->refusal;
    }
    copy_values(values, copy);
    copy[bf_span_length(values)] = '\n';
    preamble.taps.rest = bf_span_of(copy);
    // In MATLAB's brackets the lines are rows, unless a comma carries one over.
    BfSpan first;
    bf_lines_next(&(BfLines){.rest = bf_span_trim(preamble.taps.rest)}, &first);
    preamble.is_list = list.closing != ']' || first.end[-1] == ',';
    return bf_table_read(loader, &preamble, sound);
}

const BfFormat bf_format_array = {is_array, .read = read_array};
