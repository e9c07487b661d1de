// All that an open editor knows. It holds no window: input changes it, and the view reads it.
#pragma once

#include "dsp/load/presets.h"
#include "picture/data.h"
#include "picture/text.h"
#include "plugin/editor/event.h"
#include "plugin/editor/folder.h"
#include "plugin/editor/layout.h"
#include "plugin/editor/places.h"
#include "plugin/protocol.h"

#include <lv2/ui/ui.h>

#define BF_MAX_DAMAGE 8U
#define BF_MAX_EDITS 100U
#define BF_TYPED_SIZE 64U
#define BF_METER_COUNT (2 * BF_VARIANT_MAX_CHANNELS) // the inputs', then the outputs'

typedef struct {
    LV2UI_Write_Function write;
    LV2UI_Controller controller;
    const LV2UI_Touch* touch; // or null
    BfProtocol protocol;
    uint64_t next_watch;
    bool has_answered;
} BfLink;

#define BF_METER_FLOOR_DB (-60.0)
#define BF_METER_CEILING_DB 6.0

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
    double travelled;       // since that click
    BfEvent popup_click;    // the last press, if it was on a list
    bool may_type;          // the drag began on the value, and has not moved
    BfWidgetId last_turned; // by the wheel
    uint32_t last_turn_ms;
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
    long selected; // by the keys; or -1
    long hovered;  // or -1
    bool is_scrolling;
    bool has_clicked_file;
    bool awaits_rows; // scroll to the current row once there are rows
} BfPopup;

// The two places for a file. The first may hold a preset instead.
typedef enum {
    BF_SLOT_FIRST,
    BF_SLOT_SECOND,
    BF_SLOT_COUNT,
} BfSlot;

typedef struct {
    BfText kind;             // BF_TEXT_IR, BF_TEXT_PRESET or BF_TEXT_SECOND
    char name[BF_TEXT_SIZE]; // empty for none
    bool has_settings;       // else it is a new choice
    BfFileSettings settings;
} BfChosen;

// Where a step starts: the last that was asked for, so that a file which fails is no obstacle.
typedef struct {
    BfChosen chosen;
    bool is_ours; // else the host named it, perhaps through a link in its project
    bool awaits_load;
    bool awaits_dialog;
} BfCursor;

typedef struct {
    BfFolder* folder;
    BfSlot slot;
    bool is_locating; // a missing file
    char query[BF_TEXT_SIZE];
    size_t* matches; // the entries that the query leaves; null until the folder is read
    size_t match_count;
    BfFolder* sought; // a typed path, while it is looked for
    BfPlaces* places; // null until they are needed
    BfRemembered remembered;
    bool shows_favourites;                   // in place of the folder
    bool resumes;                            // it is on its way to the last folder
    char noted[BF_SLOT_COUNT][BF_TEXT_SIZE]; // the choices that `places` has been told of
} BfBrowser;

typedef struct {
    BfCursor cursors[BF_SLOT_COUNT];
    BfFolder* siblings; // being read, for a step
    BfSlot stepped;
    long steps; // still to take
} BfFiles;

// Settings and files, or some of them.
typedef struct {
    float values[BF_FIRST_OUTPUT]; // NaN where it has none
    bool has_file[BF_SLOT_COUNT];
    BfChosen files[BF_SLOT_COUNT];
} BfSnapshot;

// Only what the user changed, so that undoing it leaves the host's automation alone.
typedef struct {
    BfSnapshot before;
    BfSnapshot after;
} BfEdit;

// A or B.
typedef struct {
    BfSnapshot parked; // while the other plays
    BfEdit* edits[BF_MAX_EDITS];
    uint32_t count;
    uint32_t done; // the rest can be redone
} BfSide;

typedef struct {
    BfSide sides[2];
    uint32_t side;
    bool has_other;
    bool is_open; // changes join the last edit
    bool is_replaying;
    float late_wet;     // is to be set once the files that it is meant for play,
    float late_dry;     // with this,
    uint64_t late_time; // and no sooner than this; 0 if none is
} BfHistory;

