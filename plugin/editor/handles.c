#include "plugin/editor/handles.h"

#include "picture/graph.h"
#include "picture/text.h"
#include "plugin/editor/link.h"
#include "plugin/editor/values.h"

#include <math.h>

#define REACH 9.0
#define LEAST_SHARE 0.005 // of the file, between the start and the end
#define GRIP_WIDTH 9.0
#define GRIP_HEIGHT 20.0

static bool is_in_time(BfWidgetId handle)
{
    return handle == BF_WIDGET_START_HANDLE || handle == BF_WIDGET_LENGTH_HANDLE;
}

// True if it cuts away what lies to its left.
static bool is_leading(BfWidgetId handle)
{
    return handle == BF_WIDGET_START_HANDLE || handle == BF_WIDGET_LOWCUT_HANDLE;
}

BfBox bf_handle_area(BfWidgetId handle)
{
    return bf_graph_area(is_in_time(handle) ? BF_BOX_IMPULSE : BF_BOX_SPECTRUM);
}

// The graph's axis, in the ports' units, between the positions 0 and 1.
static BfAxis unit_axis(const BfEditor* editor, BfWidgetId handle)
{
    const uint32_t span = bf_picture_span(&editor->picture, bf_shown_zoom(editor));
    BfAxis axis = is_in_time(handle) ? (BfAxis){.high = 1000.0 * span / editor->picture.rate}
                                     : bf_frequency_axis(BF_BOX_SPECTRUM, &editor->picture);
    axis.from = 0;
    axis.to = 1;
    return axis;
}

double bf_handle_position(const BfEditor* editor, BfWidgetId handle)
{
    const BfParameter parameter = bf_widgets[handle].parameter;
    if (bf_is_idle(editor, parameter)) {
        return is_leading(handle) ? 0 : 1;
    }
    const double offset = parameter == BF_PARAM_LENGTH ? editor->values[BF_PARAM_START] : 0;
    return bf_clamp(bf_axis_position(unit_axis(editor, handle), editor->values[parameter] + offset),
                    0, 1);
}

// A zoom may leave the end of the filter outside the graph.
static bool is_in_sight(const BfEditor* editor, BfWidgetId handle)
{
    return bf_is_usable(editor, handle) &&
           (handle != BF_WIDGET_LENGTH_HANDLE || bf_shown_zoom(editor) == 0 ||
            bf_handle_position(editor, handle) < 1);
}

void bf_handle_move(BfEditor* editor, BfWidgetId handle, double position)
{
    const BfParameter parameter = bf_widgets[handle].parameter;
    const BfAxis axis = unit_axis(editor, handle);
    const double value = bf_axis_value(axis, position);
    const double least = LEAST_SHARE * axis.high;
    const double start = editor->values[BF_PARAM_START];
    const double length = editor->values[BF_PARAM_LENGTH];
    if (parameter == BF_PARAM_START) {
        // The other handle stays where it is.
        const double whole = bf_source_milliseconds(editor);
        const double end = length > 0 ? fmin(start + length, whole) : whole;
        bf_link_set(editor, parameter, bf_round_value(fmin(value, end - least)));
        if (length > 0) {
            bf_link_set(editor, BF_PARAM_LENGTH,
                        (float)(start + length - editor->values[parameter]));
        }
    } else if (!is_leading(handle) && position >= 1) {
        bf_link_set(editor, parameter, bf_parameters[parameter].initial);
    } else {
        bf_link_set(
            editor, parameter,
            bf_round_value(parameter == BF_PARAM_LENGTH ? fmax(value - start, least) : value));
    }
}

static double handle_x(const BfEditor* editor, BfWidgetId handle)
{
    const BfBox area = bf_handle_area(handle);
    return area.x + area.width * bf_handle_position(editor, handle);
}

