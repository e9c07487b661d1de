#include "plugin/editor/layout.h"

#include <stddef.h>

// clang-format off
#define BUTTON(id, x, y, width, height, label, hint) \
    [BF_WIDGET_##id] = {BF_KIND_BUTTON, 0, {x, y, width, height}, label, hint}
#define CONTROL(id, kind, x, y, width, height, label) \
    [BF_WIDGET_##id] = {BF_KIND_##kind, BF_PARAM_##id, {x, y, width, height}, label, NULL}
#define HANDLE(id) [BF_WIDGET_##id##_HANDLE] = {.kind = BF_KIND_HANDLE, .parameter = BF_PARAM_##id}

const BfWidget bf_widgets[BF_WIDGET_COUNT] = {
    BUTTON(PREVIOUS,   134, 14,  28, 36, NULL, "The previous file in the folder, or the previous preset"),
    BUTTON(CLEAR,      388, 20,  24, 24, NULL, "Unload the filter, so that the input passes through Tone alone"),
    BUTTON(NAME,       164, 14, 252, 36, NULL, "Click to browse the folder, or turn the wheel to step through it"),
    BUTTON(NEXT,       418, 14,  28, 36, NULL, "The next file in the folder, or the next preset"),
    CONTROL(IR_GAIN, NUMBER, 450, 14, 108, 36, "Gain"),
    BUTTON(OPEN,       566, 14,  62, 36, "Open…", "Load a sound file, a text filter or a config. You can also drop one on this window"),
    BUTTON(PRESETS,    634, 14,  66, 36, "Presets", "Load a built-in filter"),
    BUTTON(UNDO,       710, 14,  30, 36, NULL, "Undo"),
    BUTTON(REDO,       742, 14,  30, 36, NULL, "Redo"),
    BUTTON(SIDE_A,     780, 14,  27, 36, "A", "Compare two settings, each with its own files"),
    BUTTON(COPY_SIDE,  807, 14,  20, 36, NULL, "Copy this setting to the other one"),
    BUTTON(SIDE_B,     827, 14,  27, 36, "B", "Compare two settings, each with its own files"),
    CONTROL(ENABLED, SWITCH, 864, 14, 80, 36, "On"),
    BUTTON(ZOOM_OUT,   394, 106, 20, 18, "−", "Zoom out, or turn the wheel over the waveform"),
    BUTTON(ZOOM_IN,    415, 106, 20, 18, "+", "Zoom in on the start, or turn the wheel over the waveform"),

    CONTROL(PREDELAY,      KNOB,    29, 354,  82, 92, "Pre-delay"),
    CONTROL(START,         KNOB,   111, 354,  82, 92, "Start"),
    CONTROL(LENGTH,        KNOB,   193, 354,  82, 92, "Length"),
    CONTROL(DECAY,         KNOB,   275, 354,  82, 92, "Decay"),
    CONTROL(STRETCH,       KNOB,   357, 354,  82, 92, "Stretch"),
    CONTROL(FADE_IN,       NUMBER,  30, 451, 200, 22, "Fade-in"),
    CONTROL(HIGH_DECAY,    NUMBER, 238, 451, 200, 22, "High decay"),
    CONTROL(TRIM_ONSET,    CHIP,   176, 327,  92, 20, "Trim to onset"),
    CONTROL(MINIMUM_PHASE, CHIP,   272, 327, 102, 20, "Minimum phase"),
    CONTROL(REVERSE,       CHIP,   378, 327,  60, 20, "Reverse"),

    CONTROL(LOWCUT,        KNOB,   472, 354,  70, 92, "Low cut"),
    CONTROL(LOW_SHELF,     KNOB,   542, 354,  70, 92, "Low shelf"),
    CONTROL(HIGH_SHELF,    KNOB,   612, 354,  70, 92, "High shelf"),
    CONTROL(HIGHCUT,       KNOB,   682, 354,  70, 92, "High cut"),
    CONTROL(LOW_SHELF_HZ,  NUMBER, 476, 451, 132, 22, "Low at"),
    CONTROL(HIGH_SHELF_HZ, NUMBER, 616, 451, 132, 22, "High at"),
    CONTROL(PHASE,         CHIP,   552, 327,  88, 20, "Linear phase"),
    CONTROL(SLOPE,         MENU,   644, 327, 104, 20, NULL),

    CONTROL(DRY,           KNOB,   773, 354,  58, 92, "Dry"),
    CONTROL(MIX,           KNOB,   831, 354,  54, 92, "Mix"),
    CONTROL(WET,           KNOB,   885, 354,  58, 92, "Wet"),
    CONTROL(WIDTH,         NUMBER, 786, 451, 144, 22, "Width"),
    CONTROL(MATCH,         CHIP,   822, 327, 108, 20, "Match"),

    [BF_WIDGET_HEAD] = {BF_KIND_HEAD, BF_PARAM_YAW, {968, 56, 272, 282}, NULL, NULL},
    CONTROL(YAW,           KNOB,   975, 354,  86, 92, "Yaw"),
    CONTROL(PITCH,         KNOB,  1061, 354,  86, 92, "Pitch"),
    CONTROL(ROLL,          KNOB,  1147, 354,  86, 92, "Roll"),
    CONTROL(SPEAKERS,      MENU,   968, 451, 272, 22, "Speakers"),

    BUTTON(OFFER,      692, 606, 100, 24, NULL, NULL),
    BUTTON(SETTINGS,   798, 606,  74, 24, "Settings", "Raw files, Normalize, the back end and its buffer"),
    BUTTON(DETAILS,    878, 606,  66, 24, "Details", "The files' whole paths, all notes on them, and why this device"),

    CONTROL(LAYOUT,        MENU,   584, 530, 164, 24, "Layout"),
    CONTROL(SUM_INPUTS,    CHIP,   584, 562, 164, 22, "Sum inputs"),
    CONTROL(WHOLE_SET,     CHIP,   674, 503,  74, 20, "Whole set"),
    BUTTON(ADD_SECOND,  30, 530, 408, 54, "Add a second file…", "Blend another microphone or room with the first. You can also drop a file here"),

    BUTTON(SECOND_PREVIOUS, 30, 530,  22, 24, NULL, "The previous file in the second file's folder"),
    BUTTON(SECOND_CLEAR,   180, 532,  20, 20, NULL, "Unload the second file"),
    BUTTON(SECOND_NAME,     54, 530, 148, 24, NULL, "Click to browse the folder, or turn the wheel to step through it"),
    BUTTON(SECOND_NEXT,    204, 530,  22, 24, NULL, "The next file in the second file's folder"),
    CONTROL(SECOND_GAIN,   NUMBER, 230, 530, 106, 24, "Gain"),
    CONTROL(BLEND,         NUMBER, 342, 530,  96, 24, "Blend"),
    CONTROL(PAN,           NUMBER,  30, 562, 119, 22, "Pan 1"),
    CONTROL(SECOND_PAN,    NUMBER, 157, 562, 119, 22, "Pan 2"),
    CONTROL(SECOND_DELAY,  NUMBER, 284, 562, 154, 22, "Delay"),
    CONTROL(SECOND_INVERT, CHIP,   386, 503,  52, 20, "Invert"),
    CONTROL(ALIGN,         CHIP,   334, 503,  48, 20, "Align"),

    CONTROL(RAW_FORMAT,     MENU,    30, 530, 240, 24, "Raw format"),
    CONTROL(FILE_RATE,      MENU,   278, 530, 160, 24, "File rate"),
    CONTROL(FILTER_LATENCY, NUMBER,  30, 562, 240, 22, "Filter latency"),
    CONTROL(NORMALIZE,      CHIP,   278, 562, 160, 22, "Normalize"),
    CONTROL(BACKEND,      SEGMENTS, 476, 530, 272, 24, NULL),
    CONTROL(BUFFERED,       CHIP,   476, 562, 132, 22, "Buffered"),
    CONTROL(BUFFER_FRAMES,  MENU,   616, 562, 132, 22, NULL),

    HANDLE(START), HANDLE(LENGTH), HANDLE(LOWCUT), HANDLE(HIGHCUT),
};
// clang-format on

bool bf_is_wide(const BfVariant* variant)
{
    return variant->inputs > 2;
}

int bf_editor_width(const BfVariant* variant)
{
    return bf_is_wide(variant) ? BF_WIDE_EDITOR_WIDTH : BF_EDITOR_WIDTH;
}

BfBox bf_value_box(BfWidgetId widget)
{
    const BfBox box = bf_widgets[widget].box;
    return bf_widgets[widget].kind == BF_KIND_KNOB ? (BfBox){box.x, box.y + 71, box.width, 20}
                                                   : box;
}
