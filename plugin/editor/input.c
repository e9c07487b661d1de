#include "plugin/editor/input.h"

#include "picture/graph.h"
#include "plugin/editor/browser.h"
#include "plugin/editor/handles.h"
#include "plugin/editor/link.h"
#include "plugin/editor/popup.h"
#include "plugin/editor/query.h"
#include "plugin/editor/values.h"

#include <math.h>

#define KNOB_TRAVEL 200.0  // points of dragging from end to end
#define GAIN_TRAVEL 1400.0 // a file's gain has a far wider range
#define FINE_SHARE 0.1
#define DOUBLE_CLICK_MS 400U
#define WHEEL_PAUSE_MS 1000U // that ends an edit
#define CLICK_SLOP 3.0

static BfWidgetId widget_at(const BfEditor* editor, double x, double y)
{
    for (BfWidgetId widget = BF_WIDGET_NONE + 1; widget < BF_FIRST_HANDLE; widget++) {
        if (bf_box_contains(bf_widgets[widget].box, x, y) && bf_is_usable(editor, widget)) {
            return widget;
        }
    }
    return bf_handle_at(editor, x, y);
}

static BfBox extent_of(BfWidgetId widget)
{
    return widget >= BF_FIRST_HANDLE ? bf_box_inset(bf_handle_area(widget), -8, 0)
                                     : bf_widgets[widget].box;
}

static void hover(BfEditor* editor, BfWidgetId widget)
{
    if (widget != editor->pointer.hovered) {
        bf_damage(editor, extent_of(editor->pointer.hovered));
        bf_damage(editor, extent_of(widget));
        bf_damage(editor, BF_BOX_FOOTER);
        editor->pointer.hovered = widget;
    }
}

// BF_WIDGET_NONE gives up what was typed.
static void begin_typing(BfEditor* editor, BfWidgetId widget)
{
    if (widget || editor->typing.widget) {
        editor->typing = (BfTyping){.widget = widget};
        bf_damage(editor, BF_BOX_WINDOW);
    }
}

// Sets the value and ends the typing, or complains and returns false.
static bool commit_typing(BfEditor* editor)
{
    const BfTyping* typing = &editor->typing;
    const BfParameter parameter = bf_widgets[typing->widget].parameter;
    if (typing->text[0]) {
        float value = 0;
        BfLabel reason;
        if (!bf_read_typed(parameter, typing->text, &value, &reason)) {
            bf_complain(editor, reason.text);
            return false;
        }
        bf_history_seal(editor);
        bf_link_change(editor, parameter, value);
        bf_history_seal(editor);
    }
    begin_typing(editor, BF_WIDGET_NONE);
    return true;
}

static void type_key(BfEditor* editor, int key)
{
    bf_complain(editor, "");
    if (key == BF_KEY_ENTER) {
        commit_typing(editor);
    } else if (key == BF_KEY_ESCAPE) {
        begin_typing(editor, BF_WIDGET_NONE);
    } else if (bf_edit_typed(editor->typing.text, BF_TYPED_SIZE, key)) {
        bf_damage(editor, bf_widgets[editor->typing.widget].box);
    }
}

static void zoom(BfEditor* editor, int direction)
{
    editor->zoom = bf_next_zoom(editor, direction);
    bf_damage(editor, BF_BOX_IMPULSE);
}

static void toggle_browser(BfEditor* editor, BfSlot slot)
{
    if (editor->popup.kind == BF_POPUP_FILES && editor->browser.slot == slot) {
        bf_popup_close(editor);
    } else {
        bf_browser_open(editor, slot, false);
    }
}

static BfSlot slot_of(BfWidgetId widget)
{
    return widget >= BF_WIDGET_ADD_SECOND ? BF_SLOT_SECOND : BF_SLOT_FIRST;
}

static void accept_offer(BfEditor* editor)
{
    if (bf_offer(editor) == BF_OFFER_SET) {
        bf_link_change(editor, BF_PARAM_WHOLE_SET, 1);
    } else {
        const bool is_second = bf_culprit(editor) == BF_WIDGET_SECOND_NAME;
        bf_browser_open(editor, is_second ? BF_SLOT_SECOND : BF_SLOT_FIRST, true);
    }
}

