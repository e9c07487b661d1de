// The controls of parameters: knobs, switches, menus, numbers and the head.
#include "plugin/editor/values.h"
#include "plugin/editor/view_parts.h"

#include <math.h>

#define KNOB_RADIUS 24.0
#define KNOB_START (0.75 * M_PI)
#define KNOB_SWEEP (1.5 * M_PI)
#define RING_RADIUS 118.0
#define HEAD_RADIUS 27.0
#define SPEAKER_RADIUS 11.0

typedef struct {
    double now;
    double rest;
} Travel;

static Travel travel_of(const BfEditor* editor, BfParameter parameter)
{
    return (Travel){bf_value_position(editor, parameter, editor->values[parameter]),
                    bf_value_position(editor, parameter, bf_resting_value(parameter))};
}

static BfColor value_color(const BfEditor* editor, BfParameter parameter, bool is_hot)
{
    return is_hot                          ? BF_COLOR_ACCENT
           : bf_is_idle(editor, parameter) ? BF_COLOR_LABEL
                                           : BF_COLOR_TEXT;
}

void bf_draw_typed(const BfCanvas* canvas, BfBox box, const char* text, const char* prompt)
{
    bf_fill_rounded(canvas, box, BF_CORNER, BF_COLOR_WELL);
    const BfBox line = bf_box_inset(box, 7, 0);
    const BfTextStyle style = {.size = 12, .color = text[0] ? BF_COLOR_TEXT : BF_COLOR_FAINT};
    const double width = bf_draw_text(canvas, line, style, text[0] ? text : prompt);
    bf_fill_sharp(canvas,
                  (BfBox){line.x + (text[0] ? width + 1 : -2), box.y + 4, 1, box.height - 8},
                  BF_COLOR_ACCENT, 1);
}

static void draw_knob(const BfCanvas* canvas, const BfEditor* editor, const BfWidget* widget,
                      bool is_hot)
{
    cairo_t* cairo = canvas->cairo;
    const BfBox box = widget->box;
    const double x = bf_box_middle_x(box);
    const double y = box.y + KNOB_RADIUS + 5;
    const Travel travel = travel_of(editor, widget->parameter);
    const double angle = KNOB_START + KNOB_SWEEP * travel.now;
    const double rest = KNOB_START + KNOB_SWEEP * travel.rest;
    const bool is_idle = bf_is_idle(editor, widget->parameter);
    cairo_arc(cairo, x, y, KNOB_RADIUS, KNOB_START, KNOB_START + KNOB_SWEEP);
    bf_stroke(canvas, 3, BF_COLOR_HOVER, 0.8);
    if (!is_idle) {
        cairo_arc(cairo, x, y, KNOB_RADIUS, fmin(angle, rest), fmax(angle, rest));
        bf_stroke(canvas, 3, BF_COLOR_ACCENT, 1);
    }
    bf_fill_circle(canvas, x, y + 1.5, 18, BF_COLOR_BACKGROUND);
    bf_fill_circle(canvas, x, y, 17.5, is_hot ? BF_COLOR_HOVER : BF_COLOR_RAISED);
    cairo_arc(cairo, x, y, 17.5, 0, 2 * M_PI);
    bf_fill_fading(canvas, (BfBox){x, y - 18, 0, 36}, BF_COLOR_TEXT, 0.1);
    cairo_move_to(cairo, x + 7 * cos(angle), y + 7 * sin(angle));
    cairo_line_to(cairo, x + 14 * cos(angle), y + 14 * sin(angle));
    bf_stroke(canvas, 2.2, is_idle ? BF_COLOR_LABEL : BF_COLOR_TEXT, 1);

    bf_draw_text(canvas, (BfBox){box.x, box.y + 56, box.width, 16}, bf_centered(11, BF_COLOR_LABEL),
                 widget->label);
    bf_draw_text(canvas, (BfBox){box.x, box.y + 73, box.width, 16},
                 bf_centered(12, value_color(editor, widget->parameter, is_hot)),
                 bf_value_label(editor, widget->parameter).text);
}

