#include "dsp/load/apo/filter.h"

#include <math.h>
#include <string.h>

// What Equalizer APO takes where a line gives no width.
#define SHELF_SLOPE 0.9
#define NOTCH_Q 30.0

#define HIGHEST_HZ 24000.0 // that anyone means by a number with a mark for thousands

typedef struct {
    const char* name;
    BfEqKind kind;
    bool names_corner; // a shelf whose frequency is not its middle, if it has a slope or a Q
    double q;          // where the line gives none; 0 if it must
} Type;

static const Type types[] = {
    {"PK", BF_EQ_PEAK, false, 0},
    {"PEQ", BF_EQ_PEAK, false, 0},
    {"Modal", BF_EQ_PEAK, false, 0},
    {"LS", BF_EQ_LOW_SHELF, true, 0},
    {"HS", BF_EQ_HIGH_SHELF, true, 0},
    {"LSC", BF_EQ_LOW_SHELF, false, 0},
    {"HSC", BF_EQ_HIGH_SHELF, false, 0},
    {"LSQ", BF_EQ_LOW_SHELF, false, 0},
    {"HSQ", BF_EQ_HIGH_SHELF, false, 0},
    {"LP", BF_EQ_LOWPASS, false, M_SQRT1_2},
    {"HP", BF_EQ_HIGHPASS, false, M_SQRT1_2},
    {"LPQ", BF_EQ_LOWPASS, false, M_SQRT1_2},
    {"HPQ", BF_EQ_HIGHPASS, false, M_SQRT1_2},
    {"LP1", BF_EQ_FIRST_ORDER_LOWPASS, false, 1},
    {"HP1", BF_EQ_FIRST_ORDER_HIGHPASS, false, 1},
    {"BP", BF_EQ_BANDPASS, false, M_SQRT1_2},
    {"NO", BF_EQ_NOTCH, false, NOTCH_Q},
    {"AP", BF_EQ_ALLPASS, false, 0},
};

// As the line has them; NaN where it does not.
typedef struct {
    double hz;
    double db;
    double q;
    double octaves;
    double slope; // dB an octave
} Values;

bool bf_apo_take(BfWords* words, const char* word)
{
    const bool is_there = words->status == BF_OK && bf_span_begins(words->rest, word);
    words->rest = bf_span_skip(words->rest, is_there ? strlen(word) : 0);
    return is_there;
}

// The number that the line goes on with. Its unit may follow with no blank.
static BfSpan number_ahead(BfSpan rest)
{
    BfSpan number = {rest.begin, rest.begin + (bf_span_begins(rest, "\xE2\x88\x92") ? 3 : 0)};
    while (number.end < rest.end && strchr("0123456789+-.,eE", *number.end)) {
        ++number.end;
    }
    return number;
}

double bf_apo_read_number(BfWords* words, const char* what, double least, double most,
                          const char* unit)
{
    const BfSpan number = number_ahead(words->rest);
    double value = least;
    if (!bf_span_number(number, &value) || value < least || value > most) {
        bf_words_refuse(words, "%s must be a number from %g to %g, not '%.*s'", what, least, most,
                        bf_span_shown(words->rest), words->rest.begin);
        return least;
    }
    words->rest = bf_span_skip(words->rest, bf_span_length(number));
    bf_apo_take(words, unit);
    return value;
}

// In any encoding, a no-break space is bytes outside ASCII.
static bool take_thousands_space(BfWords* words)
{
    BfSpan rest = words->rest;
    while (rest.begin < rest.end && (uint8_t)*rest.begin >= 0x80) {
        ++rest.begin;
    }
    const bool is_there = rest.begin < rest.end && bf_is_digit(*rest.begin);
    words->rest = is_there ? rest : words->rest;
    return is_there;
}

// REW groups thousands as its locale does: "1,250", "1.250" or "1 250". The line's other numbers
// tell which mark is the decimal one.
static double read_frequency(BfWords* words)
{
    const BfSpan number = number_ahead(words->rest);
    const BfSpan after = {number.end, words->rest.end};
    double hz = bf_apo_read_number(words, "Fc", 0.1, 1e6, "");
    if (bf_span_length(number) >= 5 && strchr(".,", number.end[-4]) && hz >= 1 &&
        1000 * hz <= HIGHEST_HZ && !bf_span_begins(words->rest, "k")) {
        if (bf_span_has(after, number.end[-4])) {
            bf_words_refuse(words,
                            "'Fc %.*s' could be %g Hz or, as Equalizer APO reads it, %g Hz; write "
                            "it with fewer decimals or none",
                            bf_span_shown(number), number.begin, hz, 1000 * hz);
        }
        hz *= 1000;
    } else if (take_thousands_space(words)) {
        hz = 1000 * hz + bf_apo_read_number(words, "Fc", 0, 999.999, "");
    }
    hz *= bf_apo_take(words, "k") ? 1000 : 1;
    if (bf_apo_take(words, "H") && !bf_apo_take(words, "z")) { // REW has written "H z"
        bf_words_refuse(words, "Fc must be in Hz");
    }
    return hz;
}

