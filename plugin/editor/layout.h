// Where everything lies in the window, in points, and what each control is.
#pragma once

#include "picture/canvas.h"
#include "plugin/parameters.h"

#define BF_EDITOR_WIDTH 960
#define BF_EDITOR_HEIGHT 622

#define BF_BOX_WINDOW ((BfBox){0, 0, BF_EDITOR_WIDTH, BF_EDITOR_HEIGHT})
#define BF_BOX_HEADER ((BfBox){0, 0, BF_EDITOR_WIDTH, 64})
#define BF_BOX_IMPULSE ((BfBox){16, 64, 436, 258})
#define BF_BOX_SPECTRUM ((BfBox){462, 64, 392, 258})
#define BF_BOX_METERS ((BfBox){864, 64, 80, 258})
#define BF_BOX_TIME ((BfBox){16, 332, 262, 136})
#define BF_BOX_ROUTING ((BfBox){288, 332, 164, 136})
#define BF_BOX_TONE ((BfBox){462, 332, 236, 136})
#define BF_BOX_MIX ((BfBox){708, 332, 236, 136})
#define BF_BOX_FILE ((BfBox){16, 478, 436, 96})
#define BF_BOX_ENGINE ((BfBox){462, 478, 482, 96})
#define BF_BOX_FOOTER ((BfBox){16, 578, 928, 40})

typedef enum {
    BF_WIDGET_NONE,
    BF_WIDGET_PREVIOUS,
    BF_WIDGET_NAME,
    BF_WIDGET_NEXT,
    BF_WIDGET_OPEN,
    BF_WIDGET_PRESETS,
    BF_WIDGET_CLEAR,
    BF_WIDGET_ENABLED,
    BF_WIDGET_PREDELAY,
    BF_WIDGET_START,
    BF_WIDGET_LENGTH,
    BF_WIDGET_LAYOUT,
    BF_WIDGET_LOWCUT,
    BF_WIDGET_HIGHCUT,
    BF_WIDGET_PHASE,
    BF_WIDGET_DRY,
    BF_WIDGET_WET,
    BF_WIDGET_NORMALIZE,
    BF_WIDGET_RAW_FORMAT,
    BF_WIDGET_FILE_RATE,
    BF_WIDGET_FILTER_LATENCY,
    BF_WIDGET_BACKEND,
    BF_WIDGET_BUFFERED,
    BF_WIDGET_BUFFER_FRAMES,
    BF_WIDGET_DETAILS,
    BF_WIDGET_START_HANDLE,
    BF_WIDGET_LENGTH_HANDLE,
    BF_WIDGET_LOWCUT_HANDLE,
    BF_WIDGET_HIGHCUT_HANDLE,
    BF_WIDGET_COUNT,
    BF_FIRST_HANDLE = BF_WIDGET_START_HANDLE,
} BfWidgetId;

typedef enum {
    BF_KIND_BUTTON, // has no parameter
    BF_KIND_SWITCH,
    BF_KIND_SEGMENTS, // all of its options side by side
    BF_KIND_MENU,
    BF_KIND_KNOB,
    BF_KIND_NUMBER, // a field that drags like a knob
    BF_KIND_HANDLE, // a line on a graph, which has no fixed box
} BfWidgetKind;

typedef struct {
    BfWidgetKind kind;
    BfParameter parameter;
    BfBox box;
    const char* label;
    const char* hint; // shown while the pointer is over it
} BfWidget;

extern const BfWidget bf_widgets[BF_WIDGET_COUNT];
