#include "dsp/design/tone.h"

#include "dsp/base/clamp.h"

#include <math.h>

// The steepest shelf that does not overshoot.
#define SHELF_Q M_SQRT1_2

bool bf_is_cut_slope(unsigned slope)
{
    return slope == 0 || slope == 6 || slope == 12 || slope == 24 || slope == 48 ||
           slope == BF_STEEPEST_CUT;
}

// Of the Butterworth filter that is applied twice; 0 for the single pole.
static unsigned order_of(const BfCuts* cuts)
{
    return (cuts->slope ? cuts->slope : BF_STEEPEST_CUT) / 12;
}

static size_t add_cut(BfSection cut, unsigned order, BfSection* sections)
{
    const size_t count = bf_linkwitz_riley_sections(cut, order ? order : 1, sections);
    sections->band = order == 0; // a zero cancels one of the two poles
    return count;
}

size_t bf_cut_sections(const BfCuts* cuts, uint32_t rate, BfSection* sections)
{
    size_t count = 0;
    if (cuts->low_hz > 0) {
        const BfSection high_pass = {bf_warp(cuts->low_hz, rate), .high = 1};
        count += add_cut(high_pass, order_of(cuts), sections + count);
    }
    if (cuts->high_hz > 0) {
        const BfSection low_pass = {bf_warp(cuts->high_hz, rate), .low = 1};
        count += add_cut(low_pass, order_of(cuts), sections + count);
    }
    return count;
}

static BfShelf shelf_in_range(BfShelf shelf, double usual_hz, uint32_t rate)
{
    return (BfShelf){
        bf_clamp(shelf.db, -BF_MAX_SHELF_DB, BF_MAX_SHELF_DB),
        bf_clamp(shelf.hz > 0 ? shelf.hz : usual_hz, BF_LOWEST_TONE_HZ, BF_HIGHEST_TONE * rate),
    };
}

BfTone bf_tone_in_range(const BfTone* tone, uint32_t rate)
{
    return (BfTone){
        shelf_in_range(tone->low_shelf, BF_LOW_SHELF_HZ, rate),
        shelf_in_range(tone->high_shelf, BF_HIGH_SHELF_HZ, rate),
        bf_clamp(tone->widening, -1, 1),
    };
}

size_t bf_shelf_sections(const BfTone* tone, uint32_t rate, BfSection* sections)
{
    sections[0] = bf_low_shelf(tone->low_shelf.hz, tone->low_shelf.db, SHELF_Q, rate);
    sections[1] = bf_high_shelf(tone->high_shelf.hz, tone->high_shelf.db, SHELF_Q, rate);
    return tone->low_shelf.db != 0 || tone->high_shelf.db != 0 ? 2 : 0;
}

// x to the power of twice `order`, or of 2 for order 0, with no loop or branch in the way of
// vectorising.
static double even_power(double x, unsigned order)
{
    const double x2 = x * x;
    const double x4 = x2 * x2;
    const double x8 = x4 * x4;
    return (order < 2) * x2 + (order == 2) * x4 + (order == 4) * x8 + (order == 10) * x8 * x8 * x4;
}

void bf_cut_powers(const BfCuts* cuts, uint32_t rate, const double* restrict warped, size_t count,
                   double* restrict powers)
{
    const unsigned order = order_of(cuts);
    const double low = bf_warp(cuts->low_hz, rate);
    const double over_high = cuts->high_hz > 0 ? 1 / bf_warp(cuts->high_hz, rate) : 0;
    const double twice = order > 0;
    for (size_t n = 0; n < count; ++n) {
        const double once = 1 / ((1 + even_power(low / warped[n], order)) *
                                 (1 + even_power(warped[n] * over_high, order)));
        powers[n] = once * (twice * once + (1 - twice));
    }
}
