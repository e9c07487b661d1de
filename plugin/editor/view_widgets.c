// The controls of parameters: knobs, switches, menus and numbers.
#include "picture/text.h"
#include "plugin/editor/head.h"
#include "plugin/editor/offer.h"
#include "plugin/editor/values.h"
#include "plugin/editor/view.h"

#include <math.h>

#define KNOB_RADIUS 24.0
#define KNOB_START (0.75 * M_PI)
#define KNOB_SWEEP (1.5 * M_PI)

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
    long count = 0;
    const BfOption* options = bf_options(widget->parameter, &count);
    bf_fill_rounded(canvas, widget->box, BF_CORNER, BF_COLOR_WELL);
    BfBox segment = widget->box;
    segment.width /= (double)count;
    for (long index = 0; index < count; index++) {
        const bool is_current = index == bf_current_option(editor, widget->parameter);
        if (is_current) {
            bf_fill_rounded(canvas, bf_box_inset(segment, 2, 2), BF_CORNER - 1, BF_COLOR_HOVER);
        }
        bf_draw_text(canvas, segment,
                     bf_centered(11, is_current || is_hot ? BF_COLOR_TEXT : BF_COLOR_LABEL),
                     options[index].name);
        segment.x += segment.width;
    }
}

// The label at the left and the value at the right; with no label, the value at the left.
static void draw_field_text(const BfCanvas* canvas, const BfEditor* editor, const BfWidget* widget,
                            BfBox line, BfColor color)
{
    BfTextStyle style = {.size = 11, .color = BF_COLOR_LABEL};
    if (widget->label) {
        bf_draw_text(canvas, line, style, widget->label);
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
    };
    const BfWidget* widget = &bf_widgets[id];
    const bool is_hot = editor->pointer.hovered == id || editor->popup.owner == id;
    if (widget->kind == BF_KIND_BUTTON) {
        bf_draw_action(canvas, editor, id, is_hot);
    } else if (widget->kind == BF_KIND_HEAD) {
        bf_draw_head(canvas, editor, is_hot);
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