BfWidgetId bf_handle_at(const BfEditor* editor, double x, double y)
{
    BfWidgetId nearest = BF_WIDGET_NONE;
    double least = REACH;
    for (BfWidgetId handle = BF_FIRST_HANDLE; handle < BF_WIDGET_COUNT; handle++) {
        if (!is_in_sight(editor, handle) ||
            !bf_box_contains(bf_box_inset(bf_handle_area(handle), -REACH, 0), x, y)) {
            continue;
        }
        // Of two in one place, each is taken from its own side.
        const double distance = fabs(handle_x(editor, handle) + (is_leading(handle) ? -1 : 1) - x);
        if (distance < least) {
            least = distance;
            nearest = handle;
        }
    }
    return nearest;
}

static void draw_tag(const BfCanvas* canvas, BfBox area, double x, const char* text)
{
    const double width = 68;
    const double left = x + 10 + width < bf_box_right(area) ? x + 10 : x - 10 - width;
    const BfBox tag = {round(left), bf_box_bottom(area) - 21, width, 20};
    bf_fill_rounded(canvas, tag, 4, BF_COLOR_HOVER);
    bf_draw_text(canvas, tag, bf_centered(11, BF_COLOR_TEXT), text);
}

void bf_draw_fade_in(const BfCanvas* canvas, const BfEditor* editor)
{
    if (bf_is_idle(editor, BF_PARAM_FADE_IN)) {
        return;
    }
    const BfBox area = bf_handle_area(BF_WIDGET_START_HANDLE);
    const double left = handle_x(editor, BF_WIDGET_START_HANDLE);
    const double width = area.width * bf_axis_position(unit_axis(editor, BF_WIDGET_START_HANDLE),
                                                       editor->values[BF_PARAM_FADE_IN]);
    cairo_t* cairo = canvas->cairo;
    bf_canvas_clip(canvas, area);
    cairo_move_to(cairo, left, bf_box_bottom(area));
    cairo_curve_to(cairo, left + 0.36 * width, bf_box_bottom(area), left + 0.64 * width, area.y,
                   left + width, area.y);
    cairo_path_t* ramp = cairo_copy_path(cairo);
    cairo_line_to(cairo, left, area.y);
    bf_set_color(canvas, BF_COLOR_CARD, 0.6);
    cairo_fill(cairo);
    cairo_append_path(cairo, ramp);
    cairo_path_destroy(ramp);
    bf_stroke(canvas, 1, BF_COLOR_TEXT, 0.3);
    cairo_restore(cairo);
}

void bf_draw_handle(const BfCanvas* canvas, const BfEditor* editor, BfWidgetId handle)
{
    if (!is_in_sight(editor, handle)) {
        return;
    }
    const BfParameter parameter = bf_widgets[handle].parameter;
    const BfBox area = bf_handle_area(handle);
    const double x = round(handle_x(editor, handle));
    const bool is_hot = editor->pointer.hovered == handle;
    const bool is_idle = bf_is_idle(editor, parameter);

    // Trimmed taps are gone; past a cut the curve still matters, so it is dimmed less.
    BfBox cut = area;
    cut.x = is_leading(handle) ? area.x : x;
    cut.width = is_leading(handle) ? x - area.x : bf_box_right(area) - x;
    bf_fill_sharp(canvas, cut, BF_COLOR_CARD, is_in_time(handle) ? 0.75 : 0.35);

    if (is_hot || !is_idle) {
        bf_fill_sharp(canvas, (BfBox){x - 0.5, area.y, 1, area.height}, BF_COLOR_TEXT,
                      is_hot ? 0.9 : 0.45);
    }
    const BfBox grip = {x - floor(GRIP_WIDTH / 2), bf_box_bottom(area) - GRIP_HEIGHT, GRIP_WIDTH,
                        GRIP_HEIGHT};
    bf_fill_rounded(canvas, grip, 3,
                    is_hot    ? BF_COLOR_ACCENT
                    : is_idle ? BF_COLOR_FAINT
                              : BF_COLOR_TEXT);
    for (int ridge = 3; ridge <= 5; ridge += 2) {
        bf_fill_sharp(canvas, (BfBox){grip.x + ridge, grip.y + 6, 1, GRIP_HEIGHT - 12},
                      BF_COLOR_WELL, 0.8);
    }
    if (is_hot) {
        draw_tag(canvas, area, x, bf_value_label(editor, parameter).text);
    }
}
