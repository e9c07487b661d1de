#include "picture/graph.h"

#include "dsp/filter/levels.h"

#include <math.h>

#define LEFT_MARGIN 42.0
#define TOP_MARGIN 38.0
#define BOTTOM_MARGIN 28.0
#define LABEL_SIZE 10.0
#define WAVEFORM_SHARE 0.5
#define DECAY_FLOOR_DB (-90.0)
#define DECAY_CEILING_DB 8.0
#define LABEL_SPACING 56.0  // at least, between two labels of time
#define MAX_STEMS 96U       // so few taps are drawn one by one
#define NARROW_SPAN_DB 30.0 // for a correction filter, whose every decibel counts
#define WIDE_SPAN_DB 60.0
#define STEP_DB 6.0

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

BfColor bf_trace_color(uint32_t trace)
{
    static const BfColor colors[BF_PICTURE_TRACES] = {
        BF_COLOR_ACCENT, BF_COLOR_COOL, 0xF2849E, 0xA79BF5, 0x7BD9A5, 0xE3DE7A, 0x6F9DF2, 0xC9A58C,
    };
    return colors[trace % BF_PICTURE_TRACES];
}

// A vertical line across the area; with a label under it unless that is null.
static void draw_grid_column(const BfCanvas* canvas, BfBox area, double x, const char* label)
{
    bf_fill_sharp(canvas, (BfBox){x - 0.5, area.y, 1, area.height}, BF_COLOR_GRID, label ? 1 : 0.4);
    if (label && x < bf_box_right(area) - 6) {
        bf_draw_text(canvas, (BfBox){x - 30, bf_box_bottom(area) + 4, 60, 18},
                     bf_centered(LABEL_SIZE, BF_COLOR_LABEL), label);
    }
}

// A label in the margin to the left of the area.
static void draw_row_label(const BfCanvas* canvas, BfBox area, double y, const char* label)
{
    const BfTextStyle style = {
        .size = LABEL_SIZE, .color = BF_COLOR_LABEL, .align = BF_ALIGN_RIGHT};
    bf_draw_text(canvas, (BfBox){area.x - LEFT_MARGIN, y - 8, LEFT_MARGIN - 7, 16}, style, label);
}

void bf_draw_row_grid(const BfCanvas* canvas, BfBox area, BfAxis levels, double step)
{
    for (long line = lround(floor(levels.low / step)) + 1; (double)line * step < levels.high;
         line++) {
        const double level = (double)line * step;
        const double y = bf_axis_position(levels, level);
        bf_fill_sharp(canvas, (BfBox){area.x, y - 0.5, area.width, 1},
                      line ? BF_COLOR_GRID : BF_COLOR_HOVER, 1);
        draw_row_label(canvas, area, y, bf_label("%s%g", bf_sign_text(level), fabs(level)).text);
    }
}

typedef enum {
    CURVE_DECAY,
    CURVE_GAIN,
} Curve;

static void path_curve(cairo_t* cairo, BfBox area, BfAxis levels, const BfPicture* picture,
                       uint32_t trace, Curve curve)
{
    const bool is_gain = curve == CURVE_GAIN;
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

// That curve of every trace, spread across the area, with the first trace on top.
static void draw_curves(const BfCanvas* canvas, BfBox area, BfAxis levels, const BfPicture* picture,
                        Curve curve)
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

uint32_t bf_numbering_step(double spacing)
{
    return spacing >= 16 ? 1 : spacing >= 8 ? 2 : 8;
}

BfLabel bf_channel_name(uint32_t channel, uint32_t count)
{
    return count == 2 ? bf_label("%c", channel ? 'R' : 'L') : bf_label("%u", channel + 1);
}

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
        draw_grid_column(canvas, area, bf_axis_position(times, time), label.text);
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
            draw_row_label(canvas, area, bf_box_middle_y(lane),
                           bf_channel_name(picture->traces[trace].output, picture->outputs).text);
        }
    }
}

static void draw_decays(const BfCanvas* canvas, BfBox area, const BfPicture* picture)
{
    const BfAxis levels = {
        .from = bf_box_bottom(area), .to = area.y, .low = DECAY_FLOOR_DB, .high = DECAY_CEILING_DB};
    bf_draw_row_grid(canvas, area, levels, area.height > 140 ? 20 : 30);
    draw_curves(canvas, area, levels, picture, CURVE_DECAY);
}

