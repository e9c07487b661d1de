#include "dsp/load/formats/preamble.h"

#include "dsp/base/limits.h"
#include "dsp/load/formats/fields.h"

#include <math.h>
#include <string.h>

static bool is_rate(double rate)
{
    return rate >= BF_MIN_RATE - 0.5 && rate < BF_MAX_RATE + 0.5;
}

// "Sample rate: 48000" or "samplerate = 44.1 kHz"; 0 if the line has nothing of the kind.
static uint32_t stated_rate(BfSpan line)
{
    static const char* const labels[] = {"sample rate", "samplerate", "sample_rate",
                                         "sampling rate", "sampling frequency"};
    const char* at = NULL;
    for (size_t l = 0; !at && l < sizeof labels / sizeof *labels; ++l) {
        at = bf_span_after(line, labels[l]);
    }
    if (!at) {
        return 0;
    }
    // Neither count can pass the end of the line, where a blank, a break or the NUL follows.
    at += strspn(at, " \t:=");
    const BfSpan number = {at, at + strspn(at, "0123456789.,")};
    double rate = 0;
    if (number.end > line.end || !bf_span_number(number, &rate)) {
        return 0;
    }
    rate *= bf_span_begins(bf_span_trim((BfSpan){number.end, line.end}), "k") ? 1000 : 1;
    return is_rate(rate) ? (uint32_t)lround(rate) : 0;
}

// A line of REW's header is a value, "//" and a label.
static bool is_rew_line(BfSpan line, const BfPreamble* preamble)
{
    return bf_span_after(line, "// Peak value before normal") ||
           bf_span_after(line, "// Peak index") || bf_span_after(line, "// Response length") ||
           bf_span_after(line, "// Sample interval") ||
           (preamble->kind == BF_TEXT_REW && bf_span_after(line, "//"));
}

static BfStatus read_rew_line(BfSpan line, uint32_t number, BfPreamble* preamble, BfError* error)
{
    const BfSpan field = bf_fields_of_line(line);
    double value = 0;
    const bool is_number = bf_span_number(field, &value);
    preamble->kind = BF_TEXT_REW;
    if (bf_span_after(line, "// Response length")) {
        preamble->promised_frames = value;
    } else if (bf_span_after(line, "// Sample interval")) {
        if (!is_number || value <= 0 || !is_rate(1 / value)) {
            return BF_FAIL(error, BF_BAD_FILE,
                           "line %u: a sample interval of '%.*s' gives no rate from %u to %u Hz",
                           number, bf_span_shown(field), field.begin, BF_MIN_RATE, BF_MAX_RATE);
        }
        preamble->rate = (uint32_t)lround(1 / value);
    }
    return BF_OK;
}

static bool is_minidsp_line(BfSpan line)
{
    return bf_span_begins(line, "b0") &&
           bf_span_begins(bf_span_trim((BfSpan){line.begin + 2, line.end}), "=");
}

// What spreadsheets and scripts write in a cell that has no value.
static bool is_placeholder(BfSpan field)
{
    static const char* const words[] = {"n/a", "na", "null", "none", "-", "?"};
    for (size_t w = 0; w < sizeof words / sizeof *words; ++w) {
        if (bf_span_is(field, words[w])) {
            return true;
        }
    }
    return bf_span_begins(field, "#");
}

// Whether a fraction stands in a later column, as in "oops,0.5" but not in "Version 1.5".
static bool has_later_tap(BfSpan values)
{
    BfFields fields = {values, false};
    for (BfSpan field; bf_fields_next(&fields, &field);) {
        if (field.begin > values.begin && strchr(",;\t", field.begin[-1]) &&
            bf_span_after(field, ".") && bf_field_is_value(field)) {
            return true;
        }
    }
    return false;
}

// Anything that starts as a number does is a tap, to be read or refused: taking a damaged first tap
// for a title would move all the others.
static bool begins_like_a_tap(BfSpan values)
{
    BfFields fields = {values, true};
    BfSpan first = {0};
    while (bf_fields_next(&fields, &first) && first.begin == first.end) {
    }
    const char* at = first.begin;
    while (at < first.end && strchr("+-.([{'", *at)) {
        ++at;
    }
    return (at < first.end && bf_is_digit(*at)) || bf_field_is_value(first) ||
           is_placeholder(first) || has_later_tap(values) ||
           bf_span_begins(first, "\xE2\x88\x92") /* minus */ ||
           bf_span_begins(first, "\xEF\xBC") /* full width */;
}

BfStatus bf_preamble_read(BfSpan text, BfPreamble* preamble, BfError* error)
{
    *preamble = (BfPreamble){.taps = {.rest = text}};
    BfLines lines = preamble->taps;
    bool data_started = false;
    for (BfSpan line; bf_lines_next(&lines, &line); preamble->taps = lines) {
        const BfSpan values = bf_fields_of_line(line);
        if (values.begin < values.end && !data_started && is_rew_line(line, preamble)) {
            const BfStatus status = read_rew_line(line, lines.number, preamble, error);
            if (status != BF_OK) {
                return status;
            }
        } else if (is_minidsp_line(values)) {
            preamble->kind = BF_TEXT_MINIDSP;
            return BF_OK;
        } else if (values.begin < values.end && begins_like_a_tap(values)) {
            return BF_OK;
        } else {
            preamble->title_lines += values.begin < values.end;
            preamble->title = values.begin < values.end ? values : preamble->title;
            preamble->rate = preamble->rate ? preamble->rate : stated_rate(line);
            data_started |= bf_span_after(line, "Data start") != NULL;
        }
    }
    return BF_FAIL(error, BF_BAD_FILE, "this is text, but no line holds taps or a config command");
}
