#include "dsp/load/formats/judge.h"

#include "dsp/base/limits.h"
#include "dsp/load/formats/columns.h"
#include "dsp/load/formats/fields.h"

#include <math.h>

enum {
    MOST_DECIBELS = 400,
    BIQUAD_COLUMNS = 6,
};

// --- Numbers of a header that stand among a table's taps.

enum {
    HEAD_VALUES = 8,  // at either end, in which a rate or a count may have strayed
    LEAST_STRAY = 16, // that stands out by its size alone
};

static BfNumbers column(const BfSound* sound, uint32_t channel)
{
    return (BfNumbers){sound->taps[channel], 1, sound->frames};
}

static bool table_has_fractions(const BfSound* sound, uint64_t first_frame)
{
    for (uint32_t c = 0; c < sound->channels; ++c) {
        for (uint64_t f = first_frame; f < sound->frames; ++f) {
            if (sound->taps[c][f] != floorf(sound->taps[c][f])) {
                return true;
            }
        }
    }
    return false;
}

// The value at `index`, in the order of a table's lines.
static float value_at(const BfSound* sound, uint64_t index)
{
    return sound->taps[index % sound->channels][index / sound->channels];
}

static bool is_rate_in_khz(float value)
{
    return value == 44.1F || value == 88.2F || value == 176.4F;
}

// Whether all but a few values at either end, which may be a header's, are within full scale.
static bool is_quiet_within(const BfSound* sound)
{
    const uint64_t count = sound->frames * sound->channels;
    uint64_t fractions = 0;
    for (uint64_t v = 0; v < count; ++v) {
        const float size = fabsf(value_at(sound, v));
        const bool is_at_an_end = v < HEAD_VALUES || v + HEAD_VALUES >= count;
        if (size > 1 && !(is_at_an_end && (size == floorf(size) || is_rate_in_khz(size)))) {
            return false;
        }
        fractions += size > 0 && size < 1;
    }
    return fractions >= HEAD_VALUES;
}

// Among whole numbers a header's need not be the largest, so only its place tells.
static bool is_headed(const BfSound* sound)
{
    const float first = value_at(sound, 0);
    const bool is_count = sound->channels == 1 && first >= LEAST_STRAY &&
                          first == (float)(sound->frames - 1) &&
                          fabsf(value_at(sound, 1) - first) > 1;
    return is_count || (first > INT16_MAX && bf_is_usual_rate(first));
}

// Refuses a rate, a count of the taps or the like among the first values or the last.
static BfStatus check_strays(BfLoader* loader, const BfSound* sound)
{
    const uint64_t count = sound->frames * sound->channels;
    if (!sound->channels) {
        return BF_OK;
    }
    uint64_t top = 0;
    for (uint64_t v = 1; v < count; ++v) {
        top = fabsf(value_at(sound, v)) > fabsf(value_at(sound, top)) ? v : top;
    }
    const bool is_first = is_headed(sound);
    top = is_first ? 0 : top;
    const double value = value_at(sound, top);
    if (value < 4 || (top >= HEAD_VALUES && top + HEAD_VALUES + sound->channels < count) ||
        (value != floor(value) && !is_rate_in_khz((float)value))) {
        return BF_OK;
    }
    const bool is_among_fractions = table_has_fractions(sound, 0);
    const bool is_rate = is_among_fractions ? value >= BF_MIN_RATE && value <= BF_MAX_RATE
                                            : bf_is_usual_rate(value) && value > INT16_MAX;
    const uint64_t after = (count - top - 1) / sound->channels;
    const bool is_count = (is_among_fractions || is_first) && top < 2 &&
                          (value == (double)after || value == (double)(count - top - 1) ||
                           value == (double)after - 1);
    // Scaled taps with fractions may reach any whole number by chance, but not alone.
    uint64_t peers = 0;
    for (uint64_t v = 0; v < count; ++v) {
        const double other = fabsf(value_at(sound, v));
        peers += v != top && other != floor(other) && other > value / 3;
    }
    if (peers || !(is_rate || is_count || (value >= LEAST_STRAY && is_quiet_within(sound)))) {
        return BF_OK;
    }
    return BF_FAIL(loader->error, BF_BAD_FILE, "the %.9g among the taps looks like %s",
                   round(10 * value) / 10,
                   is_count  ? "their count; remove it, or put a # before it"
                   : is_rate ? "a sample rate; write '# Sample rate:' before it, above the taps"
                             : "part of a header; put a # before each line that is not a tap");
}