static Values read_values(BfWords* words)
{
    Values values = {NAN, NAN, NAN, NAN, NAN};
    if (bf_span_begins_number(words->rest)) {
        values.slope = bf_apo_read_number(words, "the slope", 0.1, 96, "dB");
    }
    while (!bf_words_at_end(words)) {
        if (bf_apo_take(words, "Fc")) {
            values.hz = read_frequency(words);
        } else if (bf_apo_take(words, "Gain")) {
            values.db = bf_apo_read_number(words, "Gain", -200, 60, "dB");
        } else if (bf_apo_take(words, "Q")) {
            // REW has types that are called "LS Q" and "HS Q".
            values.q = bf_span_begins(words->rest, "Fc")
                           ? values.q
                           : bf_apo_read_number(words, "Q", 0, 1000, "");
            values.q = values.q == 0 ? NAN : values.q;
        } else if (bf_apo_take(words, "BW Oct")) {
            values.octaves = bf_apo_read_number(words, "BW Oct", 0.001, 12, "");
        } else if (bf_apo_take(words, "BW/60")) {
            values.octaves = bf_apo_read_number(words, "BW/60", 0.1, 720, "") / 60;
        } else if (bf_apo_take(words, "T60 target")) { // a remark of REW's
            bf_apo_read_number(words, "T60", 0, 1e6, "ms");
        } else {
            bf_words_refuse(words, "'%.*s' is not Fc, Gain, Q or BW Oct",
                            bf_span_shown(words->rest), words->rest.begin);
        }
    }
    return values;
}

// The cookbook's S and Q say the same in two ways. A corner moves as on Behringer's DCX2496, which
// REW and Equalizer APO follow.
static void settle_shelf(Values values, bool names_corner, BfEqBand* band)
{
    const double root = pow(10, band->db / 40);
    const double sum = root + 1 / root;
    double slope = isnan(values.slope) ? SHELF_SLOPE : values.slope / 12;
    if (isnan(values.slope) && !isnan(values.q)) {
        slope = 1 / ((1 / (values.q * values.q) - 2) / sum + 1);
    }
    band->q = 1 / sqrt(sum * (1 / slope - 1) + 2);
    if (names_corner && !(isnan(values.slope) && isnan(values.q))) {
        band->hz *= pow(10, (band->kind == BF_EQ_LOW_SHELF ? 1 : -1) * fabs(band->db) / 80 / slope);
    }
}

static double q_of_octaves(double octaves, double hz, uint32_t rate)
{
    const double radians = fmin(2 * M_PI * hz / rate, 3.1);
    return 1 / (2 * sinh(M_LN2 / 2 * octaves * radians / sin(radians)));
}

bool bf_apo_read_recursion(BfWords* words, BfCoefficients* filter)
{
    BfWords rest = *words;
    if (!bf_span_is(bf_words_next(&rest), "ON") || !bf_span_is(bf_words_next(&rest), "IIR")) {
        return false;
    }
    *words = rest;
    bf_apo_take(words, "Order");
    *filter = (BfCoefficients){.order = bf_words_count(words, "the order", 1, BF_MAX_ORDER)};
    bf_apo_take(words, "Coefficients");
    for (uint32_t c = 0; c < 2 * (filter->order + 1); ++c) {
        *(c <= filter->order ? &filter->b[c] : &filter->a[c - filter->order - 1]) =
            bf_words_number(words, "a coefficient");
    }
    return true;
}

bool bf_apo_read_filter(BfWords* words, uint32_t rate, BfApoFilter* filter)
{
    BfEqBand* band = &filter->band;
    const BfSpan state = bf_words_next(words);
    const BfSpan name = bf_words_next(words);
    if (bf_span_is(state, "OFF") ||
        (bf_span_is(state, "ON") && (bf_span_is(name, "None") || name.begin == name.end))) {
        return false;
    }
    const Type* type = types;
    while (type < types + sizeof types / sizeof *types && !bf_span_is(name, type->name)) {
        ++type;
    }
    if (!bf_span_is(state, "ON") || type == types + sizeof types / sizeof *types) {
        bf_words_refuse(words,
                        "expected OFF, or ON and one of PK, LS, HS, LSC, HSC, LP, HP, LPQ, HPQ, "
                        "BP, NO, AP and IIR, not '%.*s %.*s'",
                        bf_span_shown(state), state.begin, bf_span_shown(name), name.begin);
        return false;
    }
    const bool is_rews_q = bf_span_is(bf_words_next(&(BfWords){.rest = words->rest}), "Q");
    const Values values = read_values(words);
    const bool is_shelf = type->kind == BF_EQ_LOW_SHELF || type->kind == BF_EQ_HIGH_SHELF;
    *band = (BfEqBand){type->kind, values.hz, is_shelf || type->kind == BF_EQ_PEAK ? values.db : 0,
                       values.q};
    filter->may_mean_middle = type->names_corner && !is_rews_q && !isnan(values.q);
    if (is_shelf) {
        settle_shelf(values, type->names_corner && !is_rews_q, band);
    } else if (isnan(values.q)) {
        band->q = isnan(values.octaves) ? type->q : q_of_octaves(values.octaves, values.hz, rate);
    }
    if (isnan(values.hz) || isnan(band->db)) {
        bf_words_refuse(words, "the filter has no %s", isnan(values.hz) ? "Fc" : "Gain");
    } else if (is_shelf ? !isnan(values.octaves) : !isnan(values.slope)) {
        bf_words_refuse(words, "%s takes no %s; give its Q", type->name, is_shelf ? "BW" : "slope");
    } else if (!(band->q > 1e-4 && band->q < 1e4 && band->hz > 0.01)) {
        bf_words_refuse(words, is_shelf ? "the shelf cannot have that slope"
                                        : "the filter has no Q or BW Oct that can be used");
    }
    return words->status == BF_OK;
}
