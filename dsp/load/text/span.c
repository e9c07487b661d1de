#include "dsp/load/text/span.h"

#include "dsp/base/number.h"

#include <string.h>
#include <strings.h>

enum {
    LONGEST_NUMBER = 400, // characters
    LONGEST_QUOTE = 60,
};

bool bf_lines_next(BfLines* lines, BfSpan* line)
{
    const char* at = lines->rest.begin;
    const char* const end = lines->rest.end;
    if (at == end) {
        return false;
    }
    while (at < end && *at != '\n' && *at != '\r') {
        ++at;
    }
    *line = bf_span_trim((BfSpan){lines->rest.begin, at});
    at += at < end && *at == '\r';
    at += at < end && *at == '\n';
    lines->rest.begin = at;
    ++lines->number;
    return true;
}

size_t bf_span_length(BfSpan span)
{
    return (size_t)(span.end - span.begin);
}

BfSpan bf_span_of(const char* text)
{
    return (BfSpan){text, text + strlen(text)};
}

BfSpan bf_span_split(BfSpan* rest, char mark)
{
    const char* found = memchr(rest->begin, mark, bf_span_length(*rest));
    const BfSpan before = {rest->begin, found ? found : rest->end};
    rest->begin = found ? found + 1 : rest->end;
    return before;
}

bool bf_span_has(BfSpan span, char character)
{
    return memchr(span.begin, character, bf_span_length(span)) != NULL;
}

size_t bf_span_blank(BfSpan span)
{
    if (span.begin == span.end) {
        return 0;
    }
    const uint8_t first = (uint8_t)*span.begin;
    if (first < 0x80) {
        return first == ' ' || (first >= '\t' && first <= '\r');
    }
    return bf_span_begins(span, "\xC2\xA0") ? 2 : bf_span_begins(span, "\xEF\xBB\xBF") ? 3 : 0;
}

BfSpan bf_span_trim(BfSpan span)
{
    for (size_t blank = 0; (blank = bf_span_blank(span)) != 0;) {
        span.begin += blank;
    }
    for (size_t size = 1; size <= 3 && size <= bf_span_length(span); ++size) {
        if (bf_span_blank((BfSpan){span.end - size, span.end}) == size) {
            span.end -= size;
            size = 0;
        }
    }
    return span;
}

bool bf_span_begins(BfSpan span, const char* prefix)
{
    const size_t length = strlen(prefix);
    return bf_span_length(span) >= length && strncasecmp(span.begin, prefix, length) == 0;
}

bool bf_span_is(BfSpan span, const char* word)
{
    return bf_span_length(span) == strlen(word) && bf_span_begins(span, word);
}

bool bf_span_is_among(BfSpan span, const char* words)
{
    for (BfSpan rest = bf_span_of(words); rest.begin < rest.end;) {
        const BfSpan word = bf_span_split(&rest, ' ');
        const size_t length = bf_span_length(word);
        if (bf_span_length(span) == length && strncasecmp(span.begin, word.begin, length) == 0) {
            return true;
        }
    }
    return false;
}

BfSpan bf_span_skip(BfSpan span, size_t bytes)
{
    return bf_span_trim((BfSpan){span.begin + bytes, span.end});
}

const char* bf_span_after(BfSpan span, const char* word)
{
    for (; span.begin < span.end; ++span.begin) {
        if (bf_span_begins(span, word)) {
            return span.begin + strlen(word);
        }
    }
    return NULL;
}

int bf_span_shown(BfSpan span)
{
    size_t length = bf_span_length(span);
    if (length > LONGEST_QUOTE) {
        for (length = LONGEST_QUOTE; length && (span.begin[length] & 0xC0) == 0x80;) {
            --length; // not through the middle of a character
        }
    }
    return (int)length;
}

bool bf_span_number(BfSpan span, double* value)
{
    static const char minus[] = "\xE2\x88\x92";
    char plain[LONGEST_NUMBER + 1];
    size_t length = 0;
    for (; span.begin < span.end && length < LONGEST_NUMBER; ++span.begin, ++length) {
        plain[length] = *span.begin;
        if (*span.begin == ',') {
            plain[length] = '.';
        } else if (*span.begin == *minus && bf_span_begins(span, minus)) {
            plain[length] = '-';
            span.begin += strlen(minus) - 1;
        }
    }
    plain[length] = '\0';
    return span.begin == span.end && bf_parse_number(plain, value);
}

bool bf_span_begins_number(BfSpan span)
{
    span.begin += span.begin < span.end && (*span.begin == '-' || *span.begin == '+');
    span.begin += span.begin < span.end && *span.begin == '.';
    return span.begin < span.end && bf_is_digit(*span.begin);
}

bool bf_is_digit(char character)
{
    return character >= '0' && character <= '9';
}
