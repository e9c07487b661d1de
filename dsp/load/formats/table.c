// Text filters: a column for each channel, one row of taps, or miniDSP's "b0 = 0.5,".
#include "dsp/load/formats/fields.h"
#include "dsp/load/formats/formats.h"
#include "dsp/load/formats/preamble.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

enum {
    // A first column that rises through this many rows, and to this value, is not a filter.
    RISING_ROWS = 16,
    RISING_VALUE = 15,
    LOUD_TAP = 100, // +40 dB
};

// The text is walked twice: to measure it, and then with `sound` to fill it.
typedef struct {
    BfError* error;
    BfTextKind kind;
    bool decimal_commas;
    BfLines lines;
    uint64_t rows;
    uint64_t columns;
    const BfSound* sound;
} Table;

static BfStatus take_tap(const Table* table, BfSpan field, uint64_t column)
{
    const uint32_t line = table->lines.number;
    double value = 0;
    if (field.begin == field.end) {
        return BF_FAIL(table->error, BF_BAD_FILE, "line %u: value %" PRIu64 " is missing", line,
                       column + 1);
    }
    if (!table->sound) {
        return BF_OK;
    }
    const bool is_row = table->sound->channels == 1 && table->columns > 1;
    const uint64_t channel = is_row ? 0 : column;
    const uint64_t frame = is_row ? column : table->rows;
    const bool is_number = bf_span_number(field, &value);
    if (is_number && (float)fmin(fabs(value), 2.0 * FLT_MAX) <= FLT_MAX) {
        table->sound->taps[channel][frame] = (float)value;
        return BF_OK;
    }
    return BF_FAIL(table->error, BF_BAD_FILE,
                   "line %u: '%.*s' is %s (channel %" PRIu64 ", frame %" PRIu64 ")", line,
                   bf_span_shown(field), field.begin,
                   is_number ? "too large for a tap" : "not a finite number", channel + 1, frame);
}

// Text where a value belongs says more about what is wrong than the count of values does.
static BfStatus refuse_row(const Table* table, BfSpan values, uint64_t count)
{
    BfFields fields = {values, table->decimal_commas};
    for (BfSpan field; bf_fields_next(&fields, &field);) {
        if (!bf_field_is_value(field)) {
            return BF_FAIL(
                table->error, BF_BAD_FILE,
                "line %u: '%.*s' is not a number; a title or a comment needs a # before it",
                table->lines.number, bf_span_shown(field), field.begin);
        }
    }
    if (!table->rows) {
        return BF_OK;
    }
    return BF_FAIL(table->error, BF_BAD_FILE,
                   "line %u: %" PRIu64 " value%s, where the lines before have %" PRIu64,
                   table->lines.number, count, bf_plural(count), table->columns);
}

static BfStatus take_row(Table* table, BfSpan values)
{
    BfFields fields = {values, table->decimal_commas};
    BfStatus status = BF_OK;
    uint64_t count = 0;
    for (BfSpan field; status == BF_OK && bf_fields_next(&fields, &field); ++count) {
        status = take_tap(table, field, count);
    }
    if (status == BF_OK && count != table->columns) {
        status = refuse_row(table, values, count);
    }
    table->columns = count;
    ++table->rows;
    return status;
}

static BfStatus take_minidsp_row(Table* table, BfSpan values)
{
    BfFields fields = {values, true};
    BfStatus status = BF_OK;
    for (table->columns = 1; status == BF_OK && fields.rest.begin < values.end; ++table->rows) {
        char name[24];
        const int length = snprintf(name, sizeof name, "b%" PRIu64, table->rows);
        const BfSpan rest = fields.rest;
        const BfSpan after = bf_span_begins(rest, name)
                                 ? bf_span_trim((BfSpan){rest.begin + length, rest.end})
                                 : (BfSpan){rest.end, rest.end};
        if (!bf_span_begins(after, "=")) {
            return BF_FAIL(table->error, BF_BAD_FILE,
                           "line %u: '%.*s' stands where '%s =' is due%s", table->lines.number,
                           bf_span_shown(rest), rest.begin, name,
                           bf_span_begins(rest, "a") ? "; biquads are not an FIR filter" : "");
        }
        fields.rest = bf_span_trim((BfSpan){after.begin + 1, after.end});
        BfSpan field = fields.rest;
        bf_fields_next(&fields, &field);
        status = take_tap(table, field, 0);
    }
    return status;
}

// ";0.5" is a comment, unless semicolons separate: then it is a row that lacks its first value.
static bool lacks_first_value(const Table* table, BfSpan line)
{
    if (table->columns < 2 || !bf_span_begins(line, ";")) {
        return false;
    }
    BfFields fields = {line, table->decimal_commas};
    uint64_t count = 0;
    BfSpan field = {0};
    while (bf_fields_next(&fields, &field) &&
           (field.begin == field.end || bf_field_is_value(field))) {
        ++count;
    }
    return count == table->columns && bf_field_is_value(field);
}

