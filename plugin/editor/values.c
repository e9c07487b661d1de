#include "plugin/editor/values.h"

#include "dsp/base/number.h"
#include "dsp/design/tone.h"

#include <math.h>
#include <string.h>
#include <strings.h>

#define SHORTEST_MS 0.1 // a length of 0 means all
#define DIGITS "0123456789"

// The parameter takes any rate, and the menu offers the usual ones.
static const BfOption file_rates[] = {
    {0, "Auto"},         {44100, "44.1 kHz"}, {48000, "48 kHz"},
    {88200, "88.2 kHz"}, {96000, "96 kHz"},   {176400, "176.4 kHz"},
    {192000, "192 kHz"}, {384000, "384 kHz"}, {0, NULL},
};

// While there is no file, or one has been refused, any layout may be the one that is needed.
static bool is_offered(const BfEditor* editor, BfParameter parameter, float value)
{
    const uint32_t layouts = editor->facts.layouts;
    return parameter != BF_PARAM_LAYOUT || value == editor->values[parameter] || !layouts ||
           editor->texts[BF_TEXT_ERROR][0] || layouts >> (unsigned)value & 1;
}

BfOptions bf_options(const BfEditor* editor, BfParameter parameter)
{
    const BfParameterInfo* info = &bf_parameters[parameter];
    const BfOption* option = parameter == BF_PARAM_FILE_RATE  ? file_rates
                             : info->scale == BF_SCALE_CHOICE ? info->options
                                                              : NULL;
    const float value = editor->values[parameter];
    BfOptions options = {0};
    for (; option && option->name && options.count < BF_MOST_OPTIONS; option++) {
        if (is_offered(editor, parameter, option->value)) {
            options.at[options.count] = *option;
            const bool is_nearer =
                fabsf(option->value - value) < fabsf(options.at[options.nearest].value - value);
            options.nearest = is_nearer ? options.count : options.nearest;
            options.count++;
        }
    }
    return options;
}

float bf_resting_value(BfParameter parameter)
{
    const BfParameterInfo* info = &bf_parameters[parameter];
    return parameter == BF_PARAM_WET || parameter == BF_PARAM_MIX || info->scale == BF_SCALE_TOGGLE
               ? info->minimum
               : info->initial;
}

bool bf_is_idle(const BfEditor* editor, BfParameter parameter)
{
    const float* values = editor->values;
    const uint32_t rate = editor->facts.rate;
    switch (parameter) {
    case BF_PARAM_HIGHCUT:
        return values[parameter] == bf_resting_value(parameter) ||
               (rate && values[parameter] >= BF_HIGHEST_TONE * rate);
    case BF_PARAM_SLOPE:
        return values[BF_PARAM_PHASE] > 0 ||
               (bf_is_idle(editor, BF_PARAM_LOWCUT) && bf_is_idle(editor, BF_PARAM_HIGHCUT));
    case BF_PARAM_LOW_SHELF_HZ:
        return bf_is_idle(editor, BF_PARAM_LOW_SHELF);
    case BF_PARAM_HIGH_SHELF_HZ:
        return bf_is_idle(editor, BF_PARAM_HIGH_SHELF);
    case BF_PARAM_BUFFER_FRAMES:
        return bf_is_idle(editor, BF_PARAM_BUFFERED);
    case BF_PARAM_IR_GAIN:
        return values[parameter] == 0 ||
               (!editor->texts[BF_TEXT_SECOND][0] &&
                (values[BF_PARAM_MATCH] > 0 || values[BF_PARAM_NORMALIZE] > 0));
    case BF_PARAM_SECOND_GAIN:
        return values[parameter] == 0;
    case BF_PARAM_BLEND:
        return !editor->texts[BF_TEXT_SECOND][0];
    default:
        return values[parameter] == bf_resting_value(parameter);
    }
}