static void activate(BfEditor* editor, BfWidgetId button)
{
    switch (button) {
    case BF_WIDGET_PREVIOUS:
    case BF_WIDGET_SECOND_PREVIOUS:
        bf_browser_step(editor, slot_of(button), -1);
        break;
    case BF_WIDGET_NEXT:
    case BF_WIDGET_SECOND_NEXT:
        bf_browser_step(editor, slot_of(button), 1);
        break;
    case BF_WIDGET_NAME:
    case BF_WIDGET_OPEN:
    case BF_WIDGET_SECOND_NAME:
    case BF_WIDGET_ADD_SECOND:
        toggle_browser(editor, slot_of(button));
        break;
    case BF_WIDGET_CLEAR:
    case BF_WIDGET_SECOND_CLEAR:
        bf_choose_file(editor, slot_of(button), "");
        break;
    case BF_WIDGET_PRESETS:
    case BF_WIDGET_DETAILS:
        bf_popup_open(editor, button == BF_WIDGET_PRESETS ? BF_POPUP_PRESETS : BF_POPUP_DETAILS,
                      button);
        break;
    case BF_WIDGET_UNDO:
        bf_history_undo(editor);
        break;
    case BF_WIDGET_REDO:
        bf_history_redo(editor);
        break;
    case BF_WIDGET_SIDE_A:
    case BF_WIDGET_SIDE_B:
        bf_history_switch(editor, button == BF_WIDGET_SIDE_B);
        break;
    case BF_WIDGET_COPY_SIDE:
        bf_history_copy(editor);
        break;
    case BF_WIDGET_ZOOM_OUT:
    case BF_WIDGET_ZOOM_IN:
        zoom(editor, button == BF_WIDGET_ZOOM_IN ? 1 : -1);
        break;
    case BF_WIDGET_OFFER:
        accept_offer(editor);
        break;
    case BF_WIDGET_SETTINGS:
        editor->shows_settings = !editor->shows_settings;
        bf_popup_close(editor);
        break;
    default:
        bf_popup_close(editor);
    }
}

static void grab(BfEditor* editor, BfWidgetId widget, const BfEvent* event)
{
    BfPointer* pointer = &editor->pointer;
    const BfParameter parameter = bf_widgets[widget].parameter;
    if (widget == pointer->last_clicked &&
        event->time_ms - pointer->last_click_ms < DOUBLE_CLICK_MS) {
        pointer->last_clicked = BF_WIDGET_NONE;
        bf_link_change(editor, parameter, bf_parameters[parameter].initial);
        return;
    }
    pointer->last_clicked = widget;
    pointer->last_click_ms = event->time_ms;
    pointer->travelled = 0;
    pointer->x = event->x;
    pointer->y = event->y;
    pointer->dragged = widget;
    pointer->may_type =
        widget != BF_WIDGET_HEAD && bf_box_contains(bf_value_box(widget), event->x, event->y);
    pointer->position = widget >= BF_FIRST_HANDLE
                            ? bf_handle_position(editor, widget)
                            : bf_value_position(editor, parameter, editor->values[parameter]);
    bf_link_touch(editor, parameter, true);
}

static void press(BfEditor* editor, BfWidgetId id, const BfEvent* event)
{
    const BfWidget* widget = &bf_widgets[id];
    switch (widget->kind) {
    case BF_KIND_BUTTON:
        activate(editor, id);
        break;
    case BF_KIND_SWITCH:
    case BF_KIND_CHIP:
        bf_link_change(editor, widget->parameter, 1 - editor->values[widget->parameter]);
        break;
    case BF_KIND_SEGMENTS: {
        const double share = (event->x - widget->box.x) / widget->box.width;
        const BfOptions options = bf_options(editor, widget->parameter);
        bf_link_change(editor, widget->parameter,
                       options.at[(long)(share * (double)options.count)].value);
        break;
    }
    case BF_KIND_MENU:
        bf_popup_open(editor, BF_POPUP_OPTIONS, id);
        break;
    default:
        grab(editor, id, event);
    }
}

