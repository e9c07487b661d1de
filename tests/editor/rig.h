// The built editor in a real window on a private X server, wired to the built plugin as a host
// would wire it. The pointer and the keys are the server's own.
#pragma once

#include "dsp/base/clock.h"
#include "plugin/editor/layout.h"
#include "tests/lv2/fixtures.h"

#include <X11/Xlib.h>
#include <lv2/ui/ui.h>

#define RIG_MAX_PANES 2U

void add_address_tests(TCase* tests);
void add_choice_tests(TCase* tests);
void add_edit_tests(TCase* tests);
void add_control_tests(TCase* tests);
void add_file_tests(TCase* tests);
void add_life_tests(TCase* tests);
void add_place_tests(TCase* tests);
void add_view_tests(TCase* tests);

typedef enum {
    REQUEST_ABSENT,
    REQUEST_NULL_FUNCTION, // as in jalv's console build
    REQUEST_REFUSED,
    REQUEST_GRANTED,
} RequestKind;

typedef struct {
    float scale; // 0 gives no option
    RequestKind request;
    bool has_no_parent;
} PaneOptions;

typedef struct Rig Rig;

// One open editor.
typedef struct {
    Rig* rig;
    LV2UI_Handle handle;
    Window frame; // the host's
    Window window;
    int left; // on the screen
    double scale;
    bool is_closed; // as idle() said
    int announced_width;
    int announced_height;
    unsigned requests;
    unsigned grabs[BF_PARAM_COUNT];
    unsigned releases[BF_PARAM_COUNT];
    LV2UI_Resize resize;
    LV2UI_Touch touch;
    LV2UI_Request_Value request;
} Pane;

struct Rig {
    Host* host;
    Display* display;
    void* module;
    const LV2UI_Descriptor* descriptor;
    float input_level;      // the plugin hears this constant
    uint32_t silent_inputs; // but not on the first so many
    Pane panes[RIG_MAX_PANES];
};

Rig* rig_open(const char* uri);
void rig_close(Rig* rig);

// Null if the editor refuses to open.
Pane* pane_open(Rig* rig, PaneOptions options);
void pane_close(Pane* pane);

// The editors take their events, the plugin runs, and the editors hear from it.
void rig_turn(Rig* rig);

#define rig_until(rig, condition)                                                                  \
    for (const uint64_t deadline = bf_now() + 60 * BF_SECOND; rig_turn(rig), !(condition);) {      \
        if (bf_now() > deadline) {                                                                 \
            ck_abort_msg("never true: %s", #condition);                                            \
        }                                                                                          \
    }

// Turns until the plugin has loaded what it was asked for, and the editors have drawn that.
void rig_settle(Rig* rig);

// Loads a file of the working folder, as the host's own file chooser would.
void rig_load(Rig* rig, const char* name);

bool rig_plays(const Rig* rig, const char* name);
bool rig_has_second(const Rig* rig, const char* name);

// Of the port, as the plugin gets it.
float value_of(const Pane* pane, BfParameter parameter);

// Short filters under each of `names`, which end with a null.
void write_filters(const Rig* rig, const char* const* names);

// Positions are in the editor's points. Each of these turns the rig.
void pointer_move(Pane* pane, double x, double y);
void pointer_click(Pane* pane, double x, double y);
void pointer_double_click(Pane* pane);
void pointer_drag(Pane* pane, double x, double y, double right, double down);
void pointer_wheel(Pane* pane, int notches);
void widget_hover(Pane* pane, BfWidgetId widget);
void widget_click(Pane* pane, BfWidgetId widget);
void widget_drag(Pane* pane, BfWidgetId widget, double up);
void key_hold(Pane* pane, KeySym key, bool is_down);
void key_press(Pane* pane, KeySym key);

void key_type(Pane* pane, const char* ascii);

// Clicks a knob's or a number's value, types, and presses Enter.
void widget_type(Pane* pane, BfWidgetId widget, const char* ascii);

// Clicks a button that opens the browser, and waits for its rows.
void browser_open(Pane* pane, BfWidgetId button);
void browser_await_rows(Pane* pane);

// Of the first row; the others follow it.
#define BROWSER_ROW ((BfBox){22, 158, 410, 24})

void browser_click_row(Pane* pane, int row);

// Acts as the owner of a selection: waits for a request, and refuses it unless it is for `type`.
// True if it gave the text.
bool selection_answer(Rig* rig, const char* type, const char* text);

// Offers the text as the clipboard, and presses Ctrl+V.
void key_paste(Pane* pane, const char* type, const char* text);

// The editor listens to keys exactly while a list is open or a value is being typed.
bool pane_has_popup(const Pane* pane);

// What the X server shows of a box, in pixels. Release it with cairo_surface_destroy().
cairo_surface_t* pane_capture(const Pane* pane, BfBox box);
unsigned pane_count_color(const Pane* pane, BfBox box, BfColor color);
uint64_t pane_hash(const Pane* pane, BfBox box);
