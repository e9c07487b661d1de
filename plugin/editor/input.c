#include "plugin/editor/input.h"

#include "plugin/editor/files.h"
#include "plugin/editor/handles.h"
#include "plugin/editor/link.h"
#include "plugin/editor/popup.h"
#include "plugin/editor/values.h"

#include <math.h>

#define KNOB_TRAVEL 200.0 // points of dragging from end to end
#define FINE_SHARE 0.1
#define DOUBLE_CLICK_MS 400U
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

static void activate(BfEditor* editor, BfWidgetId button)
{
    switch (button) {
    case BF_WIDGET_PREVIOUS:
    case BF_WIDGET_NEXT:
        bf_files_step(editor, button == BF_WIDGET_NEXT ? 1 : -1);
        break;
    case BF_WIDGET_NAME:
        bf_files_browse(editor);
        break;
    case BF_WIDGET_OPEN:
        editor->wants_file_request = true;
        break;
    case BF_WIDGET_PRESETS:
        bf_popup_open(editor, BF_POPUP_PRESETS, button);
        break;
    case BF_WIDGET_CLEAR:
        bf_link_load(editor, editor->texts[BF_TEXT_PRESET][0] ? BF_TEXT_PRESET : BF_TEXT_IR, "");
        break;
    case BF_WIDGET_DETAILS:
        bf_popup_open(editor, BF_POPUP_DETAILS, button);
        break;
    default:
        break;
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
    pointer->position = widget >= BF_FIRST_HANDLE ? bf_handle_position(editor, widget)
                                                  : bf_value_position(editor, parameter);
    bf_link_touch(editor, parameter, true);
}

static void press(BfEditor* editor, BfWidgetId id, const BfEvent* event)
{
    const BfWidget* widget = &bf_widgets[id];
    long count = 0;
    const BfOption* options = bf_options(widget->parameter, &count);
    switch (widget->kind) {
    case BF_KIND_BUTTON:
        activate(editor, id);
        break;
    case BF_KIND_SWITCH:
        bf_link_change(editor, widget->parameter, 1 - editor->values[widget->parameter]);
        break;
    case BF_KIND_SEGMENTS: {
        const double share = (event->x - widget->box.x) / widget->box.width;
        bf_link_change(editor, widget->parameter, options[(long)(share * (double)count)].value);
        break;
    }
    case BF_KIND_MENU:
        bf_popup_open(editor, BF_POPUP_OPTIONS, id);
        break;
    default:
        grab(editor, id, event);
    }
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
    }
    if (widget < BF_FIRST_HANDLE) {
        pointer->position = bf_clamp(pointer->position + share * (up + right) / KNOB_TRAVEL, 0, 1);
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
    }
}

static void turn_wheel(BfEditor* editor, BfWidgetId id, const BfEvent* event)
{
    const BfWidget* widget = &bf_widgets[id];
    if (id == BF_WIDGET_NAME) {
        bf_files_step(editor, -event->direction);
    } else if (widget->kind != BF_KIND_BUTTON) {
        bf_link_change(
            editor, widget->parameter,
            bf_nudged_value(editor, widget->parameter, event->direction, event->is_fine));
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
    bf_input_release(editor);
    const bool is_inside = event->kind != BF_EVENT_LEAVE;
    hover(editor, is_inside ? widget_at(editor, event->x, event->y) : BF_WIDGET_NONE);
    if (event->kind == BF_EVENT_PRESS) {
        press(editor, pointer->hovered, event);
    } else if (event->kind == BF_EVENT_WHEEL) {
        turn_wheel(editor, pointer->hovered, event);
    }
}

static void receive_files(BfEditor* editor, const BfEvent* event)
{
    editor->is_drop_target = event->kind == BF_EVENT_DRAG_ENTER;
    bf_input_release(editor);
    bf_popup_open(editor, BF_POPUP_NONE, BF_WIDGET_NONE);
    if (event->kind == BF_EVENT_DROP && event->path) {
        bf_link_load(editor, BF_TEXT_IR, event->path);
    } else if (event->kind == BF_EVENT_DROP) {
        editor->complaint = "Only a file on this computer can be dropped here";
    }
}

// Lists act on one click. The second of a habitual double click would hit whatever took the row's
// place: a file in the folder just entered, or a control under the list.
static bool is_echo(BfEditor* editor, const BfEvent* event)
{
    if (event->kind != BF_EVENT_PRESS) {
        return false;
    }
    const BfEvent last = editor->pointer.popup_click;
    const bool repeats = last.kind == BF_EVENT_PRESS &&
                         event->time_ms - last.time_ms < DOUBLE_CLICK_MS &&
                         hypot(event->x - last.x, event->y - last.y) <= CLICK_SLOP;
    const bool is_on_row = bf_box_contains(bf_popup_layout(editor).rows, event->x, event->y);
    editor->pointer.popup_click =
        !repeats && editor->popup.kind != BF_POPUP_NONE && is_on_row ? *event : (BfEvent){0};
    return repeats;
}

void bf_input_handle(BfEditor* editor, const BfEvent* event)
{
    switch (event->kind) {
    case BF_EVENT_RESIZE:
        bf_damage(editor, BF_BOX_WINDOW);
        break;
    case BF_EVENT_DRAG_ENTER:
    case BF_EVENT_DRAG_LEAVE:
    case BF_EVENT_DROP:
        receive_files(editor, event);
        break;
    default:
        if (is_echo(editor, event)) {
            break;
        }
        if (editor->popup.kind != BF_POPUP_NONE) {
            hover(editor, BF_WIDGET_NONE);
            bf_popup_handle(editor, event);
        } else if (event->kind != BF_EVENT_KEY) {
            point(editor, event);
        }
    }
}
