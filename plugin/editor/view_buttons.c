// The buttons, with the files' names and the icons.
#include "dsp/base/path.h"
#include "plugin/editor/values.h"
#include "plugin/editor/view_parts.h"

#include <math.h>
#include <stdio.h>

void bf_draw_chevron(const BfCanvas* canvas, double x, double y, double dx, double dy,
                     BfColor color)
{
    cairo_move_to(canvas->cairo, x - dx / 2 - dy, y - dy / 2 - dx);
    cairo_line_to(canvas->cairo, x + dx / 2, y + dy / 2);
    cairo_line_to(canvas->cairo, x - dx / 2 + dy, y - dy / 2 + dx);
    bf_stroke(canvas, 1.5, color, 1);
}

void bf_draw_cross(const BfCanvas* canvas, BfBox box, BfColor color)
{
    for (int side = -1; side <= 1; side += 2) {
        cairo_move_to(canvas->cairo, bf_box_middle_x(box) - 3.5 * side, bf_box_middle_y(box) - 3.5);
        cairo_rel_line_to(canvas->cairo, 7 * side, 7);
    }
    bf_stroke(canvas, 1.5, color, 1);
}

// An arrow that turns back, to the left for a `direction` of -1.
static void draw_turn(const BfCanvas* canvas, BfBox box, double direction, BfColor color)
{
    cairo_t* cairo = canvas->cairo;
    const double x = bf_box_middle_x(box);
    const double y = bf_box_middle_y(box) - 3;
    cairo_move_to(cairo, x + 6 * direction, y);
    cairo_line_to(cairo, x - 1.5 * direction, y);
    cairo_curve_to(cairo, x - 7.5 * direction, y, x - 7.5 * direction, y + 9, x - 1.5 * direction,
                   y + 9);
    cairo_line_to(cairo, x + 2 * direction, y + 9);
    bf_stroke(canvas, 1.5, color, 1);
    bf_draw_chevron(canvas, x + 4.5 * direction, y, 3.2 * direction, 0, color);
}

void bf_draw_button(const BfCanvas* canvas, BfBox box, const char* label, bool is_hot,
                    bool is_usable)
{
    bf_fill_rounded(canvas, box, BF_CORNER,
                    !is_usable ? BF_COLOR_CARD
                    : is_hot   ? BF_COLOR_HOVER
                               : BF_COLOR_RAISED);
    if (label) {
        bf_draw_text(
            canvas, box,
            bf_centered(box.height > 30 ? 12 : 11, is_usable ? BF_COLOR_TEXT : BF_COLOR_FAINT),
            label);
    }
}

static void draw_name(const BfCanvas* canvas, const BfEditor* editor, BfSlot slot, BfBox box)
{
    const BfChosen playing = bf_playing(editor, slot);
    const BfPreset* preset = playing.kind == BF_TEXT_PRESET ? bf_preset_find(playing.name) : NULL;
    const bool is_first = slot == BF_SLOT_FIRST;
    const unsigned others =
        is_first && !bf_is_idle(editor, BF_PARAM_WHOLE_SET) ? bf_set_size(editor) : 0;
    char name[BF_TEXT_SIZE + sizeof(BfLabel)];
    snprintf(name, sizeof name, "%s%s", preset ? preset->title : bf_base_name(playing.name),
             others > 1 ? bf_label("  + %u", others - 1).text : "");
    const float status = editor->values[BF_PARAM_STATUS];
    const bool is_to_blame = is_first != (bf_culprit(editor) == BF_WIDGET_SECOND_NAME);
    const bool is_loading = editor->files.cursors[slot].awaits_load;
    const BfColor color = status == BF_FILTER_MISSING && is_to_blame ? BF_COLOR_ERROR
                          : is_loading || !name[0]                   ? BF_COLOR_LABEL
                                                                     : BF_COLOR_TEXT;
    // The cross that clears it lies at the right.
    BfBox line = bf_box_inset(box, is_first ? 10 : 6, 0);
    line.width -= is_first ? 20 : 16;
    bf_canvas_clip(canvas, box);
    bf_draw_text(canvas, line, bf_centered(is_first ? 14 : 11, color),
                 name[0] ? name : "No filter");
    cairo_restore(canvas->cairo);
}

