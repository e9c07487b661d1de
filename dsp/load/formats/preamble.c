#include "dsp/load/formats/preamble.h"

#include "dsp/base/limits.h"
#include "dsp/load/formats/fields.h"
#include "dsp/load/text/words.h"

#include <math.h>
#include <stdio.h>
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
    return bf_span_begins(line, "b0") && bf_span_begins(bf_span_skip(line, 2), "=");
}

// What spreadsheets and scripts write in a cell that has no value.
static bool is_placeholder(BfSpan field)
{
    return bf_span_is_among(field, "n/a na null none - ? [-inf]") || bf_span_begins(field, "#");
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

bool bf_begins_like_a_tap(BfSpan values)
{
    if (bf_span_begins_number(values)) {
        return true;
    }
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

bool bf_counts_columns(BfSpan line)
{
    const char* separator = bf_span_has(line, ';') ? ";" : bf_span_has(line, '\t') ? "\t" : ",";
    uint32_t count = 0;
    for (; line.begin < line.end; ++count) {
        char number[16];
        snprintf(number, sizeof number, "%u", count);
        if (!bf_span_is(bf_span_split(&line, *separator), number)) {
            return false;
        }
    }
    return count > 0;
}

// "; Channels 2", "Channels: 2" or "2 channels (stereo)"; 0 if the line has nothing of the kind.
static uint32_t stated_channels(BfSpan remark)
{
    if (bf_span_after(remark, "2 channels (stereo)")) {
        return 2;
    }
    if (!bf_span_begins(remark, "channels")) {
        return 0;
    }
    remark.begin += strlen("channels");
    while (remark.begin < remark.end && strchr(" \t:=", *remark.begin)) {
        ++remark.begin;
    }
    double count = 0;
    return bf_span_number(remark, &count) && count >= 1 && count <= BF_MAX_CHANNELS
               ? (uint32_t)count
               : 0;
}

// A remark with a number in it, as "stop band (dB): 80", is about something else than the values.
static bool mentions_decibels(BfSpan remark)
{
    static const char* const units[] = {"(dB", "[dB", " in dB", "_dB", "decibel"};
    bool has_unit = bf_span_is_among(remark, "dB dBFS");
    for (size_t u = 0; u < sizeof units / sizeof *units; ++u) {
        has_unit |= bf_span_after(remark, units[u]) != NULL;
    }
    for (const char* at = remark.begin; at < remark.end; ++at) {
        has_unit &= !bf_is_digit(*at);
    }
    return has_unit;
}

// Audacity's words, or a heading as short as "Level in dB".
static bool says_decibels(BfSpan remark)
{
    BfWords words = {.rest = remark};
    for (int word = 0; word < 3; ++word) {
        bf_words_next(&words);
    }
    return (mentions_decibels(remark) && bf_words_at_end(&words)) ||
           bf_span_after(remark, "on dB scale") || bf_span_after(remark, "on a dB scale");
}

void bf_preamble_hear(BfPreamble* preamble, BfSpan line)
{
    BfSpan remark = line;
    while (remark.begin < remark.end && strchr("#*;/%", *remark.begin)) {
        ++remark.begin;
    }
    remark = bf_span_trim(remark);
    if (remark.begin == remark.end) {
        return;
    }
    if (bf_span_begins(remark, BF_TAPS_REMARK)) {
        preamble->says_taps = true;
        return;
    }
    preamble->heading = remark;
    preamble->rate = preamble->rate ? preamble->rate : stated_rate(line);
    preamble->channels = preamble->channels ? preamble->channels : stated_channels(remark);
    preamble->says_decibels |= preamble->kind != BF_TEXT_REW && says_decibels(remark);
    preamble->mentions_decibels |= preamble->kind != BF_TEXT_REW && mentions_decibels(remark);
    const bool names_sides = bf_span_after(remark, "left") && bf_span_after(remark, "right");
    if ((bf_span_after(remark, "alternat") && names_sides) ||
        (bf_span_after(remark, " interleaved") && !bf_span_after(remark, "not interleaved")) ||
        bf_span_begins(remark, "interleaved")) {
        preamble->alternates = true;
    }
    if (!preamble->channels &&
        (preamble->alternates || bf_span_after(remark, "left channel first")) &&
        (names_sides || bf_span_after(remark, "stereo"))) {
        preamble->channels = 2;
    }
}

// As in "h = 0.5," or "taps: 0.5 0.25", where more taps follow on the next line.
static bool ends_in_a_tap(BfSpan title, BfSpan line)
{
    const bool is_assignment = bf_span_has(title, '=');
    bf_span_split(&title, is_assignment ? '=' : ':');
    BfFields fields = {bf_span_trim(title), false};
    size_t count = 0;
    double value = 0;
    for (BfSpan field; bf_fields_next(&fields, &field); ++count) {
        if (!bf_span_number(field, &value) || fabs(value) > 2) {
            return false;
        }
    }
    return count && bf_span_has(title, '.') &&
           (count > 1 || line.end[-1] == ',' || (is_assignment && fabs(value) < 1));
}

// Commands, blocks and tags, which nobody writes above a list of taps.
static bool is_configuration(BfSpan title)
{
    const BfSpan first = bf_words_next(&(BfWords){.rest = title});
    return title.end[-1] == '{' || (*title.begin == '<' && title.end[-1] == '>') ||
           (*title.begin == '/' && bf_span_length(first) > 1 && !bf_span_has(first, '.') &&
            !bf_span_after(title, " channel"));
}

// `line` is the one before the first tap, if that is a title.
static BfStatus check_titles(const BfPreamble* preamble, BfSpan line, BfSpan command,
                             BfError* error)
{
    if (line.begin < line.end && ends_in_a_tap(preamble->title, line)) {
        return BF_FAIL(error, BF_BAD_FILE,
                       "line %u: '%.*s' could be a title or the first tap; put a # before it, or "
                       "take its words away",
                       preamble->taps.number, bf_span_shown(line), line.begin);
    }
    if (command.begin) {
        return BF_FAIL(
            error, BF_BAD_FILE,
            "with '%.*s' this looks like another program's config, whose numbers are not "
            "taps; if they are, put a # before each line above them",
            bf_span_shown(command), command.begin);
    }
    return BF_OK;
}

BfStatus bf_preamble_read(BfSpan text, BfPreamble* preamble, BfError* error)
{
    *preamble = (BfPreamble){.start = text.begin, .taps = {.rest = text}};
    BfLines lines = preamble->taps;
    bool data_started = false;
    BfSpan title_line = {0};
    BfSpan command = {0};
    for (BfSpan line; bf_lines_next(&lines, &line); preamble->taps = lines) {
        const BfSpan values = bf_fields_of_line(line);
        const bool has_values = values.begin < values.end;
        const bool heads_index =
            bf_span_begins(line, ",") && bf_counts_columns((BfSpan){line.begin + 1, line.end});
        if (has_values && !data_started && is_rew_line(line, preamble)) {
            BF_TRY(read_rew_line(line, lines.number, preamble, error));
        } else if (is_minidsp_line(values)) {
            preamble->kind = BF_TEXT_MINIDSP;
            return BF_OK;
        } else if (has_values && !heads_index && bf_begins_like_a_tap(values)) {
            return preamble->kind == BF_TEXT_REW
                       ? BF_OK
                       : check_titles(preamble, title_line, command, error);
        } else {
            preamble->title_lines += has_values;
            preamble->title = has_values ? values : preamble->title;
            title_line = has_values ? line : (BfSpan){0};
            command = has_values && is_configuration(values) ? values : command;
            data_started |= bf_span_after(line, "Data start") != NULL;
            bf_preamble_hear(preamble, line);
        }
    }
    return BF_FAIL(error, BF_BAD_FILE,
                   preamble->heading.begin && !preamble->title_lines
                       ? "every line is a comment, so there is no filter"
                       : "this is text, but no line holds taps or a config command");
}
