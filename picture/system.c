#include "picture/system.h"

#include "dsp/base/limits.h"
#include "dsp/filter/crossover.h"
#include "dsp/filter/outputs.h"

#include <math.h>
#include <stdlib.h>

#define FAINT_DB 24.0 // under a path's top
#define LEAST_SPAN_MS 1.0
#define LOWEST_HZ 20.0 // that the scale of delays makes room for

static BfStatus fill_delays(BfDelays* delays, const BfPicture* picture, const BfResponse* response,
                            BfError* error)
{
    double hz[BF_PICTURE_COLUMNS];
    for (uint32_t column = 0; column < BF_PICTURE_COLUMNS; column++) {
        hz[column] = bf_picture_frequency(picture, column);
    }
    for (uint32_t trace = 0; trace < picture->trace_count; trace++) {
        double* ms = delays[trace].ms;
        const int16_t* gain = picture->traces[trace].gain;
        BF_TRY(bf_group_delay(&response->firs[response->paths[trace].fir], response->rate,
                              picture->smoothing, hz, BF_PICTURE_COLUMNS, ms, error));
        double top = -INFINITY;
        for (uint32_t column = 0; column < BF_PICTURE_COLUMNS; column++) {
            top = fmax(top, gain[column]);
        }
        for (uint32_t column = 0; column < BF_PICTURE_COLUMNS; column++) {
            const bool is_heard = gain[column] > top - FAINT_DB * BF_PICTURE_STEPS_PER_DB;
            ms[column] = is_heard ? ms[column] * 1000 / response->rate : NAN;
        }
    }
    return BF_OK;
}

static BfStatus find_crossover(const BfResponse* response, bool* is_crossover, BfError* error)
{
    BinfoldBand* bands = calloc(response->outputs, sizeof *bands);
    if (!bands) {
        return BF_FAIL_MEMORY(error);
    }
    const BfStatus status = bf_response_bands(response, bands, error);
    for (uint32_t o = 0; o < response->outputs; ++o) {
        *is_crossover |= bands[o].edge_hz > 0 || bands[o].lacks_highs;
    }
    free(bands);
    return status;
}

BfStatus bf_system_fill(BfSystem* system, const BfPicture* picture, const BfResponse* response,
                        BfError* error)
{
    bool is_crossover = false;
    BF_TRY(fill_delays(system->paths, picture, response, error));
    BF_TRY(find_crossover(response, &is_crossover, error));
    system->sums.trace_count = 0;
    // With a path for each input, every band is another signal's.
    if (!is_crossover || response->path_count <= response->inputs) {
        return BF_OK;
    }
    BfResponse* sums = NULL;
    BfStatus status = bf_sum_outputs(response, &sums, error);
    status = status != BF_OK ? status : bf_picture_fill(&system->sums, NULL, sums, error);
    status = status != BF_OK ? status : fill_delays(system->sum_delays, &system->sums, sums, error);
    bf_response_free(sums);
    return status;
}

// It has gaps where the values are NaN.
static void draw_curve(const BfCanvas* canvas, BfBox area, BfAxis axis, const double* values,
                       BfColor color, bool is_dashed)
{
    bf_canvas_clip(canvas, area);
    cairo_set_dash(canvas->cairo, (double[]){5, 4}, is_dashed ? 2 : 0, 0);
    for (uint32_t column = 0; column < BF_PICTURE_COLUMNS; column++) {
        if (isfinite(values[column])) {
            cairo_line_to(canvas->cairo, area.x + area.width * (column + 0.5) / BF_PICTURE_COLUMNS,
                          bf_clamp(bf_axis_position(axis, values[column]), area.y - area.height,
                                   bf_box_bottom(area) + area.height));
        } else {
            cairo_new_sub_path(canvas->cairo);
        }
    }
    bf_stroke(canvas, 1.4, color, 1);
    cairo_restore(canvas->cairo);
}

void bf_draw_sums(const BfCanvas* canvas, BfBox card, const BfPicture* picture,
                  const BfSystem* system)
{
    for (uint32_t trace = 0; trace < system->sums.trace_count; trace++) {
        double db[BF_PICTURE_COLUMNS];
        for (uint32_t column = 0; column < BF_PICTURE_COLUMNS; column++) {
            db[column] = system->sums.traces[trace].gain[column] / BF_PICTURE_STEPS_PER_DB;
        }
        draw_curve(canvas, bf_graph_area(card), bf_gain_axis(card, picture, NULL), db,
                   BF_COLOR_TEXT, true);
    }
}

