#include "plugin/editor/layout.h"

#include <stddef.h>

// clang-format off
const BfWidget bf_widgets[BF_WIDGET_COUNT] = {
    [BF_WIDGET_PREVIOUS] = {BF_KIND_BUTTON, 0, {142, 14, 34, 36}, NULL,
        "The previous file in the folder, or the previous preset"},
    [BF_WIDGET_NAME] = {BF_KIND_BUTTON, 0, {178, 14, 388, 36}, NULL,
        "Click to browse the folder, or turn the wheel to step through it"},
    [BF_WIDGET_NEXT] = {BF_KIND_BUTTON, 0, {568, 14, 34, 36}, NULL,
        "The next file in the folder, or the next preset"},
    [BF_WIDGET_OPEN] = {BF_KIND_BUTTON, 0, {614, 14, 74, 36}, "Open…",
        "Load a sound file, a text filter or a config. You can also drop one on this window"},
    [BF_WIDGET_PRESETS] = {BF_KIND_BUTTON, 0, {694, 14, 86, 36}, "Presets",
        "Load a built-in filter"},
    [BF_WIDGET_CLEAR] = {BF_KIND_BUTTON, 0, {786, 14, 68, 36}, "Clear",
        "Unload the filter, so that the input passes through the cuts alone"},
    [BF_WIDGET_ENABLED] = {BF_KIND_SWITCH, BF_PARAM_ENABLED, {864, 14, 80, 36}, "On",
        "Off is a click-free bypass with the same latency"},

    [BF_WIDGET_PREDELAY] = {BF_KIND_KNOB, BF_PARAM_PREDELAY, {24, 368, 82, 94}, "Pre-delay",
        "Silence before the filter"},
    [BF_WIDGET_START] = {BF_KIND_KNOB, BF_PARAM_START, {106, 368, 82, 94}, "Start",
        "How much to cut from the front"},
    [BF_WIDGET_LENGTH] = {BF_KIND_KNOB, BF_PARAM_LENGTH, {188, 368, 82, 94}, "Length",
        "How much to keep after the start"},
    [BF_WIDGET_LAYOUT] = {BF_KIND_MENU, BF_PARAM_LAYOUT, {302, 434, 136, 24}, NULL,
        "How the file's channels join the inputs to the outputs"},

    [BF_WIDGET_LOWCUT] = {BF_KIND_KNOB, BF_PARAM_LOWCUT, {488, 368, 82, 94}, "Low cut",
        "Removes what lies below"},
    [BF_WIDGET_HIGHCUT] = {BF_KIND_KNOB, BF_PARAM_HIGHCUT, {590, 368, 82, 94}, "High cut",
        "Removes what lies above"},
    [BF_WIDGET_PHASE] = {BF_KIND_SEGMENTS, BF_PARAM_PHASE, {548, 340, 140, 22}, NULL,
        "The phase of the cuts: minimum adds no latency, linear keeps the waveform's shape"},

    [BF_WIDGET_DRY] = {BF_KIND_KNOB, BF_PARAM_DRY, {734, 368, 82, 94}, "Dry",
        "The level of the unfiltered input"},
    [BF_WIDGET_WET] = {BF_KIND_KNOB, BF_PARAM_WET, {836, 368, 82, 94}, "Wet",
        "The level of the filtered sound"},
    [BF_WIDGET_NORMALIZE] = {BF_KIND_SWITCH, BF_PARAM_NORMALIZE, {828, 340, 106, 22}, "Normalize",
        "Scales the filter to unit energy, so that files compare at one loudness"},

    [BF_WIDGET_RAW_FORMAT] = {BF_KIND_MENU, BF_PARAM_RAW_FORMAT, {30, 536, 130, 24}, "Raw format",
        "The samples of a file with no header"},
    [BF_WIDGET_FILE_RATE] = {BF_KIND_MENU, BF_PARAM_FILE_RATE, {169, 536, 130, 24}, "Sample rate",
        "The rate of a file that does not give one"},
    [BF_WIDGET_FILTER_LATENCY] = {BF_KIND_NUMBER, BF_PARAM_FILTER_LATENCY, {308, 536, 130, 24},
        "Filter latency", "The file's own delay, for the host to compensate; below 0, its peak"},

    [BF_WIDGET_BACKEND] = {BF_KIND_SEGMENTS, BF_PARAM_BACKEND, {476, 536, 204, 24}, NULL,
        "Auto uses a GPU when the work repays it"},
    [BF_WIDGET_BUFFERED] = {BF_KIND_SWITCH, BF_PARAM_BUFFERED, {700, 536, 98, 24}, "Buffered",
        "Allows latency, to save CPU or to put the whole filter on the device"},
    [BF_WIDGET_BUFFER_FRAMES] = {BF_KIND_MENU, BF_PARAM_BUFFER_FRAMES, {804, 536, 126, 24}, NULL,
        "The latency that Buffered adds"},

    [BF_WIDGET_DETAILS] = {BF_KIND_BUTTON, 0, {874, 586, 70, 24}, "Details",
        "The file's whole path, all notes on it, and why this device"},

    [BF_WIDGET_START_HANDLE] = {.kind = BF_KIND_HANDLE, .parameter = BF_PARAM_START,
        .hint = "Where the filter starts"},
    [BF_WIDGET_LENGTH_HANDLE] = {.kind = BF_KIND_HANDLE, .parameter = BF_PARAM_LENGTH,
        .hint = "Where the filter ends"},
    [BF_WIDGET_LOWCUT_HANDLE] = {.kind = BF_KIND_HANDLE, .parameter = BF_PARAM_LOWCUT,
        .hint = "The low cut"},
    [BF_WIDGET_HIGHCUT_HANDLE] = {.kind = BF_KIND_HANDLE, .parameter = BF_PARAM_HIGHCUT,
        .hint = "The high cut"},
};
// clang-format on
