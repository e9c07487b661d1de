#include "picture/routing.h"

#include "picture/text.h"

#include <math.h>

#define MAX_WIRED_CHANNELS 8U
#define NODE_RADIUS 10.0
#define NODE_SPACING 40.0
#define LARGEST_CELL 28.0
#define LABEL_MARGIN 16.0

static bool is_joined(const BfPicture* picture, uint32_t row, uint32_t column)
{
    return picture->routing[row] >> column & 1U;
}

// A path with no trace is grey.
static BfColor path_color(const BfPicture* picture, uint32_t input, uint32_t output)
{
    for (uint32_t trace = 0; trace < picture->trace_count; trace++) {
        if (picture->traces[trace].input == input && picture->traces[trace].output == output) {
            return bf_trace_color(trace);
        }
    }
    return BF_COLOR_FAINT;
}

static double node_y(BfBox area, uint32_t channel, uint32_t count)
{
    const double spacing = fmin(NODE_SPACING, area.height / count);
    return round(bf_box_middle_y(area) + (channel - (count - 1) / 2.0) * spacing);
}

static void draw_nodes(const BfCanvas* canvas, BfBox area, double x, uint32_t count)
{
    for (uint32_t channel = 0; channel < count; channel++) {
        const double y = node_y(area, channel, count);
        bf_fill_circle(canvas, x, y, NODE_RADIUS, BF_COLOR_HOVER);
        bf_draw_text(canvas, (BfBox){x - NODE_RADIUS, y - 8, 2 * NODE_RADIUS, 16},
                     bf_centered(10, BF_COLOR_TEXT), bf_channel_name(channel, count).text);
    }
}

static void draw_wires(const BfCanvas* canvas, BfBox area, const BfPicture* picture)
{
    const double left = area.x + NODE_RADIUS;
    const double right = bf_box_right(area) - NODE_RADIUS;
    const double middle = bf_box_middle_x(area);
    for (uint32_t input = picture->inputs; input-- > 0;) {
        for (uint32_t output = picture->outputs; output-- > 0;) {
            if (is_joined(picture, input, output)) {
                const double from = node_y(area, input, picture->inputs);
                const double to = node_y(area, output, picture->outputs);
                cairo_move_to(canvas->cairo, left, from);
                cairo_curve_to(canvas->cairo, middle, from, middle, to, right, to);
                bf_stroke(canvas, 1.8, path_color(picture, input, output), 1);
            }
        }
    }
    draw_nodes(canvas, area, left, picture->inputs);
    draw_nodes(canvas, area, right, picture->outputs);
}

// The channels' numbers down the left of the cells and along their top.
static void number_grid(const BfCanvas* canvas, BfBox cells, double cell, const BfPicture* picture)
{
    const uint32_t step = bf_numbering_step(cell);
    BfTextStyle style = bf_centered(9, BF_COLOR_LABEL);
    for (uint32_t number = step; number <= picture->outputs; number += step) {
        const BfBox box = {cells.x + (number - 0.5) * cell - 10, cells.y - 15, 20, 14};
        bf_draw_text(canvas, box, style, bf_label("%u", number).text);
    }
    style.align = BF_ALIGN_RIGHT;
    for (uint32_t number = step; number <= picture->inputs; number += step) {
        const BfBox box = {cells.x - 24, cells.y + (number - 0.5) * cell - 7, 20, 14};
        bf_draw_text(canvas, box, style, bf_label("%u", number).text);
    }
}

void bf_draw_routing_grid(const BfCanvas* canvas, BfBox area, const BfPicture* picture)
{
    const uint32_t rows = picture->inputs < BF_PICTURE_GRID ? picture->inputs : BF_PICTURE_GRID;
    const uint32_t columns =
        picture->outputs < BF_PICTURE_GRID ? picture->outputs : BF_PICTURE_GRID;
    const bool is_exact = rows == picture->inputs && columns == picture->outputs;
    const double cell = fmin(LARGEST_CELL, fmin((area.width - LABEL_MARGIN) / columns,
                                                (area.height - 2 * LABEL_MARGIN) / rows));
    const double left = bf_box_middle_x(area) - (cell * columns - LABEL_MARGIN) / 2;
    const double top = bf_box_middle_y(area) - cell * rows / 2;
    for (uint32_t row = 0; row < rows; row++) {
        for (uint32_t column = 0; column < columns; column++) {
            const BfColor color = !is_joined(picture, row, column) ? BF_COLOR_WELL
                                  : is_exact ? path_color(picture, row, column)
                                             : BF_COLOR_LABEL;
            const BfBox box = {left + column * cell, top + row * cell, cell - 1, cell - 1};
            bf_fill_sharp(canvas, box, color, 1);
        }
    }
    if (is_exact) {
        number_grid(canvas, (BfBox){.x = left, .y = top}, cell, picture);
    }
    bf_draw_text(canvas, (BfBox){area.x, top + cell * rows + 4, area.width, LABEL_MARGIN},
                 bf_centered(10, BF_COLOR_LABEL), "inputs down, outputs across");
}

void bf_draw_routing(const BfCanvas* canvas, BfBox area, const BfPicture* picture)
{
    if (picture->inputs <= MAX_WIRED_CHANNELS && picture->outputs <= MAX_WIRED_CHANNELS) {
        draw_wires(canvas, area, picture);
    } else {
        bf_draw_routing_grid(canvas, area, picture);
    }
}
