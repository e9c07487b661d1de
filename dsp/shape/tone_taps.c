#include "dsp/shape/tone_taps.h"

#include "dsp/design/bands.h"
#include "dsp/design/taps.h"
#include "dsp/filter/levels.h"

#include <math.h>

static BfStatus check_finite(const BfResponse* response, BfError* error)
{
    if (!isfinite(bf_response_energy(response))) {
        return BF_FAIL(error, BF_OVER_LIMIT,
                       "the filter's taps are too large for its tone controls");
    }
    return BF_OK;
}

static BfStatus apply_sections(BfResponse* response, const BfSection* sections, size_t count,
                               BfError* error)
{
    if (!count) {
        return BF_OK;
    }
    BfResponse* kernel = NULL;
    BfStatus status = bf_response_new(response->rate, 1, 1, &kernel, error);
    if (status == BF_OK) {
        status = bf_design_sections(sections, count, BF_DROPPED_GAIN, kernel, error);
    }
    if (status == BF_OK) {
        status = bf_convolve_filters(response, &kernel->filters[0], error);
    }
    bf_response_free(kernel);
    return status == BF_OK ? check_finite(response, error) : status;
}

BfStatus bf_apply_cuts(BfResponse* response, const BfCuts* cuts, BfError* error)
{
    if (!bf_is_cut_slope(cuts->slope)) {
        return BF_FAIL(error, BF_BAD_ARGUMENT,
                       "a cut cannot have a slope of %u dB, only of 6, 12, 24, 48 or 120",
                       cuts->slope);
    }
    BfStatus status =
        cuts->low_hz != 0 ? bf_check_edge(cuts->low_hz, response->rate, error) : BF_OK;
    if (status == BF_OK && cuts->high_hz != 0) {
        status = bf_check_edge(cuts->high_hz, response->rate, error);
    }
    if (status != BF_OK) {
        return status;
    }
    BfSection sections[BF_MAX_CUT_SECTIONS];
    const size_t count = bf_cut_sections(cuts, response->rate, sections);
    return apply_sections(response, sections, count, error);
}

static BfStatus check_shelf(const char* name, BfShelf shelf, uint32_t rate, BfError* error)
{
    const double highest = BF_HIGHEST_TONE * rate;
    if (!(fabs(shelf.db) <= BF_MAX_SHELF_DB)) {
        return BF_FAIL(error, BF_BAD_ARGUMENT,
                       "a %s shelf of %g dB is out of range: it must be from -%g to %g dB", name,
                       shelf.db, BF_MAX_SHELF_DB, BF_MAX_SHELF_DB);
    }
    if (shelf.db != 0 && shelf.hz != 0 && shelf.hz != BF_HIGH_SHELF_HZ &&
        !(shelf.hz >= BF_LOWEST_TONE_HZ && shelf.hz <= highest)) {
        return BF_FAIL(error, BF_BAD_ARGUMENT,
                       "a %s shelf at %g Hz is out of range: at a sample rate of %u Hz it must be "
                       "from %g to %g Hz",
                       name, shelf.hz, rate, BF_LOWEST_TONE_HZ, highest);
    }
    return BF_OK;
}

static BfStatus check_width(double widening, uint32_t outputs, BfError* error)
{
    if (!(fabs(widening) <= 1)) {
        return BF_FAIL(error, BF_BAD_ARGUMENT,
                       "a width of %g%% is out of range: it must be from 0 to 200%%",
                       100 * (1 + widening));
    }
    if (widening != 0 && outputs != 2) {
        return BF_FAIL(error, BF_BAD_ARGUMENT,
                       "a width needs two outputs, left and right, but the filter has %u", outputs);
    }
    return BF_OK;
}

// Gives `wide` the path `path` of `narrow`, mixed with its twin to the other output.
static BfStatus add_widened(BfResponse* wide, const BfResponse* narrow, BfPath path,
                            double widening, BfError* error)
{
    BfFilter own = {0};
    BfFilter other = {0};
    for (uint32_t p = 0; p < narrow->path_count; ++p) {
        if (narrow->paths[p].input == path.input) {
            *(narrow->paths[p].output == path.output ? &own : &other) =
                narrow->filters[narrow->paths[p].filter];
        }
    }
    const uint32_t length = own.length > other.length ? own.length : other.length;
    if (!length) {
        return BF_OK;
    }
    float* taps = NULL;
    const BfStatus status = bf_append_filter(wide, length, &taps, error);
    if (status != BF_OK) {
        return status;
    }
    for (uint32_t t = 0; t < length; ++t) {
        const double near = t < own.length ? own.taps[t] : 0;
        const double far = t < other.length ? other.taps[t] : 0;
        taps[t] = (float)(near + widening / 2 * (near - far));
    }
    path.filter = wide->filter_count - 1;
    return bf_response_add_path(wide, path, error);
}

static BfStatus widen(BfResponse* response, double widening, BfError* error)
{
    BfResponse* wide = NULL;
    BfStatus status = bf_response_new(response->rate, response->inputs, 2, &wide, error);
    for (uint32_t p = 0; status == BF_OK && p < 2 * response->inputs; ++p) {
        status = add_widened(wide, response, (BfPath){p / 2, p % 2, 0}, widening, error);
    }
    if (status == BF_OK) {
        const BfResponse narrow = *response;
        wide->latency = narrow.latency;
        *response = *wide;
        *wide = narrow;
    }
    bf_response_free(wide);
    return status == BF_OK ? check_finite(response, error) : status;
}

BfStatus bf_apply_tone(BfResponse* response, const BfTone* tone, BfError* error)
{
    BfStatus status = check_shelf("low", tone->low_shelf, response->rate, error);
    if (status == BF_OK) {
        status = check_shelf("high", tone->high_shelf, response->rate, error);
    }
    if (status == BF_OK) {
        status = check_width(tone->widening, response->outputs, error);
    }
    if (status == BF_OK) {
        const BfTone filled = bf_tone_in_range(tone, response->rate);
        BfSection sections[2];
        const size_t count = bf_shelf_sections(&filled, response->rate, sections);
        status = apply_sections(response, sections, count, error);
    }
    if (status == BF_OK && tone->widening != 0) {
        status = widen(response, tone->widening, error);
    }
    return status;
}
