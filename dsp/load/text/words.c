#include "dsp/load/text/words.h"

#include "dsp/base/number.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

bool bf_words_at_end(const BfWords* words)
{
    return words->status != BF_OK || words->rest.begin == words->rest.end ||
           *words->rest.begin == '#';
}

BfSpan bf_words_next(BfWords* words)
{
    BfSpan word = {words->rest.begin, words->rest.begin};
    while (words->status == BF_OK && word.end < words->rest.end && *word.end != '#' &&
           !bf_span_blank((BfSpan){word.end, words->rest.end})) {
        ++word.end;
    }
    words->rest = bf_span_trim((BfSpan){word.end, words->rest.end});
    return word;
}

void bf_words_refuse(BfWords* words, const char* format, ...)
{
    if (words->status != BF_OK) {
        return;
    }
    va_list values;
    va_start(values, format);
    bf_error_set_list(words->error, format, values);
    va_end(values);
    words->status = BF_BAD_FILE;
}

static bool expect(BfWords* words, const char* what)
{
    if (bf_words_at_end(words)) {
        bf_words_refuse(words, "%s is missing", what);
    }
    return words->status == BF_OK;
}

uint32_t bf_words_count(BfWords* words, const char* what, uint32_t least, uint32_t most)
{
    if (!expect(words, what)) {
        return 0;
    }
    const BfSpan word = bf_words_next(words);
    char digits[32] = "";
    if (bf_span_length(word) < sizeof digits) {
        memcpy(digits, word.begin, bf_span_length(word));
    }
    uint64_t count = 0;
    if (bf_parse_count(digits + (*digits == '+'), most, &count) && count >= least) {
        return (uint32_t)count;
    }
    bf_words_refuse(words, "%s must be a whole number from %u to %u, not '%.*s'", what, least, most,
                    bf_span_shown(word), word.begin);
    return 0;
}

double bf_words_number(BfWords* words, const char* what)
{
    double value = 0;
    if (expect(words, what)) {
        const BfSpan word = bf_words_next(words);
        if (!bf_span_number(word, &value)) {
            bf_words_refuse(words, "%s must be a number, not '%.*s'", what, bf_span_shown(word),
                            word.begin);
        }
    }
    return value;
}

// A # inside a word belongs to the name, as in "C#3.wav".
static const char* end_of_bare_name(BfSpan rest, bool is_last)
{
    const char* end = rest.begin;
    for (const char* at = rest.begin; at < rest.end;) {
        const size_t blank = bf_span_blank((BfSpan){at, rest.end});
        if ((blank && !is_last) || (*at == '#' && at > end)) {
            break;
        }
        at += blank ? blank : *at == '\\' && at + 1 < rest.end ? 2 : 1;
        end = blank ? end : at;
    }
    return end;
}

// Null if the quote that `rest` begins with is never closed.
static const char* closing_quote(BfSpan rest)
{
    for (const char* at = rest.begin + 1; at < rest.end; ++at) {
        if (*at == *rest.begin) {
            return at;
        }
        at += *at == '\\' && *rest.begin == '"' && at + 1 < rest.end;
    }
    return NULL;
}

void bf_words_name(BfWords* words, const char* what, bool is_last, BfName* name)
{
    name->text[0] = name->written[0] = '\0';
    name->is_quoted = false;
    if (!expect(words, what)) {
        return;
    }
    const BfSpan rest = words->rest;
    const bool is_quoted = *rest.begin == '"' || *rest.begin == '\'';
    const BfSpan span = {rest.begin + is_quoted,
                         is_quoted ? closing_quote(rest) : end_of_bare_name(rest, is_last)};
    if (!span.end || span.begin == span.end || bf_span_length(span) >= sizeof name->text) {
        bf_words_refuse(words, "%s %s", what,
                        !span.end                ? "lacks its closing quote"
                        : span.begin == span.end ? "is empty"
                                                 : "is too long");
        return;
    }
    snprintf(name->written, sizeof name->written, "%.*s", (int)bf_span_length(span), span.begin);
    name->is_quoted = is_quoted;
    char* out = name->text;
    for (const char* at = span.begin; at < span.end; ++at) {
        at += *at == '\\' && *rest.begin != '\'' && at + 1 < span.end;
        *out++ = *at;
    }
    *out = '\0';
    words->rest = bf_span_trim((BfSpan){span.end + is_quoted, rest.end});
}