// --- Columns and lists that are something else.

static BfStatus refuse_response(BfLoader* loader)
{
    return BF_REFUSE(
        loader, BF_REMEDY_CURVE,
        "this is a frequency response, such as a target curve, a measurement or a microphone's, "
        "and not taps: it has a column of frequencies");
}

static BfStatus refuse_list_of_frequencies(BfLoader* loader)
{
    return BF_FAIL(loader->error, BF_BAD_FILE,
                   "this is a list of frequencies, or a frequency response, and not taps; "
                   "an EQ curve needs a line of Hz and dB for each point");
}

static BfStatus refuse_axis(BfLoader* loader, uint32_t channel)
{
    return BF_FAIL(loader->error, BF_BAD_FILE,
                   "column %u only rises, so it is an index, a time or a frequency; if the others "
                   "are taps, remove it",
                   channel + 1);
}

// The first word of the heading, without a unit as in "Freq(Hz)" or "time_s". Null with no heading.
static BfSpan first_name(const BfPreamble* preamble)
{
    BfSpan name = {0};
    bf_fields_next(&(BfFields){preamble->heading, false}, &name);
    for (const char* mark = "([_"; name.begin && *mark; ++mark) {
        name = bf_span_trim(bf_span_split(&(BfSpan){name.begin, name.end}, *mark));
    }
    return name;
}

// pandas writes every float with a point or an exponent, and only its heading without.
static void drop_column_numbers(BfLoader* loader, const BfPreamble* preamble, BfSound* sound)
{
    BfLines lines = preamble->taps;
    BfSpan line;
    if (sound->channels < 2 || !bf_lines_next(&lines, &line) || !bf_counts_columns(line) ||
        !table_has_fractions(sound, 1)) {
        return;
    }
    const BfSpan heading = line;
    bool is_pandas = !preamble->heading.begin && bf_span_has(heading, ',');
    while (is_pandas && bf_lines_next(&lines, &line)) {
        while (is_pandas && line.begin < line.end) {
            const BfSpan field = bf_span_split(&line, ',');
            is_pandas = bf_span_has(field, '.') || bf_span_after(field, "e");
        }
    }
    bf_warn(loader,
            is_pandas ? "%s: the first line, '%.*s', is skipped as the columns' numbers; if it is "
                        "taps, write them with a point"
                      : "%s: the first line, '%.*s', is read as taps; if it only numbers the "
                        "columns, remove it",
            sound->file.path, bf_span_shown(heading), heading.begin);
    for (uint32_t c = 0; is_pandas && c < sound->channels; ++c) {
        ++sound->taps[c];
    }
    sound->frames -= is_pandas;
}

// By its name, or by naming only the other columns, as pandas and Audacity do.
static bool names_an_index(const BfPreamble* preamble, const BfSound* sound)
{
    const BfSpan name = first_name(preamble);
    uint32_t separators = 0;
    for (const char* at = preamble->heading.begin; at != preamble->heading.end; ++at) {
        separators += *at == ';' || *at == '\t';
    }
    return (name.begin && name.begin == name.end) ||
           bf_span_is_among(name, "index idx i n no sample samples tap frame") ||
           preamble->channels + 1 == sound->channels ||
           (separators && separators + 2 == sound->channels);
}