BfLabel bf_number_label(BfParameter parameter, double value)
{
    const BfParameterInfo* info = &bf_parameters[parameter];
    const char* sign = bf_sign_text(value);
    switch (info->unit) {
    case BF_UNIT_DB:
        return bf_label_decibels(value);
    case BF_UNIT_HZ:
        return info->scale == BF_SCALE_INTEGER ? bf_label("%.0f Hz", value) : bf_label_hertz(value);
    case BF_UNIT_MS:
        return info->minimum < 0 ? bf_label("%s%.2f ms", sign, fabs(value))
                                 : bf_label_seconds(value / 1000);
    case BF_UNIT_FRAME:
        return bf_label("%.0f frame%s", value, value == 1 ? "" : "s");
    case BF_UNIT_PC:
        return info->minimum < 0 ? bf_label("%c %.3g", value < 0 ? 'L' : 'R', fabs(value))
                                 : bf_label("%.3g%%", value);
    case BF_UNIT_DEGREE:
        return bf_label("%s%.0f°", bf_sign_text(round(value)), fabs(value));
    default:
        return bf_label("%g", value);
    }
}

BfLabel bf_value_label(const BfEditor* editor, BfParameter parameter)
{
    const BfParameterInfo* info = &bf_parameters[parameter];
    const bool is_off = parameter == BF_PARAM_HIGHCUT && bf_is_idle(editor, parameter);
    const double value = is_off ? info->maximum : editor->values[parameter];
    const bool counts_frames = info->unit == BF_UNIT_FRAME && value >= 0;
    const BfOption* option = parameter == BF_PARAM_FILE_RATE ? file_rates : info->options;
    for (; option->name && !counts_frames; option++) {
        if (option->value == value) {
            return bf_label("%s", option->name);
        }
    }
    return bf_number_label(parameter, value);
}

static BfLabel without_spaces(const char* text)
{
    BfLabel packed = {""};
    for (size_t length = 0; *text && length + 1 < sizeof packed.text; text++) {
        if (*text != ' ') {
            packed.text[length++] = *text;
        }
    }
    return packed;
}

// What the letters beside a number multiply it by; 0 if they are no unit of this parameter.
static double factor_of(const BfParameterInfo* info, const char* letters)
{
    static const struct {
        BfUnit unit;
        const char* letters;
        double factor;
    } units[] = {
        {BF_UNIT_DB, "db", 1},     {BF_UNIT_HZ, "hz", 1},        {BF_UNIT_HZ, "k", 1000},
        {BF_UNIT_HZ, "khz", 1000}, {BF_UNIT_MS, "ms", 1},        {BF_UNIT_MS, "s", 1000},
        {BF_UNIT_PC, "%", 1},      {BF_UNIT_FRAME, "frames", 1}, {BF_UNIT_DEGREE, "°", 1},
    };
    for (size_t index = 0; index < sizeof units / sizeof *units; index++) {
        if (units[index].unit == info->unit && strcasecmp(letters, units[index].letters) == 0) {
            return units[index].factor;
        }
    }
    const bool is_pan = info->unit == BF_UNIT_PC && info->minimum < 0;
    if (is_pan && strcasecmp(letters, "l") == 0) {
        return -1;
    }
    return !letters[0] || (is_pan && strcasecmp(letters, "r") == 0);
}

// "1,500" is 1.5 in one country and 1500 in the next.
static bool is_ambiguous(const char* number)
{
    const char* whole = number + strspn(number, "+-");
    const char* comma = strchr(number, ',');
    return comma && comma > whole && *whole != '0' && strspn(comma + 1, DIGITS) == 3;
}

