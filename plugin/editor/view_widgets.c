// Knobs, switches, menus and buttons.
#include "dsp/base/path.h"
#include "dsp/load/presets.h"
#include "picture/text.h"
#include "plugin/editor/values.h"
#include "plugin/editor/view.h"

#include <math.h>

#define KNOB_RADIUS 24.0
#define KNOB_START (0.75 * M_PI)
#define KNOB_SWEEP (1.5 * M_PI)
#define CORNER 5.0

static BfTextStyle centered(double size, BfColor color)
{
    return (BfTextStyle){.size = size, .color = color, .align = BF_ALIGN_CENTER};
}

// An arrowhead that points along (dx, dy).
static void draw_chevron(const BfCanvas* canvas, double x, double y, double dx, double dy,
                         BfColor color)
{
    cairo_move_to(canvas->cairo, x - dx / 2 - dy, y - dy / 2 - dx);
    cairo_line_to(canvas->cairo, x + dx / 2, y + dy / 2);
    cairo_line_to(canvas->cairo, x - dx / 2 + dy, y - dy / 2 + dx);
    bf_stroke(canvas, 1.5, color, 1);
}

void bf_draw_button(const BfCanvas* canvas, BfBox box, const char* label, bool is_hot,
                    bool is_usable)
{
    bf_fill_rounded(canvas, box, CORNER,
                    !is_usable ? BF_COLOR_CARD
                    : is_hot   ? BF_COLOR_HOVER
                               : BF_COLOR_RAISED);
    if (label) {
        bf_draw_text(
            canvas, box,
            centered(box.height > 30 ? 12 : 11, is_usable ? BF_COLOR_TEXT : BF_COLOR_FAINT), label);
    }
}

static const char* source_name(const BfEditor* editor)
{
    const char* name = editor->texts[BF_TEXT_PRESET];
    const BfPreset* preset = bf_preset_find(name);
    return preset ? preset->title : name[0] ? name : bf_base_name(editor->texts[BF_TEXT_IR]);
}

static void draw_name(const BfCanvas* canvas, const BfEditor* editor, BfBox box, bool is_hot)
{
    const char* name = source_name(editor);
    const float status = editor->values[BF_PARAM_STATUS];
    const BfColor color = status == BF_FILTER_MISSING               ? BF_COLOR_ERROR
                          : status == BF_FILTER_LOADING || !name[0] ? BF_COLOR_LABEL
                                                                    : BF_COLOR_TEXT;
    bf_fill_rounded(canvas, box, CORNER, is_hot ? BF_COLOR_RAISED : BF_COLOR_CARD);
    bf_canvas_clip(canvas, box);
    bf_draw_text(canvas, bf_box_inset(box, 12, 0), centered(14, color),
                 name[0] ? name : "No filter");
    cairo_restore(canvas->cairo);
}

static void draw_knob(const BfCanvas* canvas, const BfEditor* editor, const BfWidget* widget,
                      bool is_hot)
{
    cairo_t* cairo = canvas->cairo;
    const BfBox box = widget->box;
    const double x = bf_box_middle_x(box);
    const double y = box.y + KNOB_RADIUS + 5;
    const double angle = KNOB_START + KNOB_SWEEP * bf_value_position(editor, widget->parameter);
    const bool is_idle = bf_is_idle(editor, widget->parameter);
    cairo_arc(cairo, x, y, KNOB_RADIUS, KNOB_START, KNOB_START + KNOB_SWEEP);
    bf_stroke(canvas, 3, BF_COLOR_HOVER, 0.8);
    if (!is_idle) {
        // The arc grows from the end at which the control does nothing.
        const bool rests_at_top =
            widget->parameter == BF_PARAM_HIGHCUT || widget->parameter == BF_PARAM_LENGTH;
        cairo_arc(cairo, x, y, KNOB_RADIUS, rests_at_top ? angle : KNOB_START,
                  rests_at_top ? KNOB_START + KNOB_SWEEP : angle);
        bf_stroke(canvas, 3, BF_COLOR_ACCENT, 1);
    }
    bf_fill_circle(canvas, x, y + 1.5, 18, BF_COLOR_BACKGROUND);
    bf_fill_circle(canvas, x, y, 17.5, is_hot ? BF_COLOR_HOVER : BF_COLOR_RAISED);
    cairo_arc(cairo, x, y, 17.5, 0, 2 * M_PI);
    bf_fill_fading(canvas, (BfBox){x, y - 18, 0, 36}, BF_COLOR_TEXT, 0.1);
    cairo_move_to(cairo, x + 7 * cos(angle), y + 7 * sin(angle));
    cairo_line_to(cairo, x + 14 * cos(angle), y + 14 * sin(angle));
    bf_stroke(canvas, 2.2, is_idle ? BF_COLOR_LABEL : BF_COLOR_TEXT, 1);

    bf_draw_text(canvas, (BfBox){box.x, box.y + 56, box.width, 16}, centered(11, BF_COLOR_LABEL),
                 widget->label);
    bf_draw_text(canvas, (BfBox){box.x, box.y + 73, box.width, 16},
                 centered(12, is_hot ? BF_COLOR_ACCENT : BF_COLOR_TEXT),
                 bf_value_label(editor, widget->parameter).text);
}