static void draw_side(const BfCanvas* canvas, const BfEditor* editor, BfWidgetId id, bool is_hot)
{
    const BfBox box = bf_widgets[id].box;
    const bool is_current = id == (editor->history.side ? BF_WIDGET_SIDE_B : BF_WIDGET_SIDE_A);
    const BfColor color = is_current || is_hot ? BF_COLOR_TEXT : BF_COLOR_LABEL;
    if (id == BF_WIDGET_COPY_SIDE) {
        const double direction = editor->history.side ? -1 : 1;
        const BfColor shade = is_hot ? BF_COLOR_TEXT : BF_COLOR_FAINT;
        cairo_move_to(canvas->cairo, bf_box_middle_x(box) - 4, bf_box_middle_y(box));
        cairo_rel_line_to(canvas->cairo, 8, 0);
        bf_stroke(canvas, 1.5, shade, 1);
        bf_draw_chevron(canvas, bf_box_middle_x(box) + 3 * direction, bf_box_middle_y(box),
                        3 * direction, 0, shade);
        return;
    }
    if (is_current) {
        bf_fill_rounded(canvas, bf_box_inset(box, 3, 5), BF_CORNER - 1, BF_COLOR_HOVER);
    }
    bf_draw_text(canvas, box, bf_centered(12, color), bf_widgets[id].label);
}

static bool has_hidden_setting(const BfEditor* editor)
{
    bool is_set = false;
    for (BfWidgetId id = BF_FIRST_OF_SETTINGS; id < BF_FIRST_HANDLE; id++) {
        is_set |= !bf_is_idle(editor, bf_widgets[id].parameter);
    }
    return is_set;
}

static void draw_settings(const BfCanvas* canvas, const BfEditor* editor, BfBox box, bool is_hot)
{
    bf_draw_button(canvas, box, NULL, is_hot, true);
    bf_draw_text(canvas, box,
                 bf_centered(11, editor->shows_settings ? BF_COLOR_ACCENT : BF_COLOR_TEXT),
                 bf_widgets[BF_WIDGET_SETTINGS].label);
    if (has_hidden_setting(editor)) {
        bf_fill_circle(canvas, bf_box_right(box) - 7, box.y + 7, 2.5, BF_COLOR_ACCENT);
    }
}

// These lie flat on what is under them, until the pointer comes.
static void draw_plain(const BfCanvas* canvas, const BfEditor* editor, BfWidgetId id, bool is_hot)
{
    const BfBox box = bf_widgets[id].box;
    const BfColor color = bf_is_usable(editor, id) ? BF_COLOR_TEXT : BF_COLOR_FAINT;
    const bool is_in_card = id >= BF_WIDGET_ADD_SECOND;
    bf_fill_rounded(canvas, box, BF_CORNER,
                    is_hot       ? BF_COLOR_RAISED
                    : is_in_card ? BF_COLOR_WELL
                                 : BF_COLOR_CARD);
    if (id == BF_WIDGET_NAME || id == BF_WIDGET_SECOND_NAME) {
        draw_name(canvas, editor, is_in_card ? BF_SLOT_SECOND : BF_SLOT_FIRST, box);
    } else if (id == BF_WIDGET_UNDO || id == BF_WIDGET_REDO) {
        draw_turn(canvas, box, id == BF_WIDGET_REDO ? 1 : -1, color);
    } else if (bf_widgets[id].label) {
        bf_draw_text(canvas, box,
                     bf_centered(12, color == BF_COLOR_TEXT && !is_hot ? BF_COLOR_LABEL : color),
                     bf_widgets[id].label);
    } else {
        const double size = is_in_card ? 3.5 : 5;
        const bool is_next = id == BF_WIDGET_NEXT || id == BF_WIDGET_SECOND_NEXT;
        bf_draw_chevron(canvas, bf_box_middle_x(box), bf_box_middle_y(box), is_next ? size : -size,
                        0, color);
    }
}

void bf_draw_action(const BfCanvas* canvas, const BfEditor* editor, BfWidgetId id, bool is_hot)
{
    const BfBox box = bf_widgets[id].box;
    switch (id) {
    case BF_WIDGET_OPEN:
    case BF_WIDGET_PRESETS:
    case BF_WIDGET_DETAILS:
        bf_draw_button(canvas, box, bf_widgets[id].label, is_hot, bf_is_usable(editor, id));
        break;
    case BF_WIDGET_CLEAR:
    case BF_WIDGET_SECOND_CLEAR:
        bf_draw_cross(canvas, box, is_hot ? BF_COLOR_TEXT : BF_COLOR_FAINT);
        break;
    case BF_WIDGET_SIDE_A:
    case BF_WIDGET_COPY_SIDE:
    case BF_WIDGET_SIDE_B:
        draw_side(canvas, editor, id, is_hot);
        break;
    case BF_WIDGET_SETTINGS:
        draw_settings(canvas, editor, box, is_hot);
        break;
    case BF_WIDGET_OFFER:
        bf_fill_rounded(canvas, box, BF_CORNER, is_hot ? BF_COLOR_TEXT : BF_COLOR_ACCENT);
        bf_draw_text(canvas, box, bf_centered(11, BF_COLOR_BACKGROUND),
                     bf_offer(editor) == BF_OFFER_SET ? "Load the set" : "Locate…");
        break;
    default:
        draw_plain(canvas, editor, id, is_hot);
    }
}
