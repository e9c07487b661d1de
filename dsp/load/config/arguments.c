#include "dsp/load/config/arguments.h"

#include "dsp/base/limits.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// Points may lie past half the rate, so that one curve serves every rate.
static const BfQuantity point_frequency = {"a frequency", 0, 1e6, " Hz"};

BfArguments bf_arguments_start(const char* command, BfWords rest)
{
    BfArguments arguments = {command, rest, .options = rest.rest};
    while (!bf_words_at_end(&rest) && !bf_span_has(bf_words_next(&rest), '=')) {
        arguments.options = rest.rest;
    }
    arguments.values.rest =
        bf_span_trim((BfSpan){arguments.values.rest.begin, arguments.options.begin});
    return arguments;
}

// A value in quotes may have blanks in it.
static BfSpan next_option(BfWords* options)
{
    const BfSpan rest = options->rest;
    BfSpan word = bf_words_next(options);
    BfSpan value = word;
    bf_span_split(&value, '=');
    if (bf_span_begins(value, "\"") || bf_span_begins(value, "'")) {
        BfWords quoted = {.rest = {value.begin, rest.end}};
        bf_words_name(&quoted, "", false, &(BfName){0});
        if (quoted.status == BF_OK) {
            word = bf_span_trim((BfSpan){word.begin, quoted.rest.begin});
            options->rest = quoted.rest;
        }
    }
    return word;
}

BfStatus bf_arguments_finish(BfArguments* arguments)
{
    for (BfWords options = {.rest = arguments->options}; !bf_words_at_end(&options);) {
        const BfSpan word = next_option(&options);
        const BfSpan before = bf_span_split(&(BfSpan){word.begin, word.end}, '=');
        char name[32];
        snprintf(name, sizeof name, " %.*s=", bf_span_shown(before), before.begin);
        if (!bf_span_has(word, '=')) {
            bf_words_refuse(&arguments->values, "\"%.*s\" follows an option, and is not NAME=VALUE",
                            bf_span_shown(word), word.begin);
        } else if (!strcasestr(arguments->known, name)) {
            bf_words_refuse(&arguments->values, "%s has no option \"%.*s\"; it takes%s",
                            arguments->command, bf_span_shown(word), word.begin, arguments->known);
        }
    }
    return arguments->values.status;
}

// Like "1,000". Frequencies and times, unlike linear gains, do run into thousands.
static bool may_be_thousands(BfSpan number)
{
    const BfSpan before = bf_span_split(&number, ',');
    return bf_span_length(number) == 3 && !bf_span_is(before, "0") && !bf_span_is(before, "-0");
}

double bf_read_number(BfArguments* arguments, BfSpan word, BfQuantity quantity)
{
    BfWords* words = &arguments->values;
    const int shown = bf_span_shown(word);
    double value = 0;
    if (!bf_span_number(word, &value)) {
        bf_words_refuse(words, "%s must be a number, not \"%.*s\"", quantity.name, shown,
                        word.begin);
    } else if (may_be_thousands(word) && !arguments->has_decimal_commas) {
        bf_words_refuse(words,
                        "in \"%.*s\" a comma could mark decimals or thousands, so write a decimal "
                        "point and no other mark",
                        shown, word.begin);
    } else if (!quantity.unit && value != floor(value)) {
        bf_words_refuse(words, "%s must be a whole number, not %.*s", quantity.name, shown,
                        word.begin);
    } else if (value < quantity.least || value > quantity.most) {
        bf_words_refuse(words, "%s must be from %.10g to %.10g%s, not %.*s", quantity.name,
                        quantity.least, quantity.most, quantity.unit ? quantity.unit : "", shown,
                        word.begin);
    }
    return words->status == BF_OK ? value : quantity.least;
}

void bf_arguments_refuse_form(BfArguments* arguments, const char* form)
{
    bf_words_refuse(&arguments->values, "expected %s %s [NAME=VALUE...]", arguments->command, form);
}

static size_t count_words(BfWords words)
{
    size_t count = 0;
    for (; !bf_words_at_end(&words); ++count) {
        bf_words_next(&words);
    }
    return count;
}

size_t bf_read_numbers(BfArguments* arguments, const char* form, size_t least, size_t most,
                       BfQuantity quantity, double* numbers)
{
    const size_t count = count_words(arguments->values);
    if (count < least || count > most) {
        bf_arguments_refuse_form(arguments, form);
        return 0;
    }
    for (size_t v = 0; v < count; ++v) {
        numbers[v] = bf_read_number(arguments, bf_words_next(&arguments->values), quantity);
    }
    return count;
}

// With room for a point in each word.
static BfCurve new_curve(BfWords* words)
{
    const BfCurve curve = {calloc(count_words(*words) + 1, sizeof(BfPoint)), 0};
    if (!curve.points && words->status == BF_OK) {
        words->status = BF_FAIL_MEMORY(words->error);
    }
    return curve;
}