static BfLabel describe_impulse(const BfPicture* picture)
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
    bf_draw_card(canvas, card, "IMPULSE", describe_impulse(picture).text);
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

BfAxis bf_frequency_axis(BfBox card, const BfPicture* picture)
{
    const BfBox area = bf_graph_area(card);
    return (BfAxis){.from = area.x,
                    .to = bf_box_right(area),
                    .low = BF_PICTURE_LOW_HZ,
                    .high = (picture->rate ? picture->rate : 48000) / 2.0,
                    .is_logarithmic = true};
}

BfAxis bf_gain_axis(BfBox card, const BfPicture* picture, const BfPicture* behind)
{
    double highest = BF_SILENCE_DB;
    double lowest_audible = INFINITY;
    for (uint32_t column = 0; picture->trace_count && column < BF_PICTURE_COLUMNS; column++) {
        const double hertz = bf_picture_frequency(picture, column);
        for (uint32_t trace = 0; trace < picture->trace_count; trace++) {
            const double steps = picture->traces[trace].gain[column];
            const double other = behind ? behind->traces[trace].gain[column] : steps;
            highest = fmax(highest, fmax(steps, other) / BF_PICTURE_STEPS_PER_DB);
            if (hertz >= 20 && hertz <= 20000) {
                lowest_audible = fmin(lowest_audible, fmin(steps, other) / BF_PICTURE_STEPS_PER_DB);
            }
        }
    }
    if (highest <= BF_SILENCE_DB) {
        highest = lowest_audible = 0;
    }
    // The ends move in whole steps, so that the grid holds still while a cut is dragged.
    const bool is_narrow = highest - lowest_audible <= NARROW_SPAN_DB - 2 * STEP_DB;
    const double span = is_narrow ? NARROW_SPAN_DB : WIDE_SPAN_DB;
    const double middle = (highest + fmin(lowest_audible, highest)) / 2;
    const double top = is_narrow ? round(middle / STEP_DB) * STEP_DB + span / 2
                                 : ceil(highest / STEP_DB + 0.5) * STEP_DB + STEP_DB / 2;
    const BfBox area = bf_graph_area(card);
    return (BfAxis){.from = bf_box_bottom(area), .to = area.y, .low = top - span, .high = top};
}

void bf_draw_frequency_well(const BfCanvas* canvas, BfBox card, const BfPicture* picture)
{
    const BfBox area = bf_graph_area(card);
    const BfAxis frequencies = bf_frequency_axis(card, picture);
    bf_fill_rounded(canvas, area, 3, BF_COLOR_WELL);
    const bool has_room = area.width / log10(frequencies.high / frequencies.low) > 90;
    for (unsigned decade = 10; decade < frequencies.high; decade *= 10) {
        for (unsigned digit = decade == 10 ? 2 : 1; digit < 10; digit++) {
            const unsigned hertz = digit * decade;
            if (hertz >= frequencies.high) {
                return;
            }
            const BfLabel label =
                hertz < 1000 ? bf_label("%u", hertz) : bf_label("%uk", hertz / 1000);
            const bool is_named = digit == 1 || (has_room && (digit == 2 || digit == 5));
            draw_grid_column(canvas, area, bf_axis_position(frequencies, hertz),
                             is_named ? label.text : NULL);
        }
    }
}

static BfLabel describe_spectrum(const BfPicture* picture)
{
    if (picture->trace_count == 0) {
        return bf_label("%s", "");
    }
    return bf_label("dB  ·  1/%.0f octave", 1.0 / picture->smoothing);
}

void bf_draw_spectrum(const BfCanvas* canvas, BfBox card, const BfPicture* picture,
                      const BfPicture* behind)
{
    const BfBox area = bf_graph_area(card);
    const BfAxis levels = bf_gain_axis(card, picture, behind);
    bf_draw_card(canvas, card, "FREQUENCY RESPONSE", describe_spectrum(picture).text);
    bf_draw_frequency_well(canvas, card, picture);
    const bool is_wide = levels.high - levels.low >= WIDE_SPAN_DB;
    bf_draw_row_grid(canvas, area, levels, is_wide ? 2 * STEP_DB : STEP_DB);
    if (behind) {
        cairo_push_group(canvas->cairo);
        draw_curves(canvas, area, levels, behind, CURVE_GAIN);
        cairo_pop_group_to_source(canvas->cairo);
        cairo_paint_with_alpha(canvas->cairo, 0.35);
    }
    draw_curves(canvas, area, levels, picture, CURVE_GAIN);
}
