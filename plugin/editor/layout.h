// Where everything lies in the window, in points, and what each control is.
#pragma once

#include "picture/canvas.h"
#include "plugin/parameters.h"

#define BF_EDITOR_WIDTH 960
#define BF_WIDE_EDITOR_WIDTH 1270 // with a column for many channels
#define BF_EDITOR_HEIGHT 640
#define BF_DEGREE (M_PI / 180)

#define BF_BOX_WINDOW ((BfBox){0, 0, BF_WIDE_EDITOR_WIDTH, BF_EDITOR_HEIGHT})
#define BF_BOX_HEADER ((BfBox){0, 0, BF_EDITOR_WIDTH, 64})
#define BF_BOX_IMPULSE ((BfBox){16, 64, 436, 244})
#define BF_BOX_SPECTRUM ((BfBox){462, 64, 392, 244})
#define BF_BOX_METERS ((BfBox){864, 64, 80, 244})
#define BF_BOX_SHAPE ((BfBox){16, 318, 436, 166})
#define BF_BOX_TONE ((BfBox){462, 318, 300, 166})
#define BF_BOX_MIX ((BfBox){772, 318, 172, 166})
// The settings take the place of these two.
#define BF_BOX_SECOND ((BfBox){16, 494, 436, 102})
#define BF_BOX_ROUTING ((BfBox){462, 494, 300, 102})
#define BF_BOX_ENGINE ((BfBox){772, 494, 172, 102})
#define BF_BOX_FOOTER ((BfBox){16, 598, 928, 40})
#define BF_BOX_MATRIX ((BfBox){954, 14, 300, 294})
#define BF_BOX_CHANNELS ((BfBox){954, 318, 300, 278})
// The binaural plugin has these two instead.
#define BF_BOX_HEAD ((BfBox){954, 14, 300, 470})
#define BF_BOX_INPUTS ((BfBox){954, 494, 300, 102})
// It leaves the curve, the meters and the mix in sight.
#define BF_BOX_BROWSER ((BfBox){16, 56, 436, 540})

typedef enum {
    BF_WIDGET_NONE,
    BF_WIDGET_PREVIOUS,
    BF_WIDGET_CLEAR,
    BF_WIDGET_NAME,
    BF_WIDGET_NEXT,
    BF_WIDGET_IR_GAIN,
    BF_WIDGET_OPEN,
    BF_WIDGET_PRESETS,
    BF_WIDGET_UNDO,
    BF_WIDGET_REDO,
    BF_WIDGET_SIDE_A,
    BF_WIDGET_COPY_SIDE,
    BF_WIDGET_SIDE_B,
    BF_WIDGET_ENABLED,
    BF_WIDGET_ZOOM_OUT,
    BF_WIDGET_ZOOM_IN,

    BF_WIDGET_PREDELAY,
    BF_WIDGET_START,
    BF_WIDGET_LENGTH,
    BF_WIDGET_DECAY,
    BF_WIDGET_STRETCH,
    BF_WIDGET_FADE_IN,
    BF_WIDGET_HIGH_DECAY,
    BF_WIDGET_TRIM_ONSET,
    BF_WIDGET_MINIMUM_PHASE,
    BF_WIDGET_REVERSE,

    BF_WIDGET_LOWCUT,
    BF_WIDGET_LOW_SHELF,
    BF_WIDGET_HIGH_SHELF,
    BF_WIDGET_HIGHCUT,
    BF_WIDGET_LOW_SHELF_HZ,
    BF_WIDGET_HIGH_SHELF_HZ,
    BF_WIDGET_PHASE,
    BF_WIDGET_SLOPE,

    BF_WIDGET_DRY,
    BF_WIDGET_MIX,
    BF_WIDGET_WET,
    BF_WIDGET_WIDTH,
    BF_WIDGET_MATCH,

    BF_WIDGET_HEAD,
    BF_WIDGET_YAW,
    BF_WIDGET_PITCH,
    BF_WIDGET_ROLL,
    BF_WIDGET_SPEAKERS,

    BF_WIDGET_OFFER,
    BF_WIDGET_SETTINGS,
    BF_WIDGET_DETAILS,

    BF_WIDGET_LAYOUT,
    BF_WIDGET_SUM_INPUTS,
    BF_WIDGET_WHOLE_SET,
    BF_WIDGET_ADD_SECOND,

    BF_WIDGET_SECOND_PREVIOUS,
    BF_WIDGET_SECOND_CLEAR,
    BF_WIDGET_SECOND_NAME,
    BF_WIDGET_SECOND_NEXT,
    BF_WIDGET_SECOND_GAIN,
    BF_WIDGET_BLEND,
    BF_WIDGET_PAN,
    BF_WIDGET_SECOND_PAN,
    BF_WIDGET_SECOND_DELAY,
    BF_WIDGET_SECOND_INVERT,
    BF_WIDGET_ALIGN,

    BF_WIDGET_RAW_FORMAT,
    BF_WIDGET_FILE_RATE,
    BF_WIDGET_FILTER_LATENCY,
    BF_WIDGET_NORMALIZE,
    BF_WIDGET_BACKEND,
    BF_WIDGET_BUFFERED,
    BF_WIDGET_BUFFER_FRAMES,

    BF_WIDGET_START_HANDLE,
    BF_WIDGET_LENGTH_HANDLE,
    BF_WIDGET_LOWCUT_HANDLE,
    BF_WIDGET_HIGHCUT_HANDLE,
    BF_WIDGET_COUNT,

    // Each of these runs lasts until the next.
    BF_FIRST_UNDER_SETTINGS = BF_WIDGET_LAYOUT,
    BF_FIRST_OF_SECOND = BF_WIDGET_SECOND_PREVIOUS,
    BF_FIRST_OF_SETTINGS = BF_WIDGET_RAW_FORMAT,
    BF_FIRST_HANDLE = BF_WIDGET_START_HANDLE,
} BfWidgetId;

typedef enum {
    BF_KIND_BUTTON, // has no parameter
    BF_KIND_SWITCH,
    BF_KIND_CHIP,     // a switch that is only its label
    BF_KIND_SEGMENTS, // all of its options side by side
    BF_KIND_MENU,
    BF_KIND_KNOB,
    BF_KIND_NUMBER, // a field that drags like a knob
    BF_KIND_HEAD,   // turns to face the pointer
    BF_KIND_HANDLE, // a line on a graph, which has no fixed box
} BfWidgetKind;

typedef struct {
    BfWidgetKind kind;
    BfParameter parameter;
    BfBox box;
    const char* label;
    const char* hint; // shown while the pointer is over it; null for the parameter's own words
} BfWidget;

// Where two boxes overlap, the first is on top.
extern const BfWidget bf_widgets[BF_WIDGET_COUNT];

// True for a plugin of more than two channels.
bool bf_is_wide(const BfVariant* variant);
int bf_editor_width(const BfVariant* variant);

// Where a knob or a number shows its value, and where one is typed.
BfBox bf_value_box(BfWidgetId widget);