static void add_point(BfArguments* arguments, BfCurve* curve, BfSpan hz, BfSpan value,
                      BfQuantity quantity)
{
    BfPoint* point = &curve->points[curve->count++];
    point->hz = bf_read_number(arguments, hz, point_frequency);
    point->value = bf_read_number(arguments, value, quantity);
}

BfCurve bf_read_curve(BfArguments* arguments, const char* form, BfQuantity quantity)
{
    BfCurve curve = new_curve(&arguments->values);
    while (curve.points && !bf_words_at_end(&arguments->values)) {
        BfSpan word = bf_words_next(&arguments->values);
        if (!bf_span_has(word, ':')) {
            bf_arguments_refuse_form(arguments, form);
        }
        const BfSpan hz = bf_span_split(&word, ':');
        add_point(arguments, &curve, hz, word, quantity);
        const BfPoint* point = &curve.points[curve.count - 1];
        if (point->hz == 0) {
            bf_words_refuse(&arguments->values, "a frequency must be over 0 Hz");
        } else if (curve.count > 1 && point->hz <= point[-1].hz) {
            bf_words_refuse(&arguments->values, "frequencies must rise, but %g Hz follows %g Hz",
                            point->hz, point[-1].hz);
        }
    }
    if (curve.count == 0) {
        bf_arguments_refuse_form(arguments, form);
    }
    return curve;
}

BfCurve bf_read_graphic_eq(BfArguments* arguments, BfQuantity quantity)
{
    BfWords* words = &arguments->values;
    BfCurve curve = new_curve(words);
    // Semicolons part the points here, so in a line with no decimal point a comma can only be one.
    arguments->has_decimal_commas = !bf_span_has(words->rest, '.');
    while (curve.points && !bf_words_at_end(words)) {
        BfWords point = {.rest = bf_span_trim(bf_span_split(&words->rest, ';'))};
        const size_t count = count_words(point);
        if (count == 2) {
            const BfSpan hz = bf_words_next(&point);
            add_point(arguments, &curve, hz, bf_words_next(&point), quantity);
        } else if (count) {
            bf_words_refuse(words, "point %zu of GraphicEQ is not \"HZ DB;\"", curve.count + 1);
        }
    }
    curve.count += curve.points && !curve.count; // with no points it is flat
    bf_curve_put_in_order(&curve);
    return curve;
}

bool bf_read_word(BfArguments* arguments, const char* name, BfSpan* value)
{
    const size_t used = strlen(arguments->known);
    snprintf(arguments->known + used, sizeof arguments->known - used, " %s=", name);
    bool is_found = false;
    for (BfWords options = {.rest = arguments->options}; !bf_words_at_end(&options);) {
        BfSpan word = next_option(&options);
        if (bf_span_has(word, '=') && bf_span_is(bf_span_split(&word, '='), name)) {
            if (is_found) {
                bf_words_refuse(&arguments->values, "%s= is given twice", name);
            }
            is_found = true;
            *value = word;
        }
    }
    return is_found;
}

double bf_read_option(BfArguments* arguments, BfQuantity quantity, double otherwise)
{
    BfSpan value;
    return bf_read_word(arguments, quantity.name, &value)
               ? bf_read_number(arguments, value, quantity)
               : otherwise;
}

bool bf_read_choice(BfArguments* arguments, const char* name, const char* usual, const char* other)
{
    BfSpan value = bf_span_of(usual);
    if (bf_read_word(arguments, name, &value) && !bf_span_is(value, usual) &&
        !bf_span_is(value, other)) {
        bf_words_refuse(&arguments->values, "%s must be %s or %s, not \"%.*s\"", name, usual, other,
                        bf_span_shown(value), value.begin);
    }
    return bf_span_is(value, other);
}

BfLineOptions bf_read_line_options(BfArguments* arguments)
{
    BfLineOptions line = {0};
    line.in = (uint32_t)bf_read_option(arguments, (BfQuantity){"in", 1, BF_MAX_CHANNELS, NULL}, 0);
    line.out =
        (uint32_t)bf_read_option(arguments, (BfQuantity){"out", 1, BF_MAX_CHANNELS, NULL}, 0);
    if (!line.in != !line.out) {
        bf_words_refuse(&arguments->values, "in= and out= go together");
    }
    const double db = bf_read_option(arguments, (BfQuantity){"gain", -200, 60, " dB"}, 0);
    line.delay_ms = bf_read_option(arguments, (BfQuantity){"delay", 0, BF_LONGEST_MS, " ms"}, 0);
    line.is_inverted = bf_read_choice(arguments, "polarity", "normal", "inverted");
    line.is_added = bf_read_choice(arguments, "add", "no", "yes");
    line.gain = (line.is_inverted ? -1 : 1) * pow(10, db / 20);
    return line;
}