static void draw_switch(const BfCanvas* canvas, const BfEditor* editor, const BfWidget* widget,
                        bool is_hot)
{
    const bool is_on = !bf_is_idle(editor, widget->parameter);
    bf_fill_rounded(canvas, widget->box, BF_CORNER, BF_COLOR_CARD);
    BfBox box = bf_box_inset(widget->box, 8, 0);
    const BfBox track = {bf_box_right(box) - 32, bf_box_middle_y(box) - 8, 28, 16};
    bf_fill_rounded(canvas, track, 8, is_on ? BF_COLOR_ACCENT : BF_COLOR_HOVER);
    bf_fill_circle(canvas, track.x + (is_on ? 20 : 8), bf_box_middle_y(track), 5.5,
                   is_on    ? BF_COLOR_BACKGROUND
                   : is_hot ? BF_COLOR_TEXT
                            : BF_COLOR_LABEL);
    const BfTextStyle style = {.size = 12,
                               .color = is_on || is_hot ? BF_COLOR_TEXT : BF_COLOR_LABEL,
                               .align = BF_ALIGN_RIGHT};
    box.width -= 40;
    bf_draw_text(canvas, box, style, is_on ? widget->label : "Off");
}

// Match and Normalize show their gain.
static BfLabel chip_label(const BfEditor* editor, const BfWidget* widget)
{
    const bool is_matched = !bf_is_idle(editor, BF_PARAM_MATCH);
    if (widget->parameter == BF_PARAM_MATCH && is_matched) {
        return bf_label("%s %s", widget->label, bf_label_decibels(editor->facts.match_db).text);
    }
    if (widget->parameter == BF_PARAM_NORMALIZE && !bf_is_idle(editor, BF_PARAM_NORMALIZE) &&
        !is_matched) {
        return bf_label("%s %s", widget->label, bf_label_decibels(editor->facts.normalize_db).text);
    }
    return bf_label("%s", widget->label);
}

static void draw_chip(const BfCanvas* canvas, const BfEditor* editor, const BfWidget* widget,
                      bool is_hot)
{
    const bool is_on = !bf_is_idle(editor, widget->parameter);
    bf_path_rounded(canvas, bf_box_inset(widget->box, 0.5, 0.5), BF_CORNER);
    if (is_on) {
        bf_set_color(canvas, BF_COLOR_ACCENT, is_hot ? 0.22 : 0.14);
        cairo_fill(canvas->cairo);
    } else {
        bf_stroke(canvas, 1, is_hot ? BF_COLOR_FAINT : BF_COLOR_RAISED, 1);
    }
    const BfColor color = is_on ? BF_COLOR_ACCENT : is_hot ? BF_COLOR_TEXT : BF_COLOR_LABEL;
    bf_draw_text(canvas, widget->box, bf_centered(11, color), chip_label(editor, widget).text);
}

static void draw_segments(const BfCanvas* canvas, const BfEditor* editor, const BfWidget* widget,
                          bool is_hot)
{
    const BfOptions options = bf_options(editor, widget->parameter);
    bf_fill_rounded(canvas, widget->box, BF_CORNER, BF_COLOR_WELL);
    BfBox segment = widget->box;
    segment.width /= (double)options.count;
    for (long index = 0; index < options.count; index++) {
        const bool is_current = index == options.nearest;
        if (is_current) {
            bf_fill_rounded(canvas, bf_box_inset(segment, 2, 2), BF_CORNER - 1, BF_COLOR_HOVER);
        }
        bf_draw_text(canvas, segment,
                     bf_centered(11, is_current || is_hot ? BF_COLOR_TEXT : BF_COLOR_LABEL),
                     options.at[index].name);
        segment.x += segment.width;
    }
}

// The label at the left and the value at the right; with no label, the value at the left.
static void draw_field_text(const BfCanvas* canvas, const BfEditor* editor, const BfWidget* widget,
                            BfBox line, BfColor color)
{
    BfTextStyle style = {.size = 11, .color = BF_COLOR_LABEL};
    const BfSlot slot = bf_gain_slot(widget->parameter);
    const bool is_auto = slot < BF_SLOT_COUNT && editor->settings[slot].gain_kind != BF_GAIN_FIXED;
    if (widget->label) {
        bf_draw_text(canvas, line, style, is_auto ? "Auto" : widget->label);
        style.align = BF_ALIGN_RIGHT;
    }
    style.color = color;
    bf_draw_text(canvas, line, style, bf_value_label(editor, widget->parameter).text);
}