static void drop_first_column(BfLoader* loader, const BfPreamble* preamble, BfSound* sound)
{
    if (sound->channels < 2) {
        return;
    }
    const BfNumbers first = column(sound, 0);
    const uint32_t rate = bf_numbers_rate_as_times(first, preamble->rate);
    // sox says so much.
    const bool is_announced =
        preamble->rate && preamble->channels + 1 == sound->channels && first.first[0] == 0;
    if (is_announced || (rate && (first.count > 3 || first.first[0] == 0))) {
        bf_note(loader, "%s: the first column is time, and not a channel", sound->file.path);
        sound->rate = preamble->rate ? preamble->rate : rate;
    } else if (bf_summarize(first).are_indices && names_an_index(preamble, sound)) {
        bf_note(loader, "%s: the first column is an index, and not a channel", sound->file.path);
    } else {
        return;
    }
    ++sound->taps;
    --sound->channels;
}

// A heading settles what a few numbers leave open.
static BfStatus check_heading(BfLoader* loader, const BfPreamble* preamble, const BfSound* sound)
{
    const BfSpan name = first_name(preamble);
    const BfNumbers first = column(sound, 0);
    const bool may_be_axis = first.count > 1 && !bf_summarize(first).falls;
    if (bf_span_is_among(name, "freq frequency hz khz f fc") &&
        (may_be_axis || first.first[first.count - 1] > 1)) {
        return refuse_response(loader);
    }
    return may_be_axis && bf_span_is_among(name, "time t delay ms seconds") ? refuse_axis(loader, 0)
                                                                            : BF_OK;
}

// Two or three numbers must begin and end as frequencies do to be taken for them.
static bool are_a_few_frequencies(BfNumbers numbers, BfNumbers levels)
{
    return *numbers.first >= 10 && bf_summarize(numbers).only_rise &&
           bf_summarize(numbers).peak > 2 * bf_summarize(levels).peak &&
           bf_numbers_are_frequencies(numbers, levels);
}

// A small curve whose frequencies are its second column, or its first row.
static bool is_turned_curve(const BfSound* sound)
{
    const size_t stride = (size_t)(sound->taps[1] - sound->taps[0]);
    return sound->frames > 1 && sound->frames <= 3 &&
           (are_a_few_frequencies(column(sound, 1), column(sound, 0)) ||
            (sound->channels > 2 &&
             are_a_few_frequencies((BfNumbers){sound->taps[0], stride, sound->channels},
                                   (BfNumbers){sound->taps[0] + 1, stride, sound->channels})));
}

static BfStatus check_columns(BfLoader* loader, const BfPreamble* preamble, const BfSound* sound,
                              bool is_past_full_scale)
{
    bool all_swell = !is_past_full_scale;
    for (uint32_t c = 0; c < sound->channels && all_swell; ++c) {
        all_swell = bf_numbers_swell(column(sound, c));
    }
    const BfStatus status = check_heading(loader, preamble, sound);
    if (status != BF_OK || all_swell) {
        return status;
    }
    if (is_turned_curve(sound)) {
        return refuse_list_of_frequencies(loader);
    }
    for (uint32_t c = 0; c < sound->channels && (c == 0 || sound->frames > 3); ++c) {
        const BfNumbers numbers = column(sound, c);
        if (bf_summarize(numbers).are_indices &&
            (numbers.count > 3 || (numbers.count == 3 && table_has_fractions(sound, 0)))) {
            return refuse_axis(loader, c);
        }
        if (bf_numbers_are_frequencies(numbers, column(sound, c ? c - 1 : 1))) {
            return c ? refuse_axis(loader, c) : refuse_response(loader);
        }
        if (bf_numbers_are_an_axis(numbers)) {
            return refuse_axis(loader, c);
        }
    }
    if (sound->channels == 2 && bf_span_is_among(first_name(preamble), "right r")) {
        bf_note(loader, "%s: the first column is the right channel, as its heading says",
                sound->file.path);
        float* right = sound->taps[0];
        sound->taps[0] = sound->taps[1];
        sound->taps[1] = right;
    }
    if (sound->frames > 3 && bf_summarize(column(sound, 0)).only_rise) {
        // Such as dB against kHz, or against a share of the band.
        if (is_past_full_scale) {
            return refuse_axis(loader, 0);
        }
        bf_warn(loader,
                "%s: the first column only rises, like an index or a time, but is read as taps",
                sound->file.path);
    }
    return BF_OK;
}

