// REW's filters as a table, which it exports as "formatted text" and copies to the clipboard.
#include "dsp/load/apo/translation.h"
#include "dsp/load/text/words.h"

#include <string.h>

static bool is_heading(BfSpan line)
{
    BfWords words = {.rest = line};
    return bf_span_is(bf_words_next(&words), "Number") &&
           bf_span_is(bf_words_next(&words), "Enabled");
}

static bool is_rew_table(const BfContent* content)
{
    BfLines lines = {.rest = content->text};
    for (BfSpan line; bf_lines_next(&lines, &line) && !bf_span_begins_number(line);) {
        if (is_heading(line)) {
            return true;
        }
    }
    return false;
}

// A row has only the values that its type has, in this order. With blanks in place of its tabs,
// an empty cell leaves no trace.
static const struct {
    const char* types;
    const char* written; // null for the same name
    const char* values[3];
} forms[] = {
    {"PK Modal", NULL, {"Fc", "Gain", "Q"}},
    {"LS HS", NULL, {"Fc", "Gain"}},
    {"LS_Q", "LSC", {"Fc", "Gain", "Q"}},
    {"HS_Q", "HSC", {"Fc", "Gain", "Q"}},
    {"LS_6dB", "LS 6dB", {"Fc", "Gain"}},
    {"HS_6dB", "HS 6dB", {"Fc", "Gain"}},
    {"LS_12dB", "LS 12dB", {"Fc", "Gain"}},
    {"HS_12dB", "HS 12dB", {"Fc", "Gain"}},
    {"LP HP LP1 HP1", NULL, {"Fc"}},
    {"LP_Q", "LPQ", {"Fc", "Q"}},
    {"HP_Q", "HPQ", {"Fc", "Q"}},
};

static BfStatus translate_row(BfWords row, FILE* commands)
{
    bf_words_next(&row);
    const BfSpan enabled = bf_words_next(&row);
    bf_words_next(&row);
    const BfSpan type = bf_words_next(&row);
    if (bf_span_is(enabled, "False") || bf_span_is(type, "None")) {
        return BF_OK;
    }
    size_t f = 0;
    while (f < sizeof forms / sizeof *forms && !bf_span_is_among(type, forms[f].types)) {
        ++f;
    }
    if (!bf_span_is(enabled, "True") || f == sizeof forms / sizeof *forms) {
        return BF_FAIL(row.error, BF_BAD_FILE,
                       "'%.*s' cannot be read from REW's table; in REW, choose Export filters "
                       "impulse response as WAV",
                       bf_span_shown(type), type.begin);
    }
    fprintf(commands, "Filter: ON %.*s",
            BF_WHOLE(forms[f].written ? bf_span_of(forms[f].written) : type));
    for (size_t v = 0; v < 3 && forms[f].values[v]; ++v) {
        // With an exponent, no number looks like one with a mark for thousands.
        fprintf(commands, " %s %.15e", forms[f].values[v],
                bf_words_number(&row, forms[f].values[v]));
    }
    fputc('\n', commands);
    return row.status;
}

static BfStatus translate(BfLoader* loader, BfSpan text, FILE* commands)
{
    uint32_t first = 0; // the line of the first table's first row
    BfLines lines = {.rest = text};
    for (BfSpan line; bf_lines_next(&lines, &line);) {
        if (first && bf_span_begins(line, "Notes:")) {
            return BF_FAIL(loader->error, BF_BAD_FILE,
                           "line %u: a second set of REW's filters begins; keep one in a file",
                           lines.number);
        }
        if (!bf_span_begins_number(line)) {
            continue;
        }
        first = first ? first : lines.number;
        const BfStatus status = translate_row((BfWords){line, .error = loader->error}, commands);
        if (status != BF_OK) {
            return BF_FAIL(loader->error, status, "line %u: %s", lines.number,
                           loader->error->message);
        }
    }
    return BF_OK;
}

static BfStatus build(BfLoader* loader, const BfContent* content, BfResponse** response)
{
    return bf_apo_translate(loader, content, "REW filter table", translate, response);
}

const BfFormat bf_format_rew_table = {is_rew_table, .build = build};
