#include "dsp/load/brutefir/syntax.h"

#include <ctype.h>
#include <limits.h>
#include <math.h>
#include <string.h>

// --- Tokens.

static bool breaks_line(const char* at, const char* end)
{
    return *at == '\n' || (*at == '\r' && (at + 1 == end || at[1] != '\n'));
}

static void skip_blanks(BfBruteToken* token)
{
    BfSpan* rest = &token->rest;
    for (bool is_comment = false; rest->begin < rest->end;) {
        const size_t blank = bf_span_blank(*rest);
        is_comment |= *rest->begin == '#';
        if (!blank && !is_comment) {
            return;
        }
        if (breaks_line(rest->begin, rest->end)) {
            ++token->line;
            is_comment = false;
        }
        rest->begin += blank ? blank : 1;
    }
}

static BfBruteToken scan_string(BfBruteToken token)
{
    const char* const end = token.rest.end;
    const char* at = token.rest.begin + 1;
    for (; at < end && *at != '"'; ++at) {
        at += *at == '\\' && at + 1 < end;
    }
    token.kind = at < end ? BF_BRUTE_STRING : BF_BRUTE_STRAY;
    token.text = (BfSpan){token.rest.begin + 1, at};
    if (at == end) {
        token.text = (BfSpan){token.rest.begin, token.rest.begin + 1};
    }
    token.rest.begin = at + (at < end);
    return token;
}

static bool is_in_word(char character)
{
    return isalnum((uint8_t)character) || character == '_' || character == '.' ||
           character == '+' || character == '-' || (uint8_t)character >= 0x80;
}

BfBruteToken bf_brute_after(BfBruteToken token)
{
    for (const char* at = token.text.begin; at < token.text.end; ++at) {
        token.line += breaks_line(at, token.text.end);
    }
    skip_blanks(&token);
    const char* const begin = token.rest.begin;
    const char* const end = token.rest.end;
    if (begin < end && *begin == '"') {
        return scan_string(token);
    }
    const char* at = begin;
    while (at < end && is_in_word(*at) && !bf_span_blank((BfSpan){at, end})) {
        ++at;
    }
    if (begin == end) {
        token.kind = BF_BRUTE_END;
    } else if (at == begin) {
        token.kind = (char)(strchr("{},/;", *at) ? *at : BF_BRUTE_STRAY);
        ++at;
    } else if (at < end && *at == ':') {
        token.kind = BF_BRUTE_KEY;
    } else {
        token.kind = bf_span_begins_number(token.rest) ? BF_BRUTE_NUMBER : BF_BRUTE_WORD;
    }
    token.text = (BfSpan){begin, at};
    token.rest.begin = at + (token.kind == BF_BRUTE_KEY);
    return token;
}

BfBruteToken bf_brute_first(BfSpan text)
{
    return bf_brute_after((BfBruteToken){.line = 1, .rest = text});
}

// --- The reader.

BfStatus bf_brute_fail(BfBruteReader* reader, BfStatus status, const char* format, ...)
{
    if (reader->status == BF_OK) {
        BfError* error = reader->loader->error;
        va_list arguments;
        va_start(arguments, format);
        bf_error_set_list(error, format, arguments);
        va_end(arguments);
        reader->status = BF_FAIL(error, status, "line %u: %s", reader->line, error->message);
        reader->next = (BfBruteToken){0};
    }
    return reader->status;
}

BfStatus bf_brute_adopt(BfBruteReader* reader, BfStatus status)
{
    return status == BF_OK ? reader->status
                           : bf_brute_fail(reader, status, "%s", reader->loader->error->message);
}

void* bf_brute_allocate(BfBruteReader* reader, uint64_t count, size_t size)
{
    void* items = reader->status == BF_OK ? bf_loader_take(reader->loader, count, size) : NULL;
    bf_brute_adopt(reader, items ? BF_OK : reader->loader->refusal);
    return items;
}

bool bf_brute_seek(BfBruteReader* reader, BfBruteToken place)
{
    if (reader->status != BF_OK || !place.line) {
        return false;
    }
    reader->next = place;
    reader->line = place.line;
    return true;
}

bool bf_brute_accept(BfBruteReader* reader, char kind)
{
    if (reader->status != BF_OK || reader->next.kind != kind) {
        return false;
    }
    reader->line = reader->next.line;
    reader->next = bf_brute_after(reader->next);
    return true;
}

// A missing semicolon belongs to the line before it.
static void refuse_next(BfBruteReader* reader, const char* wanted)
{
    const BfBruteToken next = reader->next;
    if (next.kind == BF_BRUTE_END) {
        bf_brute_refuse(reader, "the config ends where %s should follow", wanted);
        return;
    }
    reader->line = strcmp(wanted, "';'") == 0 ? reader->line : next.line;
    BfSpan text = next.text;
    const BfSpan shown = bf_span_trim(bf_span_split(&text, '\n'));
    const char* quote = next.kind == BF_BRUTE_STRING ? "\"" : "'";
    bf_brute_refuse(reader, "expected %s, not %s%.*s%s", wanted, quote, bf_span_shown(shown),
                    shown.begin, quote);
}

bool bf_brute_expect(BfBruteReader* reader, char kind)
{
    if (bf_brute_accept(reader, kind)) {
        return true;
    }
    const char mark[] = {'\'', kind, '\'', '\0'};
    refuse_next(reader, kind == BF_BRUTE_KEY      ? "a key and a colon"
                        : kind == BF_BRUTE_NUMBER ? "a number"
                        : kind == BF_BRUTE_STRING ? "a name in double quotes"
                                                  : mark);
    return false;
}