// A table that was written on one line, or is read as one list.
static BfStatus check_list(BfLoader* loader, BfNumbers all, uint64_t row_length)
{
    const size_t strides[] = {1, 2, 3, row_length};
    for (size_t s = 0; s < sizeof strides / sizeof *strides; ++s) {
        const size_t stride = strides[s];
        const bool is_written_so = stride > 1 && stride == row_length;
        const BfNumbers numbers = {all.first, stride, all.count / stride};
        if (numbers.count < (is_written_so ? 2U : stride > 1 ? 3U : 4U)) {
            continue;
        }
        const bool rises_far =
            bf_summarize(numbers).only_rise && numbers.first[(numbers.count - 1) * stride] >= 1000;
        if ((is_written_so || rises_far) &&
            bf_numbers_are_frequencies(
                numbers, (BfNumbers){all.first + (stride > 1), stride, numbers.count})) {
            return refuse_list_of_frequencies(loader);
        }
        if (numbers.count > 3 && stride > 1 &&
            (bf_summarize(numbers).are_indices ||
             (numbers.count > 7 && bf_numbers_rate_as_times(numbers, 0)))) {
            return BF_FAIL(loader->error, BF_BAD_FILE,
                           "one value in %zu is an index or a time; remove those", stride);
        }
    }
    return BF_OK;
}

// Rows of "b0 b1 b2 1 a1 a2", as MATLAB and SciPy write sections. The rows may be frames or
// channels.
static bool are_biquads(const BfSound* sound)
{
    bool as_frames = sound->channels == BIQUAD_COLUMNS;
    bool as_channels = sound->frames == BIQUAD_COLUMNS && sound->channels > 1;
    for (uint64_t f = 0; as_frames && f < sound->frames; ++f) {
        as_frames = sound->taps[3][f] == 1 && sound->taps[4][f] != 0;
    }
    for (uint32_t c = 0; as_channels && c < sound->channels; ++c) {
        as_channels = sound->taps[c][3] == 1 && sound->taps[c][4] != 0 && sound->taps[c][0] != 0;
    }
    return (as_frames || as_channels) && table_has_fractions(sound, 0);
}

static BfStatus check_numbers(BfLoader* loader, const BfPreamble* preamble, uint64_t row_length,
                              const BfSound* sound)
{
    double peak = 0;
    for (uint32_t c = 0; c < sound->channels; ++c) {
        peak = fmax(peak, bf_summarize(column(sound, c)).peak);
    }
    const bool says_decibels = preamble->says_decibels ||
                               (preamble->mentions_decibels && peak > 1 && peak <= MOST_DECIBELS);
    BfStatus status =
        sound->channels > 1 ? check_columns(loader, preamble, sound, peak > 1) : BF_OK;
    for (uint32_t c = 0; c < sound->channels && status == BF_OK; ++c) {
        status = check_list(loader, column(sound, c), row_length);
        if (status == BF_OK && (says_decibels || bf_numbers_are_decibels(column(sound, c)))) {
            status = BF_FAIL(
                loader->error, BF_BAD_FILE,
                "the values are levels in dB, %s, and not taps, whose signs they have lost; export "
                "them on a linear scale, or as a WAV",
                says_decibels ? "as the title says" : "by their sizes");
        }
    }
    if (status == BF_OK && are_biquads(sound)) {
        return BF_FAIL(
            loader->error, BF_BAD_FILE,
            "these are the coefficients of biquads, and not taps; give their impulse response");
    }
    return status != BF_OK ? status : check_strays(loader, sound);
}

BfStatus bf_judge_table(BfLoader* loader, const BfPreamble* preamble, uint64_t row_length,
                        BfSound* sound)
{
    if (preamble->says_taps) {
        return BF_OK;
    }
    drop_column_numbers(loader, preamble, sound);
    drop_first_column(loader, preamble, sound);
    const BfStatus status = check_numbers(loader, preamble, row_length, sound);
    if (status != BF_OK && loader->remedy == BF_REMEDY_NONE) {
        bf_error_set(loader->error, "%s; only if every number is a tap, write '# %s' above them",
                     loader->error->message, BF_TAPS_REMARK);
    }
    return status;
}