static void draw_menu(const BfCanvas* canvas, const BfEditor* editor, const BfWidget* widget,
                      bool is_hot)
{
    const BfBox box = widget->box;
    bf_draw_button(canvas, box, NULL, is_hot, true);
    draw_field_text(canvas, editor, widget, (BfBox){box.x + 10, box.y, box.width - 35, box.height},
                    value_color(editor, widget->parameter, false));
    bf_draw_chevron(canvas, bf_box_right(box) - 13, bf_box_middle_y(box), 0, 3.5, BF_COLOR_LABEL);
}

static void draw_number(const BfCanvas* canvas, const BfEditor* editor, const BfWidget* widget,
                        bool is_hot)
{
    const BfBox box = widget->box;
    const BfBox track = {box.x + BF_CORNER, bf_box_bottom(box) - 2, box.width - 2 * BF_CORNER, 2};
    const Travel travel = travel_of(editor, widget->parameter);
    bf_fill_rounded(canvas, box, BF_CORNER, is_hot ? BF_COLOR_RAISED : BF_COLOR_WELL);
    if (!bf_is_idle(editor, widget->parameter) &&
        bf_gain_slot(widget->parameter) == BF_SLOT_COUNT &&
        bf_parameters[widget->parameter].unit != BF_UNIT_HZ) {
        const double from = widget->parameter == BF_PARAM_BLEND ? 0 : travel.rest;
        bf_fill_sharp(canvas,
                      (BfBox){track.x + track.width * fmin(travel.now, from), track.y,
                              track.width * fabs(travel.now - from), track.height},
                      BF_COLOR_ACCENT, 0.9);
    }
    draw_field_text(canvas, editor, widget, bf_box_inset(box, 10, 0),
                    value_color(editor, widget->parameter, is_hot));
}

// A direction in the room, as a unit vector.
typedef struct {
    double front;
    double left;
    double up;
} Bearing;

static double x_at(Bearing bearing, double distance)
{
    return bf_box_middle_x(bf_widgets[BF_WIDGET_HEAD].box) - bearing.left * distance;
}

static double y_at(Bearing bearing, double distance)
{
    return bf_box_middle_y(bf_widgets[BF_WIDGET_HEAD].box) - bearing.front * distance;
}

// Turns from the first axis towards the second.
static void rotate(double* first, double* second, double degrees)
{
    const double was = *first;
    *first = was * cos(degrees * BF_DEGREE) - *second * sin(degrees * BF_DEGREE);
    *second = was * sin(degrees * BF_DEGREE) + *second * cos(degrees * BF_DEGREE);
}

static Bearing turned(Bearing bearing, double yaw, double pitch, double roll)
{
    rotate(&bearing.left, &bearing.up, roll);
    rotate(&bearing.front, &bearing.up, pitch);
    rotate(&bearing.front, &bearing.left, yaw);
    return bearing;
}

// One that is raised stands nearer to the middle. One with no direction, as the LFE, has a corner.
static void draw_speaker(const BfCanvas* canvas, const BfEditor* editor, uint32_t input,
                         double* corner_x)
{
    const float* place = editor->facts.speakers[input];
    const Bearing bearing = turned((Bearing){.front = 1}, place[0], place[1], 0);
    double x = x_at(bearing, RING_RADIUS);
    double y = y_at(bearing, RING_RADIUS);
    if (!isfinite(x + y)) {
        x = *corner_x;
        y = bf_box_bottom(bf_widgets[BF_WIDGET_HEAD].box) - SPEAKER_RADIUS;
        *corner_x += 2 * SPEAKER_RADIUS + 2;
    }
    bf_fill_circle(canvas, x, y, SPEAKER_RADIUS, BF_COLOR_HOVER);
    cairo_arc(canvas->cairo, x, y, SPEAKER_RADIUS, 0, 2 * M_PI);
    const double above = editor->meters[input].level_db - BF_METER_FLOOR_DB;
    bf_stroke(canvas, 2, BF_COLOR_GOOD, above / (BF_METER_CEILING_DB - BF_METER_FLOOR_DB));
    bf_draw_text(canvas, (BfBox){x - SPEAKER_RADIUS, y - 8, 2 * SPEAKER_RADIUS, 16},
                 bf_centered(10, BF_COLOR_TEXT), bf_label("%u", input + 1).text);
}