double bf_brute_number(BfBruteReader* reader)
{
    double number = 0;
    if (reader->next.kind != BF_BRUTE_NUMBER || !bf_span_number(reader->next.text, &number)) {
        refuse_next(reader, "a number");
    }
    return bf_brute_accept(reader, BF_BRUTE_NUMBER) ? number : 0;
}

int32_t bf_brute_whole(BfBruteReader* reader, const char* what, int32_t least, int32_t most)
{
    const double number = bf_brute_number(reader);
    if (number != rint(number)) {
        bf_brute_refuse(reader, "%s must be a whole number, not %.10g", what, number);
    } else if (number < least || number > most) {
        bf_brute_refuse(reader, "%s must be from %d to %d, not %.10g", what, least, most, number);
    }
    return reader->status == BF_OK ? (int32_t)number : 0;
}

static bool is_boolean(BfBruteToken token)
{
    return token.kind == BF_BRUTE_WORD && bf_span_is_among(token.text, "true false");
}

bool bf_brute_boolean(BfBruteReader* reader)
{
    const BfBruteToken token = reader->next;
    if (!is_boolean(token)) {
        refuse_next(reader, "true or false");
    }
    return bf_brute_accept(reader, BF_BRUTE_WORD) && bf_span_is(token.text, "true");
}

const char* bf_brute_string(BfBruteReader* reader)
{
    const BfSpan text = reader->next.text;
    if (bf_brute_expect(reader, BF_BRUTE_STRING) && bf_span_length(text) >= PATH_MAX) {
        bf_brute_fail(reader, BF_OVER_LIMIT, "a name is over the limit of %d bytes", PATH_MAX - 1);
    }
    char* string = bf_brute_allocate(reader, bf_span_length(text) + 1, 1);
    char* out = string;
    for (const char* at = text.begin; string && at < text.end; ++at) {
        const bool is_escaped = *at == '\\';
        at += is_escaped;
        *out++ = (char)(is_escaped && *at == 'n' ? '\n' : is_escaped && *at == 't' ? '\t' : *at);
    }
    return string ? string : "";
}

bool bf_brute_has_more(BfBruteReader* reader)
{
    if (bf_brute_accept(reader, ',')) {
        return true;
    }
    bf_brute_expect(reader, ';');
    return false;
}

double bf_brute_number_at(BfBruteReader* reader, BfBruteToken place, double otherwise)
{
    if (!bf_brute_seek(reader, place)) {
        return otherwise;
    }
    const double number = bf_brute_number(reader);
    return bf_brute_expect(reader, ';') ? number : otherwise;
}

int32_t bf_brute_whole_at(BfBruteReader* reader, BfBruteToken place, const char* what,
                          int32_t least, int32_t most, int32_t otherwise)
{
    if (!bf_brute_seek(reader, place)) {
        return otherwise;
    }
    const int32_t number = bf_brute_whole(reader, what, least, most);
    return bf_brute_expect(reader, ';') ? number : otherwise;
}

// --- Fields.

// A value that lacks its semicolon must not swallow the field or the block after it.
static void skip_value(BfBruteReader* reader)
{
    for (size_t depth = 0; reader->status == BF_OK;) {
        const char kind = reader->next.kind;
        const bool is_past = kind == BF_BRUTE_KEY || kind == '}' || kind == ';' ||
                             (kind == BF_BRUTE_WORD && !is_boolean(reader->next));
        if (!depth && is_past && bf_brute_expect(reader, ';')) {
            return;
        }
        if (kind == BF_BRUTE_END || kind == BF_BRUTE_STRAY) {
            refuse_next(reader, depth ? "'}'" : "a value");
        }
        depth = depth + (kind == '{') - (kind == '}');
        bf_brute_accept(reader, kind);
    }
}

void bf_brute_field(BfBruteReader* reader, const char* owner, const char* const* keys,
                    BfBruteToken* places)
{
    const BfSpan key = reader->next.text;
    if (reader->next.kind == BF_BRUTE_STRING || reader->next.kind == BF_BRUTE_NUMBER) {
        reader->line = reader->next.line;
        bf_brute_refuse(reader, "a value has no key; in a list, the ';' before it must be a comma");
    }
    if (!bf_brute_expect(reader, BF_BRUTE_KEY)) {
        return;
    }
    size_t k = 0;
    while (keys[k] && !bf_span_is_among(key, keys[k])) {
        ++k;
    }
    if (!keys[k]) {
        bf_brute_refuse(reader, "'%.*s' is not a key of %s", bf_span_shown(key), key.begin, owner);
    } else if (keys[k + 1] && places[k].line) {
        bf_brute_refuse(reader, "'%.*s' is already set on line %u", bf_span_shown(key), key.begin,
                        places[k].line);
    } else if (keys[k + 1]) {
        places[k] = reader->next;
    }
    skip_value(reader);
}

void bf_brute_fields(BfBruteReader* reader, const char* owner, const char* const* keys,
                     BfBruteToken* places)
{
    bf_brute_expect(reader, '{');
    while (reader->status == BF_OK && !bf_brute_accept(reader, '}')) {
        bf_brute_field(reader, owner, keys, places);
    }
}
