#include "picture/impulse.h"

#include "picture/text.h"

#include <math.h>

#define WAVEFORM_SHARE 0.5
#define DECAY_FLOOR_DB (-90.0)
#define DECAY_CEILING_DB 8.0
#define LABEL_SPACING 56.0 // at least, between two labels of time
#define MAX_STEMS 96U      // so few taps are drawn one by one

// Seconds across the card's graph area.
static BfAxis time_axis(BfBox card, const BfPicture* picture, uint32_t zoom)
{
    const BfBox area = bf_graph_area(card);
    const double seconds =
        picture->source_length ? (double)bf_picture_span(picture, zoom) / picture->rate : 1;
    return (BfAxis){.from = area.x, .to = bf_box_right(area), .low = 0, .high = seconds};
}

// The first of 1, 2, 5, 10... times a power of ten that is at least `least`.
static double round_step(double least)
{
    const double power = pow(10, floor(log10(least)));
    const double digit = least / power;
    return power * (digit <= 1 ? 1 : digit <= 2 ? 2 : digit <= 5 ? 5 : 10);
}

static void draw_time_grid(const BfCanvas* canvas, BfBox area, BfAxis times)
{
    const double step = round_step(times.high * LABEL_SPACING / area.width);
    for (int line = 1; line * step < times.high; line++) {
        const double time = line * step;
        const BfLabel label = times.high > 1      ? bf_label("%g s", time)
                              : times.high > 1e-3 ? bf_label("%g ms", time * 1e3)
                                                  : bf_label("%g µs", time * 1e6);
        bf_draw_grid_column(canvas, area, bf_axis_position(times, time), label.text);
    }
}

static double tap_y(BfBox lane, int8_t height)
{
    return bf_box_middle_y(lane) - (double)height / INT8_MAX * lane.height / 2;
}

static void draw_stems(const BfCanvas* canvas, BfBox lane, const BfOutline* outline, uint32_t count,
                       uint32_t index)
{
    for (uint32_t tap = 0; tap < count; tap++) {
        const double x = lane.x + 1 + lane.width * tap / count;
        const int8_t* heights = outline->highest[tap] > 0 ? outline->highest : outline->lowest;
        cairo_move_to(canvas->cairo, x, bf_box_middle_y(lane));
        cairo_line_to(canvas->cairo, x, tap_y(lane, heights[tap]));
    }
    bf_stroke(canvas, 2, bf_trace_color(index), 1);
}

static void draw_outline(const BfCanvas* canvas, BfBox lane, const BfOutline* outline,
                         uint32_t count, uint32_t index)
{
    cairo_t* cairo = canvas->cairo;
    for (uint32_t point = 0; point < 2 * count; point++) {
        const bool is_upper = point < count;
        const uint32_t column = is_upper ? point : 2 * count - 1 - point;
        cairo_line_to(cairo, lane.x + lane.width * (column + 0.5) / count,
                      tap_y(lane, (is_upper ? outline->highest : outline->lowest)[column]));
    }
    cairo_close_path(cairo);
    bf_set_color(canvas, bf_trace_color(index), 0.8);
    cairo_fill_preserve(cairo);
    bf_stroke(canvas, count < BF_PICTURE_COLUMNS ? 1.3 : 0.8, bf_trace_color(index), 1);
}

// Paths into one output share a lane. Returns how many lanes there are.
static uint32_t assign_lanes(const BfPicture* picture, uint32_t lanes[BF_PICTURE_TRACES])
{
    uint32_t count = 0;
    for (uint32_t trace = 0; trace < picture->trace_count; trace++) {
        uint32_t first = 0;
        while (picture->traces[first].output != picture->traces[trace].output) {
            first++;
        }
        lanes[trace] = first == trace ? count++ : lanes[first];
    }
    return count;
}

static void draw_waveforms(const BfCanvas* canvas, BfBox area, const BfPicture* picture,
                           uint32_t zoom)
{
    const uint32_t slices = bf_picture_slices(picture, zoom);
    uint32_t lanes[BF_PICTURE_TRACES] = {0};
    const uint32_t count = assign_lanes(picture, lanes);
    uint32_t labelled = 0;
    for (uint32_t trace = picture->trace_count; trace-- > 0;) {
        const double height = area.height / count;
        const BfBox lane = {area.x, area.y + lanes[trace] * height + 1, area.width, height - 2};
        (slices <= MAX_STEMS ? draw_stems : draw_outline)(
            canvas, lane, &picture->traces[trace].outlines[zoom], slices, trace);
        if (picture->outputs > 1 && !(labelled >> lanes[trace] & 1U)) {
            labelled |= 1U << lanes[trace];
            bf_draw_row_label(
                canvas, area, bf_box_middle_y(lane),
                bf_channel_name(picture->traces[trace].output, picture->outputs).text);
        }
    }
}

static void draw_decays(const BfCanvas* canvas, BfBox area, const BfPicture* picture)
{
    const BfAxis levels = {
        .from = bf_box_bottom(area), .to = area.y, .low = DECAY_FLOOR_DB, .high = DECAY_CEILING_DB};
    bf_draw_level_grid(canvas, area, levels, area.height > 140 ? 20 : 30);
    bf_draw_curves(canvas, area, levels, picture, BF_CURVE_DECAY);
}

static BfLabel describe(const BfPicture* picture)
{
    if (picture->peak <= 0) {
        return bf_label("%s", picture->source_length ? "silent" : "");
    }
    const BfLabel length = bf_label_seconds((double)picture->source_length / picture->rate);
    const BfLabel peak = bf_label_decibels(20 * log10((double)picture->peak));
    if (picture->decay_seconds > 0) {
        return bf_label("%s  ·  RT60 %s  ·  peak %s", length.text,
                        bf_label_seconds(picture->decay_seconds).text, peak.text);
    }
    return bf_label("%s  ·  %u tap%s  ·  peak %s", length.text, picture->source_length,
                    bf_plural(picture->source_length), peak.text);
}

void bf_draw_impulse(const BfCanvas* canvas, BfBox card, const BfPicture* picture, uint32_t zoom)
{
    const BfBox area = bf_graph_area(card);
    const double split = zoom ? area.height : round(area.height * WAVEFORM_SHARE);
    bf_draw_card(canvas, card, "IMPULSE", describe(picture).text);
    bf_fill_rounded(canvas, area, 3, BF_COLOR_WELL);
    draw_time_grid(canvas, area, time_axis(card, picture, zoom));
    draw_waveforms(canvas, bf_box_inset((BfBox){area.x, area.y, area.width, split}, 0, 4), picture,
                   zoom);
    if (zoom == 0) {
        bf_fill_sharp(canvas, (BfBox){area.x, area.y + split - 1, area.width, 2}, BF_COLOR_CARD, 1);
        draw_decays(canvas, (BfBox){area.x, area.y + split, area.width, area.height - split},
                    picture);
    }
}