bool bf_read_typed(BfParameter parameter, const char* text, float* value, BfLabel* reason)
{
    const BfParameterInfo* info = &bf_parameters[parameter];
    const BfLabel packed = without_spaces(text);
    for (const BfOption* option = info->options; option->name; option++) {
        if (strcasecmp(packed.text, without_spaces(option->name).text) == 0) {
            *value = option->value;
            return true;
        }
    }
    const int before = (int)strspn(packed.text, "LRlr");
    const int length = (int)strspn(packed.text + before, "+-.," DIGITS);
    BfLabel digits = bf_label("%.*s", length, packed.text + before);
    const BfLabel letters = bf_label("%.*s%s", before, packed.text, packed.text + before + length);
    if (is_ambiguous(digits.text)) {
        *reason = bf_label("%s: %.20s can be read in two ways; use a point, or no comma",
                           info->name, digits.text);
        return false;
    }
    char* comma = strchr(digits.text, ',');
    if (comma) {
        *comma = '.';
    }
    double number = 0;
    const double factor = factor_of(info, letters.text);
    const bool is_number = factor != 0 && bf_parse_number(digits.text, &number);
    number *= factor;
    // As on its port, a cut at 0 Hz is no cut.
    const bool is_cut = parameter == BF_PARAM_LOWCUT || parameter == BF_PARAM_HIGHCUT;
    if (!is_number ||
        ((number < info->minimum || number > info->maximum) && !(is_cut && number == 0))) {
        *reason = bf_label("%s takes %s to %s", info->name,
                           bf_number_label(parameter, info->minimum).text,
                           bf_number_label(parameter, info->maximum).text);
        return false;
    }
    *value = bf_parameter_clamp(parameter, (float)number);
    return true;
}

double bf_source_milliseconds(const BfEditor* editor)
{
    const BfPicture* picture = &editor->picture;
    return bf_has_impulse(editor) ? 1000.0 * picture->source_length / picture->rate : 0;
}

// The start and length knobs span only the file, so that all of their travel does something.
static double travel_end(const BfEditor* editor, BfParameter parameter)
{
    const double source = bf_source_milliseconds(editor);
    if (source > 0 && parameter == BF_PARAM_START) {
        return fmin(0.99 * source, bf_parameters[parameter].maximum);
    }
    if (source > 0 && parameter == BF_PARAM_LENGTH) {
        return bf_clamp(source - editor->values[BF_PARAM_START], SHORTEST_MS,
                        bf_parameters[parameter].maximum);
    }
    return bf_parameters[parameter].maximum;
}

// The others have their default in the middle of their travel.
static bool runs_one_way(BfParameter parameter)
{
    const BfParameterInfo* info = &bf_parameters[parameter];
    return info->unit == BF_UNIT_FRAME || bf_resting_value(parameter) == info->minimum;
}

// Times are wanted finely near 0.
static double taper_of(BfParameter parameter)
{
    const BfUnit unit = bf_parameters[parameter].unit;
    return parameter == BF_PARAM_LENGTH ? 2 : unit == BF_UNIT_MS || unit == BF_UNIT_FRAME ? 3 : 1;
}

double bf_value_position(const BfEditor* editor, BfParameter parameter, double value)
{
    const BfParameterInfo* info = &bf_parameters[parameter];
    const double low = info->minimum;
    const double high = travel_end(editor, parameter);
    const double share = bf_clamp((value - low) / (high - low), 0, 1);
    if (parameter == BF_PARAM_WET || parameter == BF_PARAM_DRY) {
        return 1 - sqrt(1 - share);
    }
    if (info->scale == BF_SCALE_LOGARITHMIC) {
        return log(value / low) / log(high / low);
    }
    if (runs_one_way(parameter)) {
        return parameter == BF_PARAM_LENGTH && value == 0 ? 1 : pow(share, 1 / taper_of(parameter));
    }
    const double away = value - info->initial;
    const double side = away / ((away < 0 ? low : high) - info->initial);
    return 0.5 + copysign(pow(side, 1 / taper_of(parameter)), away) / 2;
}

float bf_round_value(double value)
{
    const double unit = fabs(value) < 1 ? 0.01 : pow(10, floor(log10(fabs(value))) - 2);
    return (float)(round(value / unit) * unit) + 0.0F;
}

