// All that an open editor knows. It holds no window: input changes it, and the view reads it.
#pragma once

#include "picture/data.h"
#include "plugin/editor/event.h"
#include "plugin/editor/folder.h"
#include "plugin/editor/layout.h"
#include "plugin/protocol.h"

#include <lv2/ui/ui.h>

#define BF_MAX_DAMAGE 8U
#define BF_METER_COUNT (2 * BF_VARIANT_MAX_CHANNELS) // the inputs', then the outputs'

typedef struct {
    LV2UI_Write_Function write;
    LV2UI_Controller controller;
    const LV2UI_Touch* touch; // or null
    BfProtocol protocol;
    uint64_t next_watch;
    bool has_answered;
} BfLink;

typedef struct {
    double level_db;
    double held_db;
    uint64_t held_until;
} BfMeter;

typedef struct {
    BfWidgetId hovered;
    BfWidgetId dragged;
    double x;
    double y;
    double position; // of what is dragged, from 0 to 1, before any rounding
    BfWidgetId last_clicked;
    uint32_t last_click_ms;
    double travelled;    // since that click
    BfEvent popup_click; // the last press, if it was on a list
} BfPointer;

typedef enum {
    BF_POPUP_NONE,
    BF_POPUP_OPTIONS,
    BF_POPUP_PRESETS,
    BF_POPUP_FILES,
    BF_POPUP_DETAILS,
} BfPopupKind;

typedef struct {
    BfPopupKind kind;
    BfWidgetId owner;
    long first;    // the row at the top
    long selected; // or -1
    bool is_scrolling;
    bool awaits_rows; // scroll to the current row once there are rows
} BfPopup;

typedef struct {
    BfFolder* browsed;  // what the browser shows
    BfFolder* siblings; // being read, for a step
    long steps;         // still to take
    // Where a step starts: the last file asked for, so that one which fails is no obstacle.
    char cursor[BF_TEXT_SIZE];
    bool cursor_is_ours; // else the host named it, perhaps through a link in its project
    bool awaits_load;
} BfFiles;

typedef struct {
    const BfVariant* variant;
    BfLink link;

    // As the plugin last told.
    float values[BF_PARAM_COUNT];
    char texts[BF_TEXT_COUNT][BF_TEXT_SIZE];
    BfPicture picture;
    BfMeter meters[BF_METER_COUNT];
    uint64_t meters_time;

    const char* complaint; // the editor's own error, or null
    BfPointer pointer;
    BfPopup popup;
    BfFiles files;
    bool wants_file_request;
    bool is_drop_target;

    BfBox damage[BF_MAX_DAMAGE]; // to be drawn again
    uint32_t damage_count;
} BfEditor;

void bf_damage(BfEditor* editor, BfBox box);

// True if a file or a preset is named, though it may be missing.
bool bf_has_source(const BfEditor* editor);

// True if there is an impulse response to show and trim.
bool bf_has_impulse(const BfEditor* editor);

// False for a control that would do nothing now.
bool bf_is_usable(const BfEditor* editor, BfWidgetId widget);
