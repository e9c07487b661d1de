#include "dsp/load/formats/fields.h"

#include <string.h>

static bool is_separator(char character)
{
    return character == ',' || character == ';';
}

bool bf_field_is_value(BfSpan field)
{
    double value = 0;
    const bool has_sign = field.begin < field.end && (*field.begin == '-' || *field.begin == '+');
    return bf_span_number(field, &value) ||
           bf_span_is_among((BfSpan){field.begin + has_sign, field.end},
                            "nan inf infinity nan(ind)");
}

// A semicolon separates when a value or nothing lies between it and the next one.
static bool semicolon_separates(BfSpan after)
{
    const char* next = memchr(after.begin, ';', bf_span_length(after));
    BfFields fields = {bf_span_trim((BfSpan){after.begin, next ? next : after.end}), true};
    BfSpan field;
    return !bf_fields_next(&fields, &field) ||
           (bf_field_is_value(field) && !bf_fields_next(&fields, &field));
}

// The star in "1.5*10^-3" begins no comment.
static bool begins_comment(BfSpan line, const char* at)
{
    return *at == '#' || (*at == '*' && (at == line.begin || !bf_is_digit(at[-1]))) ||
           (*at == '/' && at + 1 < line.end && at[1] == '/');
}

BfSpan bf_fields_of_line(BfSpan line)
{
    const char* end = line.begin;
    while (end < line.end && !begins_comment(line, end)) {
        ++end;
    }
    // "#N/A" in a cell and the "#INF" of "1.#INF" are not comments: the value is to be refused.
    const BfSpan comment = {end, line.end};
    if (bf_span_begins(comment, "#N/A") || bf_span_begins(comment, "#DIV/0!") ||
        bf_span_begins(comment, "#NUM!") || bf_span_begins(comment, "#VALUE!") ||
        bf_span_begins(comment, "#REF!") || (end > line.begin && end[-1] == '.')) {
        end = line.end;
    }
    bool has_columns = false;
    for (const char* at = line.begin; at < end; ++at) {
        if (*at != ';') {
            continue;
        }
        // Once semicolons separate, a comment needs a blank before its own.
        const bool may_be_comment = !has_columns || at[-1] == ' ' || at[-1] == '\t';
        if (at == line.begin || (may_be_comment && !semicolon_separates((BfSpan){at + 1, end}))) {
            end = at;
        }
        has_columns = true;
    }
    line = bf_span_trim((BfSpan){line.begin, end});
    while (line.begin < line.end && is_separator(line.end[-1])) {
        line = bf_span_trim((BfSpan){line.begin, line.end - 1});
    }
    return line;
}

static const char* end_of_field(const BfFields* fields)
{
    const BfSpan rest = fields->rest;
    const char* at = rest.begin;
    for (; at < rest.end && *at != ';' && !bf_span_blank((BfSpan){at, rest.end}); ++at) {
        if (*at == ',' && !(fields->decimal_commas && at > rest.begin && bf_is_digit(at[-1]) &&
                            at + 1 < rest.end && bf_is_digit(at[1]))) {
            break;
        }
    }
    return at;
}

bool bf_fields_next(BfFields* fields, BfSpan* field)
{
    BfSpan* rest = &fields->rest;
    if (rest->begin == rest->end) {
        return false;
    }
    const char* quote =
        *rest->begin == '"' ? memchr(rest->begin + 1, '"', bf_span_length(*rest) - 1) : NULL;
    *field = quote ? bf_span_trim((BfSpan){rest->begin + 1, quote})
                   : (BfSpan){rest->begin, end_of_field(fields)};
    *rest = bf_span_trim((BfSpan){quote ? quote + 1 : field->end, rest->end});
    if (rest->begin < rest->end && is_separator(*rest->begin)) {
        *rest = bf_span_skip(*rest, 1);
    }
    return true;
}

// What the file shows about its inner commas: those between two digits, outside quotes.
typedef struct {
    BfSpan example;
    uint32_t line; // of the example; 0 if there is no inner comma
    BfSpan quoted; // the first value in quotes that has a comma
    uint32_t quoted_line;
    bool points;           // decimal points are in use
    bool other_separators; // on a line with an inner comma
    bool spaced_commas;    // "0,5, 0,25"
    bool commas_separate;  // "1,2,3" or "1,-2"
    bool fraction;         // "0,05", "-0,5" or "1,5E-3": nobody writes two integers so
    bool likely_fraction;  // "0,5,0,25"
    bool lone_value;       // a line of one value and no comma
    bool not_thousands;    // an inner comma that is not like the one in "1,024"
} Clues;

