#include "picture/graph.h"

#include "picture/text.h"

#include <math.h>

#define LEFT_MARGIN 42.0
#define TOP_MARGIN 38.0
#define BOTTOM_MARGIN 28.0
#define LABEL_SIZE 10.0

double bf_axis_position(BfAxis axis, double value)
{
    const double share = axis.is_logarithmic ? log(value / axis.low) / log(axis.high / axis.low)
                                             : (value - axis.low) / (axis.high - axis.low);
    return axis.from + share * (axis.to - axis.from);
}

double bf_axis_value(BfAxis axis, double position)
{
    const double share = (position - axis.from) / (axis.to - axis.from);
    return axis.is_logarithmic ? axis.low * pow(axis.high / axis.low, share)
                               : axis.low + share * (axis.high - axis.low);
}

BfBox bf_graph_area(BfBox card)
{
    return (BfBox){card.x + LEFT_MARGIN, card.y + TOP_MARGIN,
                   card.width - LEFT_MARGIN - BF_CARD_PADDING,
                   card.height - TOP_MARGIN - BOTTOM_MARGIN};
}

void bf_draw_grid_column(const BfCanvas* canvas, BfBox area, double x, const char* label)
{
    bf_fill_sharp(canvas, (BfBox){x - 0.5, area.y, 1, area.height}, BF_COLOR_GRID, label ? 1 : 0.4);
    if (label && x < bf_box_right(area) - 6) {
        const BfTextStyle style = {
            .size = LABEL_SIZE, .color = BF_COLOR_LABEL, .align = BF_ALIGN_CENTER};
        bf_draw_text(canvas, (BfBox){x - 30, bf_box_bottom(area) + 4, 60, 18}, style, label);
    }
}

void bf_draw_row_label(const BfCanvas* canvas, BfBox area, double y, const char* label)
{
    const BfTextStyle style = {
        .size = LABEL_SIZE, .color = BF_COLOR_LABEL, .align = BF_ALIGN_RIGHT};
    bf_draw_text(canvas, (BfBox){area.x - LEFT_MARGIN, y - 8, LEFT_MARGIN - 7, 16}, style, label);
}

void bf_draw_level_grid(const BfCanvas* canvas, BfBox area, BfAxis levels, double step)
{
    for (long line = lround(floor(levels.low / step)) + 1; (double)line * step < levels.high;
         line++) {
        const double level = (double)line * step;
        const double y = bf_axis_position(levels, level);
        bf_fill_sharp(canvas, (BfBox){area.x, y - 0.5, area.width, 1},
                      line ? BF_COLOR_GRID : BF_COLOR_HOVER, 1);
        bf_draw_row_label(canvas, area, y,
                          bf_label("%s%.0f", bf_sign_text(level), fabs(level)).text);
    }
}

static void path_curve(cairo_t* cairo, BfBox area, BfAxis levels, const BfPicture* picture,
                       uint32_t trace, BfCurveKind curve)
{
    const bool is_gain = curve == BF_CURVE_GAIN;
    const int16_t* steps = is_gain ? picture->traces[trace].gain : picture->traces[trace].decay;
    const uint32_t count = is_gain ? BF_PICTURE_COLUMNS : bf_picture_slices(picture, 0);
    for (uint32_t column = 0; column < count; column++) {
        const double y = bf_clamp(bf_axis_position(levels, steps[column] / BF_PICTURE_STEPS_PER_DB),
                                  area.y - area.height, bf_box_bottom(area) + area.height);
        if (column == 0) {
            cairo_move_to(cairo, area.x, y);
        }
        cairo_line_to(cairo, area.x + area.width * (column + 0.5) / count, y);
        if (column + 1 == count) {
            cairo_line_to(cairo, bf_box_right(area), y);
        }
    }
}

void bf_draw_curves(const BfCanvas* canvas, BfBox area, BfAxis levels, const BfPicture* picture,
                    BfCurveKind curve)
{
    cairo_t* cairo = canvas->cairo;
    if (picture->trace_count == 0) {
        return;
    }
    bf_canvas_clip(canvas, area);
    path_curve(cairo, area, levels, picture, 0, curve);
    cairo_line_to(cairo, bf_box_right(area), bf_box_bottom(area));
    cairo_line_to(cairo, area.x, bf_box_bottom(area));
    bf_fill_fading(canvas, area, bf_trace_color(0), 0.25);
    for (uint32_t trace = picture->trace_count; trace-- > 0;) {
        path_curve(cairo, area, levels, picture, trace, curve);
        bf_stroke(canvas, 1.4, bf_trace_color(trace), 1);
    }
    cairo_restore(cairo);
}

BfColor bf_trace_color(uint32_t trace)
{
    static const BfColor colors[BF_PICTURE_TRACES] = {
        BF_COLOR_ACCENT, BF_COLOR_COOL, 0xF2849E, 0xA79BF5, 0x7BD9A5, 0xE3DE7A, 0x6F9DF2, 0xC9A58C,
    };
    return colors[trace % BF_PICTURE_TRACES];
}

uint32_t bf_numbering_step(double spacing)
{
    return spacing >= 16 ? 1 : spacing >= 8 ? 2 : 8;
}

BfLabel bf_channel_name(uint32_t channel, uint32_t count)
{
    return count == 2 ? bf_label("%c", channel ? 'R' : 'L') : bf_label("%u", channel + 1);
}
