#include "plugin/editor/values.h"

#include <math.h>

#define SHORTEST_MS 0.1 // a length of 0 means all

static const BfOption phases[] = {{0, "Minimum"}, {1, "Linear"}, {0, NULL}};
static const BfOption backends[] = {{0, "Auto"}, {1, "CPU"}, {2, "OpenCL"}, {0, NULL}};
static const BfOption layouts[] = {
    {0, "Auto layout"}, {1, "Parallel"}, {2, "Split"}, {3, "True stereo"},
    {4, "HeSuVi"},      {5, "Packed"},   {0, NULL},
};
static const BfOption raw_formats[] = {
    {0, "Auto"},   {1, "32-bit float"}, {2, "64-bit float"}, {3, "16-bit"},
    {4, "24-bit"}, {5, "32-bit"},       {0, NULL},
};
static const BfOption file_rates[] = {
    {0, "Auto"},         {44100, "44.1 kHz"}, {48000, "48 kHz"},
    {88200, "88.2 kHz"}, {96000, "96 kHz"},   {176400, "176.4 kHz"},
    {192000, "192 kHz"}, {384000, "384 kHz"}, {0, NULL},
};
static const BfOption buffers[] = {
    {64, "64 frames"},
    {128, "128 frames"},
    {256, "256 frames"},
    {512, "512 frames"},
    {1024, "1024 frames"},
    {2048, "2048 frames"},
    {4096, "4096 frames"},
    {8192, "8192 frames"},
    {16384, "16384 frames"},
    {32768, "32768 frames"},
    {0, NULL},
};

const BfOption* bf_options(BfPort port, long* count)
{
    static const BfOption* const lists[BF_PORT_AUDIO] = {
        [BF_PORT_PHASE] = phases,         [BF_PORT_BACKEND] = backends,
        [BF_PORT_LAYOUT] = layouts,       [BF_PORT_RAW_FORMAT] = raw_formats,
        [BF_PORT_FILE_RATE] = file_rates, [BF_PORT_BUFFER_FRAMES] = buffers,
    };
    for (*count = 0; lists[port] && lists[port][*count].name;) {
        ++*count;
    }
    return lists[port];
}

long bf_current_option(const BfEditor* editor, BfPort port)
{
    long count = 0;
    const BfOption* options = bf_options(port, &count);
    const float value = editor->ports[port];
    long nearest = 0;
    for (long index = 1; index < count; index++) {
        if (fabsf(options[index].value - value) < fabsf(options[nearest].value - value)) {
            nearest = index;
        }
    }
    return nearest;
}

bool bf_is_idle(const BfEditor* editor, BfPort port)
{
    const double value = editor->ports[port];
    switch (port) {
    case BF_PORT_HIGHCUT:
        return value >= bf_ports[port].maximum ||
               (editor->picture.rate && value >= editor->picture.rate / 2.0);
    case BF_PORT_FILTER_LATENCY:
        return value == 0;
    case BF_PORT_BUFFER_FRAMES:
        return editor->ports[BF_PORT_BUFFERED] == 0;
    default:
        return value <= bf_ports[port].minimum;
    }
}

BfLabel bf_value_label(const BfEditor* editor, BfPort port)
{
    const double value = editor->ports[port];
    const bool is_idle = bf_is_idle(editor, port);
    long count = 0;
    const BfOption* options = bf_options(port, &count);
    if (options && options[bf_current_option(editor, port)].value == value) {
        return bf_label("%s", options[bf_current_option(editor, port)].name);
    }
    switch (port) {
    case BF_PORT_WET:
    case BF_PORT_DRY:
        return is_idle ? bf_label("Off") : bf_label_decibels(value);
    case BF_PORT_LOWCUT:
    case BF_PORT_HIGHCUT:
        return is_idle ? bf_label("Off") : bf_label_hertz(value);
    case BF_PORT_LENGTH:
        return is_idle ? bf_label("All") : bf_label_seconds(value / 1000);
    case BF_PORT_PREDELAY:
    case BF_PORT_START:
        return bf_label_seconds(value / 1000);
    case BF_PORT_FILE_RATE:
        return bf_label("%.0f Hz", value);
    default:
        return value < 0 ? bf_label("At the peak")
                         : bf_label("%.0f frame%s", value, value == 1 ? "" : "s");
    }
}

double bf_source_milliseconds(const BfEditor* editor)
{
    const BfPicture* picture = &editor->picture;
    return bf_has_impulse(editor) ? 1000.0 * picture->source_length / picture->rate : 0;
}

// The start and length knobs span only the file, so that all of their travel does something.
static double travel_end(const BfEditor* editor, BfPort port)
{
    const double source = bf_source_milliseconds(editor);
    if (source > 0 && port == BF_PORT_START) {
        return fmin(0.99 * source, bf_ports[port].maximum);
    }
    if (source > 0 && port == BF_PORT_LENGTH) {
        return bf_clamp(source - editor->ports[BF_PORT_START], SHORTEST_MS, bf_ports[port].maximum);
    }
    return bf_ports[port].maximum;
}

double bf_value_position(const BfEditor* editor, BfPort port)
{
    const double value = editor->ports[port];
    const double low = bf_ports[port].minimum;
    const double high = travel_end(editor, port);
    const double share = bf_clamp((value - low) / (high - low), 0, 1);
    switch (port) {
    case BF_PORT_WET:
    case BF_PORT_DRY:
        return 1 - sqrt(1 - share);
    case BF_PORT_LOWCUT:
    case BF_PORT_HIGHCUT:
        return log(value / low) / log(high / low);
    case BF_PORT_LENGTH:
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

float bf_position_value(const BfEditor* editor, BfPort port, double position)
{
    position = bf_clamp(position, 0, 1);
    const double low = bf_ports[port].minimum;
    const double high = travel_end(editor, port);
    switch (port) {
    case BF_PORT_WET:
    case BF_PORT_DRY:
        return (float)(round(10 * (high - (high - low) * pow(1 - position, 2))) / 10);
    case BF_PORT_LOWCUT:
    case BF_PORT_HIGHCUT:
        return bf_round_value(low * pow(high / low, position));
    case BF_PORT_LENGTH:
        return position < 1 ? bf_round_value(fmax(high * pow(position, 2), SHORTEST_MS)) : 0;
    case BF_PORT_FILTER_LATENCY:
        return (float)round(low + (high - low) * pow(position, 3));
    default:
        return bf_round_value(high * pow(position, 3));
    }
}

float bf_nudged_value(const BfEditor* editor, BfPort port, int direction, bool is_fine)
{
    const float value = editor->ports[port];
    long count = 0;
    const BfOption* options = bf_options(port, &count);
    if (options) {
        const long index = bf_current_option(editor, port) + direction;
        return index >= 0 && index < count ? options[index].value : value;
    }
    if (port == BF_PORT_WET || port == BF_PORT_DRY) {
        return (roundf(value * 10) + (float)(direction * (is_fine ? 1 : 10))) / 10;
    }
    if (bf_ports[port].is_integer && (is_fine || value < 16)) {
        return value + (float)direction;
    }
    // Rounding can swallow a notch, so go on until the value moves.
    const double notch = direction * (is_fine ? 0.001 : 0.02);
    double position = bf_value_position(editor, port);
    float nudged = 0;
    do {
        position += notch;
        nudged = bf_position_value(editor, port, position);
    } while (nudged == value && position > 0 && position < 1);
    return nudged;
}