// The yaw that faces a point of the window, in whole degrees.
static float yaw_towards(double x, double y)
{
    const BfBox box = bf_widgets[BF_WIDGET_HEAD].box;
    return (float)round(atan2(bf_box_middle_x(box) - x, bf_box_middle_y(box) - y) / BF_DEGREE) +
           0.0F;
}

static void drag(BfEditor* editor, const BfEvent* event)
{
    BfPointer* pointer = &editor->pointer;
    const BfWidgetId widget = pointer->dragged;
    const BfParameter parameter = bf_widgets[widget].parameter;
    const double share = event->is_fine ? FINE_SHARE : 1;
    const double right = event->x - pointer->x;
    const double up = pointer->y - event->y;
    if (right == 0 && up == 0) {
        return;
    }
    pointer->x = event->x;
    pointer->y = event->y;
    pointer->travelled += hypot(right, up);
    if (pointer->travelled > CLICK_SLOP) {
        pointer->last_clicked = BF_WIDGET_NONE;
        pointer->may_type = false;
    }
    if (pointer->may_type) {
        return; // a click that shakes a little changes nothing
    }
    if (widget == BF_WIDGET_HEAD) {
        bf_link_set(editor, parameter, yaw_towards(event->x, event->y));
    } else if (widget < BF_FIRST_HANDLE) {
        const double travel = bf_gain_slot(parameter) < BF_SLOT_COUNT ? GAIN_TRAVEL : KNOB_TRAVEL;
        pointer->position = bf_clamp(pointer->position + share * (up + right) / travel, 0, 1);
        bf_link_set(editor, parameter, bf_position_value(editor, parameter, pointer->position));
    } else if (bf_is_usable(editor, widget)) {
        // Not clamped, so that a pointer which leaves the graph finds the handle on its way back.
        pointer->position += share * right / bf_handle_area(widget).width;
        bf_handle_move(editor, widget, bf_clamp(pointer->position, 0, 1));
    }
}

void bf_input_release(BfEditor* editor)
{
    if (editor->pointer.dragged) {
        bf_link_touch(editor, bf_widgets[editor->pointer.dragged].parameter, false);
        editor->pointer.dragged = BF_WIDGET_NONE;
        bf_damage(editor, BF_BOX_SECOND); // see bf_is_shown()
    }
}

static void turn_wheel(BfEditor* editor, BfWidgetId id, const BfEvent* event)
{
    const BfWidget* widget = &bf_widgets[id];
    BfPointer* pointer = &editor->pointer;
    if (id != pointer->last_turned || event->time_ms - pointer->last_turn_ms > WHEEL_PAUSE_MS) {
        bf_history_seal(editor);
    }
    pointer->last_turned = id;
    pointer->last_turn_ms = event->time_ms;
    if (id == BF_WIDGET_NAME || id == BF_WIDGET_SECOND_NAME) {
        bf_browser_step(editor, slot_of(id), -event->direction);
    } else if (widget->kind != BF_KIND_BUTTON) {
        bf_link_change(
            editor, widget->parameter,
            bf_nudged_value(editor, widget->parameter, event->direction, event->is_fine));
    } else if (bf_box_contains(bf_graph_area(BF_BOX_IMPULSE), event->x, event->y)) {
        zoom(editor, event->direction);
    }
}

static void point(BfEditor* editor, const BfEvent* event)
{
    BfPointer* pointer = &editor->pointer;
    if (pointer->dragged && event->kind != BF_EVENT_RELEASE && event->kind != BF_EVENT_PRESS) {
        if (event->kind == BF_EVENT_MOVE) {
            drag(editor, event);
        }
        return;
    }
    if (pointer->dragged && pointer->may_type && event->kind == BF_EVENT_RELEASE) {
        begin_typing(editor, pointer->dragged);
    }
    bf_input_release(editor);
    const bool is_inside = event->kind != BF_EVENT_LEAVE;
    hover(editor, is_inside ? widget_at(editor, event->x, event->y) : BF_WIDGET_NONE);
    if (event->kind == BF_EVENT_PRESS) {
        pointer->last_turned = BF_WIDGET_NONE;
        // No host tells of a dialog that was cancelled, but its user is back.
        for (BfSlot slot = 0; slot < BF_SLOT_COUNT; slot++) {
            editor->files.cursors[slot].awaits_dialog = false;
        }
        if (pointer->hovered != pointer->last_clicked) {
            pointer->last_clicked = BF_WIDGET_NONE;
        }
        bf_history_seal(editor);
        press(editor, pointer->hovered, event);
    } else if (event->kind == BF_EVENT_WHEEL) {
        turn_wheel(editor, pointer->hovered, event);
    }
}

