#include "picture/spectrum.h"

#include "dsp/filter/levels.h"
#include "picture/text.h"

#include <math.h>

#define NARROW_SPAN_DB 30.0 // for a correction filter, whose every decibel counts
#define WIDE_SPAN_DB 60.0
#define STEP_DB 6.0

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

static void draw_frequency_grid(const BfCanvas* canvas, BfBox area, BfAxis frequencies)
{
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
            bf_draw_grid_column(canvas, area, bf_axis_position(frequencies, hertz),
                                is_named ? label.text : NULL);
        }
    }
}

static BfLabel describe(const BfPicture* picture)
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
    bf_draw_card(canvas, card, "FREQUENCY RESPONSE", describe(picture).text);
    bf_fill_rounded(canvas, area, 3, BF_COLOR_WELL);
    draw_frequency_grid(canvas, area, bf_frequency_axis(card, picture));
    const bool is_wide = levels.high - levels.low >= WIDE_SPAN_DB;
    bf_draw_level_grid(canvas, area, levels, is_wide ? 2 * STEP_DB : STEP_DB);
    if (behind) {
        cairo_push_group(canvas->cairo);
        bf_draw_curves(canvas, area, levels, behind, BF_CURVE_GAIN);
        cairo_pop_group_to_source(canvas->cairo);
        cairo_paint_with_alpha(canvas->cairo, 0.35);
    }
    bf_draw_curves(canvas, area, levels, picture, BF_CURVE_GAIN);
}