static int compare_delays(const void* first, const void* second)
{
    return (*(const double*)first > *(const double*)second) -
           (*(const double*)first < *(const double*)second);
}

// A sharp peak or notch has a delay far from all the rest, and may leave the picture.
static BfAxis delay_axis(BfBox area, const BfPicture* picture, const BfSystem* system)
{
    double all[BF_PICTURE_TRACES * BF_PICTURE_COLUMNS] = {0};
    size_t count = 0;
    for (uint32_t trace = 0; trace < picture->trace_count; trace++) {
        for (uint32_t column = 0; column < BF_PICTURE_COLUMNS; column++) {
            all[count] = system->paths[trace].ms[column];
            count += isfinite(all[count]) && bf_picture_frequency(picture, column) >= LOWEST_HZ;
        }
    }
    qsort(all, count, sizeof *all, compare_delays);
    const double low = count ? all[count / 20] : 0;
    const double high = count ? all[count - 1 - count / 20] : 0;
    const double margin = fmax(high - low, LEAST_SPAN_MS) / 4;
    return (BfAxis){bf_box_bottom(area), area.y, low - margin, .high = high + margin};
}

void bf_draw_delays(const BfCanvas* canvas, BfBox card, const BfPicture* picture,
                    const BfSystem* system)
{
    const BfBox area = bf_graph_area(card);
    const BfAxis axis = delay_axis(area, picture, system);
    bf_draw_card(canvas, card, "GROUP DELAY",
                 system->sums.trace_count ? "ms  ·  dashed here and above: the sum of the bands"
                                          : "ms");
    bf_draw_frequency_well(canvas, card, picture);
    const double rough = (axis.high - axis.low) / 6;
    const double decade = pow(10, floor(log10(rough)));
    bf_draw_row_grid(canvas, area, axis,
                     decade * (rough > 5 * decade   ? 10
                               : rough > 2 * decade ? 5
                                                    : 2));
    for (uint32_t trace = picture->trace_count; trace-- > 0;) {
        draw_curve(canvas, area, axis, system->paths[trace].ms, bf_trace_color(trace), false);
    }
    for (uint32_t trace = 0; trace < system->sums.trace_count; trace++) {
        draw_curve(canvas, area, axis, system->sum_delays[trace].ms, BF_COLOR_TEXT, true);
    }
}

void bf_draw_chart(const BfCanvas* canvas, BfBox card, const BfPicture* picture,
                   const BfChart* chart)
{
    static const BfColor colors[] = {BF_COLOR_GOOD, BF_COLOR_ACCENT, BF_COLOR_LABEL};
    const size_t count = sizeof colors / sizeof *colors;
    double db[sizeof colors / sizeof *colors][BF_PICTURE_COLUMNS];
    double top = BF_SILENCE_DB;
    for (size_t line = 0; line < count; ++line) {
        for (uint32_t column = 0; column < BF_PICTURE_COLUMNS; column++) {
            const size_t point = (size_t)lround(
                BF_LEVELS_AN_OCTAVE * log2(bf_picture_frequency(picture, column) / bf_level_hz(0)));
            db[line][column] = point < BF_LEVEL_POINTS ? chart->lines[line].levels->db[point] : NAN;
            top = fmax(top, db[line][column]);
        }
    }
    const BfBox area = bf_graph_area(card);
    const double step = chart->span_db / 6;
    top = ceil(top / step + 0.2) * step;
    const BfAxis axis = {bf_box_bottom(area), area.y, top - chart->span_db, .high = top};
    bf_draw_card(canvas, card, chart->title, chart->caption);
    bf_draw_frequency_well(canvas, card, picture);
    bf_draw_row_grid(canvas, area, axis, step);
    BfBox legend = {area.x + 40, area.y + 2, area.width - 50, 16};
    for (size_t line = count; line-- > 0;) {
        draw_curve(canvas, area, axis, db[line], colors[line], line + 1 == count);
        const BfTextStyle style = {.size = 11, .color = colors[line], .align = BF_ALIGN_RIGHT};
        legend.width -= bf_draw_text(canvas, legend, style, chart->lines[line].name) + 14;
    }
}