static double exact_value(const BfEditor* editor, BfParameter parameter, double position)
{
    const BfParameterInfo* info = &bf_parameters[parameter];
    const double low = info->minimum;
    const double high = travel_end(editor, parameter);
    if (parameter == BF_PARAM_WET || parameter == BF_PARAM_DRY) {
        return high - (high - low) * pow(1 - position, 2);
    }
    if (info->scale == BF_SCALE_LOGARITHMIC) {
        return low * pow(high / low, position);
    }
    if (parameter == BF_PARAM_LENGTH) {
        return position < 1 ? fmax(high * pow(position, taper_of(parameter)), SHORTEST_MS) : 0;
    }
    if (runs_one_way(parameter)) {
        return low + (high - low) * pow(position, taper_of(parameter));
    }
    const double side = pow(fabs(2 * position - 1), taper_of(parameter));
    return info->initial + side * ((position < 0.5 ? low : high) - info->initial);
}

float bf_position_value(const BfEditor* editor, BfParameter parameter, double position)
{
    const double value = exact_value(editor, parameter, bf_clamp(position, 0, 1));
    switch (bf_parameters[parameter].unit) {
    case BF_UNIT_DB:
        return (float)(round(10 * value) / 10);
    case BF_UNIT_MS:
    case BF_UNIT_HZ:
        return bf_round_value(value);
    default:
        return (float)round(value);
    }
}

// The spacing of the round numbers around `size`: 100, 110 ... 200, 220 ... 500, 550 ... 1000.
static double notch_at(const BfEditor* editor, BfParameter parameter, double size, bool is_fine)
{
    const BfParameterInfo* info = &bf_parameters[parameter];
    if (info->unit == BF_UNIT_DB) {
        return is_fine ? 0.1 : 1;
    }
    if (info->unit == BF_UNIT_PC || info->unit == BF_UNIT_DEGREE) {
        return is_fine ? 1 : 5;
    }
    const double decade = pow(10, floor(log10(fmax(size, SHORTEST_MS))));
    const double notch = decade * (size < 2 * decade ? 0.1 : size < 5 * decade ? 0.2 : 0.5);
    if (info->unit == BF_UNIT_FRAME) {
        return is_fine ? 1 : fmax(notch, 1);
    }
    const double least = travel_end(editor, parameter) >= 1000 ? 1 : SHORTEST_MS;
    return is_fine ? fmax(decade / 100, least / 10) : fmax(notch, least);
}

float bf_nudged_value(const BfEditor* editor, BfParameter parameter, int direction, bool is_fine)
{
    const BfParameterInfo* info = &bf_parameters[parameter];
    double value = editor->values[parameter];
    const BfOptions options = bf_options(editor, parameter);
    if (options.count) {
        const long index = options.nearest + direction;
        return index >= 0 && index < options.count ? options.at[index].value : (float)value;
    }
    if (info->scale == BF_SCALE_TOGGLE) {
        return direction > 0 ? 1 : 0;
    }
    // Past these ends, Length and High cut are off.
    const bool has_rate = parameter == BF_PARAM_HIGHCUT && editor->facts.rate;
    const double end = has_rate ? fmin(info->maximum, BF_HIGHEST_TONE * editor->facts.rate)
                                : travel_end(editor, parameter);
    const bool ends_off = parameter == BF_PARAM_LENGTH || parameter == BF_PARAM_HIGHCUT;
    value = ends_off && bf_is_idle(editor, parameter) ? end : value;
    // A float lies a hair beside the round number that it stands for.
    const double moved = value + direction * fmax(fabs(value) * 1e-6, 1e-6);
    const double notch = notch_at(editor, parameter, fabs(moved), is_fine);
    const double next = notch * (direction > 0 ? ceil(moved / notch) : floor(moved / notch));
    if (ends_off) {
        return next >= end ? info->initial : (float)fmax(next, SHORTEST_MS);
    }
    return (float)(next > end && direction > 0 ? fmax(value, bf_round_value(end)) : next) + 0.0F;
}