// Returns the number of inner commas.
static size_t study_field(BfSpan field, Clues* clues)
{
    size_t commas = 0;
    bool likely_fraction = false;
    const char* part = field.begin; // just after the last comma
    for (const char* at = field.begin; at < field.end; ++at) {
        if (*at != ',') {
            continue;
        }
        const BfSpan after = {at + 1, field.end};
        const size_t digits = strspn(after.begin, "0123456789"); // a field ends before no digit
        const bool follows_zero = at[-1] == '0' && (at - 1 == part || !bf_is_digit(at[-2]));
        const char* next = after.begin + digits;
        clues->fraction |= (at[1] == '0' && digits > 1) || (follows_zero && *part == '-') ||
                           (next < field.end && (*next == 'e' || *next == 'E'));
        clues->not_thousands |= follows_zero || digits != 3 || next < field.end;
        likely_fraction |= commas++ % 2 == 0 && follows_zero && (digits > 1 || at[1] > '1');
        part = after.begin;
    }
    clues->likely_fraction |= likely_fraction && commas % 2;
    clues->commas_separate |= commas > 1;
    return commas;
}

static void study_line(BfSpan line, uint32_t number, Clues* clues)
{
    BfFields fields = {line, true};
    size_t count = 0;
    size_t commas = 0;
    bool other_separators = false;
    const char* start = line.begin;
    for (BfSpan field; bf_fields_next(&fields, &field); start = fields.rest.begin, ++count) {
        const bool is_quoted = *start == '"';
        commas += is_quoted ? 0 : study_field(field, clues);
        clues->points |= bf_span_has(field, '.');
        if (is_quoted && bf_span_has(field, ',') && !clues->quoted_line) {
            clues->quoted = field;
            clues->quoted_line = number;
        }
        if (commas && !clues->line) {
            clues->example = field;
            clues->line = number;
        }
        const BfSpan gap = {field.end, fields.rest.begin};
        if (gap.end < line.end) {
            const bool has_comma = memchr(gap.begin, ',', bf_span_length(gap)) != NULL;
            other_separators |= !has_comma;
            clues->commas_separate |= has_comma && bf_span_length(gap) == 1;
            clues->spaced_commas |= has_comma && bf_span_length(gap) > 1;
        }
    }
    clues->other_separators |= other_separators && commas;
    clues->lone_value |= count == 1 && !commas && (*line.begin == '"' || bf_field_is_value(line));
}

BfStatus bf_find_decimal_commas(BfLines lines, bool* decimal_commas, BfError* error)
{
    if (!memchr(lines.rest.begin, ',', bf_span_length(lines.rest))) {
        *decimal_commas = false;
        return BF_OK;
    }
    Clues clues = {0};
    for (BfSpan line; bf_lines_next(&lines, &line);) {
        study_line(bf_fields_of_line(line), lines.number, &clues);
    }
    if (clues.points && clues.quoted_line) {
        return BF_FAIL(
            error, BF_BAD_FILE,
            "line %u: '%.*s' is ambiguous among decimal points; write no mark for thousands",
            clues.quoted_line, bf_span_shown(clues.quoted), clues.quoted.begin);
    }
    bool is_clear = false;
    *decimal_commas = !clues.points && !clues.commas_separate;
    if (clues.points) {
        is_clear = !clues.other_separators && (!clues.lone_value || clues.commas_separate);
    } else if (clues.commas_separate) {
        is_clear = !clues.other_separators && !clues.fraction && !clues.likely_fraction;
    } else {
        is_clear = clues.not_thousands && (clues.other_separators || clues.spaced_commas ||
                                           clues.fraction || clues.lone_value);
    }
    if (is_clear || !clues.line) {
        return BF_OK;
    }
    return BF_FAIL(error, BF_BAD_FILE,
                   "line %u: '%.*s' is ambiguous, since a comma here could be a decimal comma or a "
                   "separator; write decimals with a point, and put semicolons or tabs between "
                   "columns",
                   clues.line, bf_span_shown(clues.example), clues.example.begin);
}