static BfStatus walk(Table* table, BfLines lines)
{
    BfStatus status = BF_OK;
    table->lines = lines;
    table->rows = 0;
    for (BfSpan line; status == BF_OK && bf_lines_next(&table->lines, &line);) {
        const BfSpan values = lacks_first_value(table, line) ? line : bf_fields_of_line(line);
        if (values.begin < values.end) {
            status = table->kind == BF_TEXT_MINIDSP ? take_minidsp_row(table, values)
                                                    : take_row(table, values);
        }
    }
    return status;
}

// Tables of index, time or frequency against value look just like two channels.
static BfStatus check_first_column(BfLoader* loader, const BfSound* sound)
{
    const float* taps = sound->taps[0];
    uint64_t rising = 1;
    while (rising < sound->frames && taps[rising] > taps[rising - 1]) {
        ++rising;
    }
    if (sound->channels < 2 || sound->frames < 4 || rising < sound->frames) {
        return BF_OK;
    }
    if (rising >= RISING_ROWS && taps[rising - 1] >= RISING_VALUE) {
        return BF_FAIL(loader->error, BF_BAD_FILE,
                       "the first column only rises, so it is an index, a time or a frequency; "
                       "every column must hold the taps of a channel");
    }
    bf_warn(loader, "%s: the first column only rises, like an index or a time, but is read as taps",
            sound->path);
    return BF_OK;
}

// Text has no full scale, so integer samples, or a rate on a line of its own, look like taps.
static void check_level(BfLoader* loader, const BfSound* sound)
{
    float peak = 0;
    for (uint32_t c = 0; c < sound->channels; ++c) {
        for (uint64_t f = 0; f < sound->frames; ++f) {
            peak = fmaxf(peak, fabsf(sound->taps[c][f]));
        }
    }
    if (peak >= LOUD_TAP) {
        bf_advise(loader, true, BF_REMEDY_LEVEL,
                  "%s: a tap of %g is a gain of %+.0f dB, since full scale is 1", sound->path, peak,
                  20 * log10f(peak));
    }
}

static void report(BfLoader* loader, const BfPreamble* preamble, const Table* table, BfSound* sound)
{
    static const char* const formats[] = {
        [BF_TEXT_PLAIN] = "text", [BF_TEXT_REW] = "REW text", [BF_TEXT_MINIDSP] = "miniDSP text"};
    snprintf(sound->format, sizeof sound->format, "%s", formats[table->kind]);
    // A remark in a comment is weaker than an option; REW's header is not.
    sound->rate = table->kind == BF_TEXT_REW || !loader->request->file_rate ? preamble->rate : 0;
    if (preamble->title_lines && table->kind != BF_TEXT_REW) {
        bf_note(loader, "%s: skipped %u line%s of title, up to '%.*s'", sound->path,
                preamble->title_lines, bf_plural(preamble->title_lines),
                bf_span_shown(preamble->title), preamble->title.begin);
    }
    if (preamble->promised_frames != 0 && preamble->promised_frames != (double)sound->frames) {
        bf_warn(loader, "%s: the header promises %.0f taps; using the %" PRIu64 " that are there",
                sound->path, preamble->promised_frames, sound->frames);
    }
}

static BfStatus read_table(BfLoader* loader, const BfContent* content, BfSound* sound)
{
    BfPreamble preamble;
    BfStatus status = bf_preamble_read(content->text, &preamble, loader->error);
    Table table = {.error = loader->error, .kind = preamble.kind, .decimal_commas = true};
    // The other kinds have one column, so their commas cannot separate.
    if (status == BF_OK && table.kind == BF_TEXT_PLAIN) {
        status = bf_find_decimal_commas(preamble.taps, &table.decimal_commas, loader->error);
    }
    status = status != BF_OK ? status : walk(&table, preamble.taps);
    if (status == BF_OK) {
        status = table.rows == 1 ? bf_sound_allocate(loader, 1, table.columns, sound)
                                 : bf_sound_allocate(loader, table.columns, table.rows, sound);
    }
    table.sound = sound;
    status = status != BF_OK ? status : walk(&table, preamble.taps);
    if (status != BF_OK) {
        return status;
    }
    report(loader, &preamble, &table, sound);
    check_level(loader, sound);
    return check_first_column(loader, sound);
}

static bool is_text(const BfContent* content)
{
    return content->text.begin != NULL;
}

const BfFormat bf_format_table = {is_text, .read = read_table};
