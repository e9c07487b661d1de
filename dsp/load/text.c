#include "dsp/load/text.h"

#include "dsp/base/number.h"

#include <string.h>
#include <strings.h>

enum {
    END_OF_FILE_MARK = 0x1A, // as DOS wrote it
    LONGEST_NUMBER = 400,    // characters
    LONGEST_QUOTE = 60,
};

typedef struct {
    size_t width; // bytes in a unit
    bool is_big_endian;
    size_t mark; // bytes in the byte order mark
} Encoding;

static uint32_t unit_at(const uint8_t* bytes, Encoding encoding)
{
    uint32_t unit = 0;
    for (size_t b = 0; b < encoding.width; ++b) {
        unit = unit << 8 | bytes[encoding.is_big_endian ? b : encoding.width - 1 - b];
    }
    return unit;
}

static Encoding encoding_of(const uint8_t* bytes, size_t size)
{
    static const Encoding marked[] = {{4, false, 4}, {4, true, 4}, {2, false, 2}, {2, true, 2}};
    for (size_t e = 0; e < sizeof marked / sizeof *marked; ++e) {
        if (size >= marked[e].mark && unit_at(bytes, marked[e]) == 0xFEFF) {
            return marked[e];
        }
    }
    if (size >= 4 && !bytes[0] == !bytes[2] && !bytes[1] == !bytes[3] && !bytes[0] != !bytes[1]) {
        return (Encoding){2, !bytes[0], 0};
    }
    return (Encoding){1, false, size >= 3 && memcmp(bytes, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0};
}

// The size without the padding that some programs leave at the end.
static size_t unpadded(const uint8_t* bytes, size_t size, Encoding encoding)
{
    size -= size % encoding.width;
    for (; size > encoding.mark; size -= encoding.width) {
        const uint32_t last = unit_at(bytes + size - encoding.width, encoding);
        if (last != 0 && last != END_OF_FILE_MARK) {
            break;
        }
    }
    return size;
}

bool bf_looks_like_text(const uint8_t* head, size_t size, bool strictly)
{
    const Encoding encoding = encoding_of(head, size);
    size = strictly ? size - size % encoding.width : unpadded(head, size, encoding);
    size_t ascii = 0;
    size_t others = 0;
    bool has_break = false;
    for (size_t at = encoding.mark; at < size; at += encoding.width) {
        const uint32_t unit = unit_at(head + at, encoding);
        if (unit < '\t' || (unit > '\r' && unit < ' ')) {
            return false;
        }
        has_break |= unit == '\n' || unit == '\r';
        ascii += unit < 0x7F;
        others += unit >= 0x7F;
    }
    if (encoding.width > 1 && !encoding.mark) { // small 16-bit samples look much the same
        return !strictly && has_break && ascii > others;
    }
    if (strictly) {
        return has_break && (encoding.mark ? ascii > others : !others);
    }
    return encoding.mark || has_break || ascii > others;
}

static char* put_utf8(char* out, uint32_t code)
{
    static const uint8_t leads[] = {0, 0xC0, 0xE0, 0xF0};
    code = code <= 0x10FFFF ? code : 0xFFFD;
    unsigned following = (unsigned)(code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    *out++ = (char)(leads[following] | code >> 6 * following);
    while (following--) {
        *out++ = (char)(0x80 | (code >> 6 * following & 0x3F));
    }
    return out;
}

// `out` has room for 3 bytes for every 2.
static char* to_utf8(const uint8_t* bytes, size_t size, Encoding encoding, char* out)
{
    for (size_t at = encoding.mark; at < size; at += encoding.width) {
        uint32_t code = unit_at(bytes + at, encoding);
        const size_t next = at + encoding.width;
        const uint32_t low = next < size ? unit_at(bytes + next, encoding) : 0;
        if (code >> 10 == 0xD800 >> 10 && low >> 10 == 0xDC00 >> 10) {
            code = 0x10000 + ((code & 0x3FF) << 10 | (low & 0x3FF));
            at = next;
        }
        out = put_utf8(out, code);
    }
    return out;
}

static BfStatus refuse_nul(BfLoader* loader, BfSpan text)
{
    const char* nul = memchr(text.begin, '\0', bf_span_length(text));
    if (!nul) {
        return BF_OK;
    }
    BfLines lines = {.rest = {text.begin, nul + 1}};
    for (BfSpan line; bf_lines_next(&lines, &line);) {
    }
    return BF_FAIL(loader->error, BF_BAD_FILE, "line %u: the text turns into binary data",
                   lines.number);
}

BfStatus bf_text_read(BfLoader* loader, const BfFile* file, uint64_t size, BfSpan* text)
{
    uint8_t* bytes = bf_loader_take(loader, size + 1, 1);
    if (!bytes) {
        return loader->refusal;
    }
    const BfStatus status = bf_file_read(file, 0, bytes, size, loader->error);
    if (status != BF_OK) {
        return status;
    }
    const Encoding encoding = encoding_of(bytes, size);
    size = unpadded(bytes, size, encoding);
    bytes[size] = '\0';
    *text = (BfSpan){(char*)bytes + encoding.mark, (char*)bytes + size};
    if (encoding.width > 1) {
        char* utf8 = bf_loader_take(loader, size / 2 + 1, 3);
        if (!utf8) {
            return loader->refusal;
        }
        *text = (BfSpan){utf8, to_utf8(bytes, size, encoding, utf8)};
    }
    return refuse_nul(loader, *text);
}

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

bool bf_is_digit(char character)
{
    return character >= '0' && character <= '9';
}