static void draw_switch(const BfCanvas* canvas, const BfEditor* editor, const BfWidget* widget,
                        bool is_hot)
{
    const bool is_on = !bf_is_idle(editor, widget->parameter);
    const bool is_main = widget->parameter == BF_PARAM_ENABLED;
    BfBox box = widget->box;
    if (is_main) {
        bf_fill_rounded(canvas, box, CORNER, BF_COLOR_CARD);
        box = bf_box_inset(box, 8, 0);
    }
    const BfBox track = {bf_box_right(box) - 32, bf_box_middle_y(box) - 8, 28, 16};
    bf_fill_rounded(canvas, track, 8, is_on ? BF_COLOR_ACCENT : BF_COLOR_HOVER);
    bf_fill_circle(canvas, track.x + (is_on ? 20 : 8), bf_box_middle_y(track), 5.5,
                   is_on    ? BF_COLOR_BACKGROUND
                   : is_hot ? BF_COLOR_TEXT
                            : BF_COLOR_LABEL);
    const BfTextStyle style = {.size = is_main ? 12 : 11,
                               .color = is_on || is_hot ? BF_COLOR_TEXT : BF_COLOR_LABEL,
                               .align = BF_ALIGN_RIGHT};
    box.width -= 40;
    bf_draw_text(canvas, box, style, is_main && !is_on ? "Off" : widget->label);
}

static void draw_segments(const BfCanvas* canvas, const BfEditor* editor, const BfWidget* widget,
                          bool is_hot)
{
    long count = 0;
    const BfOption* options = bf_options(widget->parameter, &count);
    bf_fill_rounded(canvas, widget->box, CORNER, BF_COLOR_WELL);
    BfBox segment = widget->box;
    segment.width /= (double)count;
    for (long index = 0; index < count; index++) {
        const bool is_current = index == bf_current_option(editor, widget->parameter);
        if (is_current) {
            bf_fill_rounded(canvas, bf_box_inset(segment, 2, 2), CORNER - 1, BF_COLOR_HOVER);
        }
        bf_draw_text(canvas, segment,
                     centered(11, is_current || is_hot ? BF_COLOR_TEXT : BF_COLOR_LABEL),
                     options[index].name);
        segment.x += segment.width;
    }
}

static void draw_field(const BfCanvas* canvas, const BfEditor* editor, const BfWidget* widget,
                       bool is_hot)
{
    const BfBox box = widget->box;
    const bool is_unused =
        widget->parameter == BF_PARAM_BUFFER_FRAMES && bf_is_idle(editor, widget->parameter);
    BfTextStyle style = {.size = 11, .color = BF_COLOR_LABEL};
    if (widget->label) {
        bf_draw_text(canvas, (BfBox){box.x, box.y - 22, box.width, 18}, style, widget->label);
    }
    bf_draw_button(canvas, box, NULL, is_hot, true);
    style.color = is_unused ? BF_COLOR_LABEL : BF_COLOR_TEXT;
    bf_draw_text(canvas, (BfBox){box.x + 10, box.y, box.width - 32, box.height}, style,
                 bf_value_label(editor, widget->parameter).text);
    const double x = bf_box_right(box) - 13;
    const double y = bf_box_middle_y(box);
    if (widget->kind == BF_KIND_MENU) {
        draw_chevron(canvas, x, y, 0, 3.5, BF_COLOR_LABEL);
    } else {
        draw_chevron(canvas, x, y - 3.5, 0, -3, BF_COLOR_LABEL);
        draw_chevron(canvas, x, y + 3.5, 0, 3, BF_COLOR_LABEL);
    }
}

static void draw_action(const BfCanvas* canvas, const BfEditor* editor, BfWidgetId id, bool is_hot)
{
    const BfBox box = bf_widgets[id].box;
    const bool is_usable = bf_is_usable(editor, id);
    if (id == BF_WIDGET_NAME) {
        draw_name(canvas, editor, box, is_hot);
    } else if (id == BF_WIDGET_PREVIOUS || id == BF_WIDGET_NEXT) {
        bf_fill_rounded(canvas, box, CORNER, is_hot ? BF_COLOR_RAISED : BF_COLOR_CARD);
        draw_chevron(canvas, bf_box_middle_x(box), bf_box_middle_y(box),
                     id == BF_WIDGET_NEXT ? 5 : -5, 0, is_usable ? BF_COLOR_TEXT : BF_COLOR_FAINT);
    } else {
        bf_draw_button(canvas, box, bf_widgets[id].label, is_hot, is_usable);
    }
}

void bf_draw_widget(const BfCanvas* canvas, const BfEditor* editor, BfWidgetId id)
{
    const BfWidget* widget = &bf_widgets[id];
    const bool is_hot = editor->pointer.hovered == id || editor->popup.owner == id;
    switch (widget->kind) {
    case BF_KIND_BUTTON:
        draw_action(canvas, editor, id, is_hot);
        break;
    case BF_KIND_SWITCH:
        draw_switch(canvas, editor, widget, is_hot);
        break;
    case BF_KIND_SEGMENTS:
        draw_segments(canvas, editor, widget, is_hot);
        break;
    case BF_KIND_KNOB:
        draw_knob(canvas, editor, widget, is_hot);
        break;
    default:
        draw_field(canvas, editor, widget, is_hot);
    }
}