typedef struct {
    BfWidgetId widget;        // or none
    char text[BF_TYPED_SIZE]; // empty while the old value still shows
} BfTyping;

typedef struct {
    const BfVariant* variant;
    BfLink link;

    // As the plugin last told.
    float values[BF_CONTROL_COUNT];
    BfFileSettings settings[BF_SLOT_COUNT];
    char texts[BF_TEXT_COUNT][BF_TEXT_SIZE];
    BfFacts facts;
    BfPicture picture;
    BfMeter meters[BF_METER_COUNT];
    uint64_t meters_time;

    BfLabel complaint; // the editor's own error, or empty
    BfPointer pointer;
    BfTyping typing;
    BfPopup popup;
    BfBrowser browser;
    BfFiles files;
    BfHistory history;
    uint32_t zoom;  // as asked for: see bf_shown_zoom()
    bool has_slope; // the user has chosen the steepest, or has had a cut with it
    bool shows_settings;
    bool has_dialog; // the host's, for files
    bool wants_dialog;
    bool is_drop_target;
    BfSlot drop_slot;

    BfBox damage[BF_MAX_DAMAGE]; // to be drawn again
    uint32_t damage_count;
} BfEditor;

void bf_damage(BfEditor* editor, BfBox box);

// True if a file or a preset is named, though it may be missing.
bool bf_has_source(const BfEditor* editor);

// True if there is an impulse response to show and trim.
bool bf_has_impulse(const BfEditor* editor);

// Wet or Dry, as a factor.
double bf_level_of(const BfEditor* editor, BfParameter parameter);

// Tells the plugin nothing: see bf_link_set().
void bf_show_value(BfEditor* editor, BfParameter parameter, float value);

void bf_complain(BfEditor* editor, const char* complaint);

void bf_popup_open(BfEditor* editor, BfPopupKind kind, BfWidgetId owner);
void bf_popup_close(BfEditor* editor);

// Adds a key's character, as UTF-8, or takes one away for BF_KEY_BACK. False if nothing changed.
bool bf_edit_typed(char* text, size_t size, int key);

// The slot whose gain the parameter is, or BF_SLOT_COUNT.
BfSlot bf_gain_slot(BfParameter parameter);

// The text that loads a file into the slot.
BfText bf_slot_text(BfSlot slot);

// What the plugin has in a slot, and what it will have if all that was asked for loads.
BfChosen bf_playing(const BfEditor* editor, BfSlot slot);
BfChosen bf_wanted(const BfEditor* editor, BfSlot slot);

bool bf_has_parameter(const BfEditor* editor, BfParameter parameter);
bool bf_has_head(const BfEditor* editor);

// The one thing that the editor offers to do about the message on its bottom line.
typedef enum {
    BF_OFFER_NONE,
    BF_OFFER_LOCATE, // a missing file
    BF_OFFER_SET,    // load the other files of a set
} BfOffer;

BfOffer bf_offer(const BfEditor* editor);

// The files in the set that the first file belongs to; 0 if there is none.
unsigned bf_set_size(const BfEditor* editor);

// The control that the plugin blames for its error, or BF_WIDGET_NONE.
BfWidgetId bf_culprit(const BfEditor* editor);

// The built-in presets that suit this plugin's channels: the rooms from small to large, then the
// rest by name.
long bf_offered_count(const BfEditor* editor);

// Null past the last.
const BfPreset* bf_offered_preset(const BfEditor* editor, long index);

// The index of the one of that name, or -1.
long bf_offered_index(const BfEditor* editor, const char* name);

// The zoom that is drawn: 0 where that would show no less than all of the filter.
uint32_t bf_shown_zoom(const BfEditor* editor);

// The next one in `direction` 1 or -1, or the same at the end.
uint32_t bf_next_zoom(const BfEditor* editor, int direction);

bool bf_is_shown(const BfEditor* editor, BfWidgetId widget);

// False for a control that is hidden, and for a button that would do nothing now.
bool bf_is_usable(const BfEditor* editor, BfWidgetId widget);