static void receive_files(BfEditor* editor, const BfEvent* event)
{
    const bool is_over = event->kind == BF_EVENT_DRAG_OVER;
    const bool is_second =
        bf_has_source(editor) && bf_box_contains(BF_BOX_SECOND, event->x, event->y);
    const BfSlot slot = is_second ? BF_SLOT_SECOND : BF_SLOT_FIRST;
    if (is_over != editor->is_drop_target || slot != editor->drop_slot) {
        editor->is_drop_target = is_over;
        editor->drop_slot = slot;
        bf_input_release(editor);
        bf_popup_close(editor);
    }
    if (event->kind == BF_EVENT_DROP && event->path) {
        bf_history_seal(editor);
        bf_choose_file(editor, slot, event->path);
    } else if (event->kind == BF_EVENT_DROP) {
        bf_complain(editor, "Only a file on this computer can be dropped here");
    }
}

// Lists act on one click. The second of a habitual double click would hit whatever took the row's
// place: a file in the folder just entered, or a control under the list. On a file that the first
// has loaded, it closes the browser.
static bool is_echo(BfEditor* editor, const BfEvent* event)
{
    if (event->kind != BF_EVENT_PRESS) {
        return false;
    }
    const BfPopup* popup = &editor->popup;
    const BfEvent last = editor->pointer.popup_click;
    const bool repeats = last.kind == BF_EVENT_PRESS &&
                         event->time_ms - last.time_ms < DOUBLE_CLICK_MS &&
                         hypot(event->x - last.x, event->y - last.y) <= CLICK_SLOP;
    const bool is_on_row = bf_box_contains(bf_popup_layout(editor).rows, event->x, event->y);
    editor->pointer.popup_click =
        !repeats && popup->kind != BF_POPUP_NONE && is_on_row ? *event : (BfEvent){0};
    if (repeats && popup->has_clicked_file) {
        bf_popup_close(editor);
    }
    return repeats;
}

// Typing ends with any other gesture, and keeps its value if that can be read.
static void end_typing(BfEditor* editor)
{
    if (!commit_typing(editor)) {
        begin_typing(editor, BF_WIDGET_NONE);
    }
}

static void work(BfEditor* editor, const BfEvent* event)
{
    if (event->kind == BF_EVENT_PRESS || event->kind == BF_EVENT_WHEEL) {
        bf_complain(editor, "");
        end_typing(editor);
    }
    if (event->kind == BF_EVENT_KEY && editor->typing.widget) {
        type_key(editor, event->key);
    } else if (editor->popup.kind != BF_POPUP_NONE && !editor->pointer.dragged &&
               bf_popup_handle(editor, event)) {
        hover(editor, BF_WIDGET_NONE);
    } else if (event->kind != BF_EVENT_KEY) {
        point(editor, event);
    }
}

void bf_input_handle(BfEditor* editor, const BfEvent* event)
{
    switch (event->kind) {
    case BF_EVENT_RESIZE:
        bf_damage(editor, BF_BOX_WINDOW);
        break;
    case BF_EVENT_BLUR:
        end_typing(editor);
        break;
    case BF_EVENT_PASTE:
        bf_query_paste(editor, event->text);
        break;
    case BF_EVENT_DRAG_OVER:
    case BF_EVENT_DRAG_LEAVE:
    case BF_EVENT_DROP:
        receive_files(editor, event);
        break;
    default:
        if (!is_echo(editor, event)) {
            work(editor, event);
        }
    }
}
