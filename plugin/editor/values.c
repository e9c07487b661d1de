#include "plugin/editor/values.h"

#include <math.h>

#define SHORTEST_MS 0.1 // a length of 0 means all

// The parameter takes any rate, and the menu offers the usual ones.
static const BfOption file_rates[] = {
    {0, "Auto"},         {44100, "44.1 kHz"}, {48000, "48 kHz"},
    {88200, "88.2 kHz"}, {96000, "96 kHz"},   {176400, "176.4 kHz"},
    {192000, "192 kHz"}, {384000, "384 kHz"}, {0, NULL},
};

const BfOption* bf_options(BfParameter parameter, long* count)
{
    const BfParameterInfo* info = &bf_parameters[parameter];
    const BfOption* options = parameter == BF_PARAM_FILE_RATE  ? file_rates
                              : info->scale == BF_SCALE_CHOICE ? info->options
                                                               : NULL;
    for (*count = 0; options && options[*count].name;) {
        ++*count;
    }
    return options;
}

long bf_current_option(const BfEditor* editor, BfParameter parameter)
{
    long count = 0;
    const BfOption* options = bf_options(parameter, &count);
    const float value = editor->values[parameter];
    long nearest = 0;
    for (long index = 1; index < count; index++) {
        if (fabsf(options[index].value - value) < fabsf(options[nearest].value - value)) {
            nearest = index;
        }
    }
    return nearest;
}

bool bf_is_idle(const BfEditor* editor, BfParameter parameter)
{
    const double value = editor->values[parameter];
    switch (parameter) {
    case BF_PARAM_HIGHCUT:
        return value >= bf_parameters[parameter].maximum ||
               (editor->picture.rate && value >= editor->picture.rate / 2.0);
    case BF_PARAM_FILTER_LATENCY:
        return value == 0;
    case BF_PARAM_BUFFER_FRAMES:
        return editor->values[BF_PARAM_BUFFERED] == 0;
    default:
        return value <= bf_parameters[parameter].minimum;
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
    switch (info->unit) {
    case BF_UNIT_DB:
        return bf_label_decibels(value);
    case BF_UNIT_HZ:
        return info->scale == BF_SCALE_INTEGER ? bf_label("%.0f Hz", value) : bf_label_hertz(value);
    case BF_UNIT_MS:
        return bf_label_seconds(value / 1000);
    case BF_UNIT_FRAME:
        return bf_label("%.0f frame%s", value, value == 1 ? "" : "s");
    default:
        return bf_label("%g", value);
    }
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

double bf_value_position(const BfEditor* editor, BfParameter parameter)
{
    const double value = editor->values[parameter];
    const double low = bf_parameters[parameter].minimum;
    const double high = travel_end(editor, parameter);
    const double share = bf_clamp((value - low) / (high - low), 0, 1);
    switch (parameter) {
    case BF_PARAM_WET:
    case BF_PARAM_DRY:
        return 1 - sqrt(1 - share);
    case BF_PARAM_LOWCUT:
    case BF_PARAM_HIGHCUT:
        return log(value / low) / log(high / low);
    case BF_PARAM_LENGTH:
        return value > 0 ? sqrt(share) : 1;
    default:
        return cbrt(share);
    }
}

float bf_round_value(double value)
{
    if (value < 1) {
        return (float)(round(value * 100) / 100);
    }
    const double unit = pow(10, floor(log10(value)) - 2);
    return (float)(round(value / unit) * unit);
}

float bf_position_value(const BfEditor* editor, BfParameter parameter, double position)
{
    position = bf_clamp(position, 0, 1);
    const double low = bf_parameters[parameter].minimum;
    const double high = travel_end(editor, parameter);
    switch (parameter) {
    case BF_PARAM_WET:
    case BF_PARAM_DRY:
        return (float)(round(10 * (high - (high - low) * pow(1 - position, 2))) / 10);
    case BF_PARAM_LOWCUT:
    case BF_PARAM_HIGHCUT:
        return bf_round_value(low * pow(high / low, position));
    case BF_PARAM_LENGTH:
        return position < 1 ? bf_round_value(fmax(high * pow(position, 2), SHORTEST_MS)) : 0;
    case BF_PARAM_FILTER_LATENCY:
        return (float)round(low + (high - low) * pow(position, 3));
    default:
        return bf_round_value(high * pow(position, 3));
    }
}

float bf_nudged_value(const BfEditor* editor, BfParameter parameter, int direction, bool is_fine)
{
    const float value = editor->values[parameter];
    long count = 0;
    const BfOption* options = bf_options(parameter, &count);
    if (options) {
        const long index = bf_current_option(editor, parameter) + direction;
        return index >= 0 && index < count ? options[index].value : value;
    }
    if (parameter == BF_PARAM_WET || parameter == BF_PARAM_DRY) {
        return (roundf(value * 10) + (float)(direction * (is_fine ? 1 : 10))) / 10;
    }
    if (bf_parameters[parameter].scale == BF_SCALE_INTEGER && (is_fine || value < 16)) {
        return value + (float)direction;
    }
    // Rounding can swallow a notch, so go on until the value moves.
    const double notch = direction * (is_fine ? 0.001 : 0.02);
    double position = bf_value_position(editor, parameter);
    float nudged = 0;
    do {
        position += notch;
        nudged = bf_position_value(editor, parameter, position);
    } while (nudged == value && position > 0 && position < 1);
    return nudged;
}