static void draw_listener(const BfCanvas* canvas, const BfEditor* editor, bool is_hot)
{
    // The nose, and the ears in the colours of the first two curves.
    static const struct {
        Bearing bearing;
        BfColor color;
    } features[] = {{{.front = 1}, BF_COLOR_TEXT},
                    {{.left = 1}, BF_COLOR_ACCENT},
                    {{.left = -1}, BF_COLOR_COOL}};
    const float* values = editor->values;
    const Bearing gaze =
        turned(features[0].bearing, values[BF_PARAM_YAW], values[BF_PARAM_PITCH], 0);
    cairo_move_to(canvas->cairo, x_at(gaze, 0), y_at(gaze, 0));
    cairo_line_to(canvas->cairo, x_at(gaze, RING_RADIUS - 16), y_at(gaze, RING_RADIUS - 16));
    bf_stroke(canvas, 1, BF_COLOR_TEXT, is_hot ? 0.6 : 0.25);
    // The skull hides part of whatever has turned downwards.
    for (int is_above = 0; is_above <= 1; is_above++) {
        for (size_t index = 0; index < sizeof features / sizeof *features; index++) {
            const Bearing bearing = turned(features[index].bearing, values[BF_PARAM_YAW],
                                           values[BF_PARAM_PITCH], values[BF_PARAM_ROLL]);
            if ((bearing.up > 0.01) == is_above) {
                bf_fill_circle(canvas, x_at(bearing, HEAD_RADIUS + 1),
                               y_at(bearing, HEAD_RADIUS + 1), 6, features[index].color);
            }
        }
        if (!is_above) {
            bf_fill_circle(canvas, x_at(gaze, 0), y_at(gaze, 0), HEAD_RADIUS,
                           is_hot ? BF_COLOR_FAINT : BF_COLOR_HOVER);
        }
    }
}

// The binaural plugin's listener among the speakers, seen from above with the front at the top.
static void draw_head(const BfCanvas* canvas, const BfEditor* editor, const BfWidget* widget,
                      bool is_hot)
{
    const BfBox box = widget->box;
    const size_t most = sizeof editor->facts.speakers / sizeof *editor->facts.speakers;
    bf_fill_circle(canvas, bf_box_middle_x(box), bf_box_middle_y(box), RING_RADIUS, BF_COLOR_WELL);
    draw_listener(canvas, editor, is_hot);
    double corner_x = box.x + SPEAKER_RADIUS + 1;
    for (uint32_t input = 0; input < editor->facts.speaker_count && input < most; input++) {
        draw_speaker(canvas, editor, input, &corner_x);
    }
}

static void draw_frame(const BfCanvas* canvas, BfBox box, BfColor color)
{
    bf_path_rounded(canvas, bf_box_inset(box, 0.5, 0.5), BF_CORNER);
    bf_stroke(canvas, 1, color, 1);
}

void bf_draw_widget(const BfCanvas* canvas, const BfEditor* editor, BfWidgetId id)
{
    static void (*const draw[])(const BfCanvas*, const BfEditor*, const BfWidget*, bool) = {
        [BF_KIND_SWITCH] = draw_switch,     [BF_KIND_CHIP] = draw_chip,
        [BF_KIND_SEGMENTS] = draw_segments, [BF_KIND_MENU] = draw_menu,
        [BF_KIND_KNOB] = draw_knob,         [BF_KIND_NUMBER] = draw_number,
        [BF_KIND_HEAD] = draw_head,
    };
    const BfWidget* widget = &bf_widgets[id];
    const bool is_hot = editor->pointer.hovered == id || editor->popup.owner == id;
    if (widget->kind == BF_KIND_BUTTON) {
        bf_draw_action(canvas, editor, id, is_hot);
    } else {
        draw[widget->kind](canvas, editor, widget, is_hot);
    }
    // A control that is to blame and out of sight is reached through Settings.
    const BfWidgetId culprit = bf_culprit(editor);
    if (culprit && id == (bf_is_shown(editor, culprit) ? culprit : BF_WIDGET_SETTINGS)) {
        draw_frame(canvas, widget->box, BF_COLOR_ERROR);
    }
    if (editor->typing.widget == id) {
        bf_draw_typed(canvas, bf_value_box(id), editor->typing.text,
                      bf_value_label(editor, widget->parameter).text);
        draw_frame(canvas, bf_value_box(id),
                   editor->complaint.text[0] ? BF_COLOR_ERROR : BF_COLOR_ACCENT);
    }
}
