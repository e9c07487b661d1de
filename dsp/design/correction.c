#include "dsp/design/correction.h"

#include "dsp/design/taps.h"
#include "dsp/filter/rank.h"

#include <math.h>
#include <stdlib.h>

#define POINTS ((int)BF_LEVEL_POINTS)
#define LOWEST_HZ 15.0
#define HIGHEST_HZ 20000.0
#define ROLL_OFF_DB 6.0  // under the speaker's level, where its range ends
#define PASSBAND_DB 20.0 // under its top: what counts towards that level
#define NULL_OCTAVES 0.5 // a narrower dip is not filled
#define CUT_EDGE_OCTAVES (1 / 6.0)
#define BOOST_EDGE_OCTAVES 0.5
#define DESIGN_ERROR_DB 0.1 // that bf_design_equalizer() may add

typedef double Width(double hz); // in octaves

// Modes are narrow, and the same all over the room. Higher up, detail changes with every move of
// the head. Under 3 Hz, it would take too long a filter.
static double hearing(double hz)
{
    return fmax(fmin(fmax(pow(hz / 100, 0.54), 1) / 12, 1), log2(1 + 3 / hz));
}

static double half_of_hearing(double hz)
{
    return hearing(hz) / 2;
}

static double third_octave(double hz)
{
    (void)hz;
    return 1 / 3.0;
}

static double octave(double hz)
{
    (void)hz;
    return 1;
}

// The mean under a raised cosine that is `width` wide at half its height: of power, or of dB.
static BfLevelCurve smooth(const BfLevelCurve* levels, Width* width, bool is_of_power)
{
    double values[POINTS];
    for (int p = 0; p < POINTS; ++p) {
        values[p] = is_of_power ? pow(10, levels->db[p] / 10.0) : levels->db[p];
    }
    BfLevelCurve smoothed = *levels;
    for (int p = 0; p < POINTS && !isnan(values[p]); ++p) {
        const double reach = width(bf_level_hz((size_t)p)) * BF_LEVELS_AN_OCTAVE;
        double sum = 0;
        double weights = 0;
        for (int q = (int)fmax(p - reach, 0); q < POINTS && q < p + reach && !isnan(values[q]);
             ++q) {
            const double weight = bf_fade_out(abs(q - p) / reach);
            sum += weight * values[q];
            weights += weight;
        }
        smoothed.db[p] = (float)(is_of_power ? bf_power_db(sum / weights) : sum / weights);
    }
    return smoothed;
}

// Each point takes the lowest of its neighbours, or the highest.
static BfLevelCurve spread(const BfLevelCurve* levels, float (*pick)(float, float))
{
    const int reach = (int)(NULL_OCTAVES / 2 * BF_LEVELS_AN_OCTAVE);
    BfLevelCurve picked = *levels;
    for (int p = 0; p < POINTS; ++p) {
        for (int q = p > reach ? p - reach : 0; q < POINTS && q <= p + reach; ++q) {
            picked.db[p] = pick(picked.db[p], levels->db[q]);
        }
    }
    return picked;
}

// Of the levels from `from_hz` to `to_hz` that are `least` or more. NaN if they span no octave.
static double median_of(const BfLevelCurve* levels, double from_hz, double to_hz, double least)
{
    float chosen[POINTS];
    size_t count = 0;
    for (size_t p = 0; p < BF_LEVEL_POINTS; ++p) {
        chosen[count] = levels->db[p];
        count += bf_level_hz(p) >= from_hz && bf_level_hz(p) <= to_hz && levels->db[p] >= least;
    }
    return count < BF_LEVELS_AN_OCTAVE ? NAN : bf_level_at_rank(chosen, count, count / 2);
}

static bool find_range(const BfLevelCurve* measured, BfCorrection* correction)
{
    const BfLevelCurve broad = smooth(measured, octave, true);
    const BfLevelCurve closer = smooth(measured, third_octave, false);
    double top = BF_SILENCE_DB;
    for (size_t p = 0; p < BF_LEVEL_POINTS; ++p) {
        top = bf_level_hz(p) >= LOWEST_HZ ? fmax(top, broad.db[p]) : top;
    }
    // The first has some of a narrow band's slopes in it.
    double level = median_of(&broad, LOWEST_HZ, HIGHEST_HZ, top - PASSBAND_DB);
    level = fmax(level, median_of(&broad, LOWEST_HZ, HIGHEST_HZ, level - ROLL_OFF_DB / 2));
    for (size_t p = 0; p < BF_LEVEL_POINTS; ++p) {
        const double hz = bf_level_hz(p);
        if (hz >= LOWEST_HZ && hz <= HIGHEST_HZ && closer.db[p] >= level - ROLL_OFF_DB) {
            correction->from_hz = correction->from_hz > 0 ? correction->from_hz : hz;
            correction->to_hz = hz;
        }
    }
    return top > BF_SILENCE_DB + PASSBAND_DB && correction->to_hz > 0;
}

// Each speaker keeps the level of its own midrange, or a woofer that of its band. So a pair keeps
// its balance.
static void place_target(const BfCurve* target, BfCorrection* correction)
{
    BfLevelCurve over;
    for (size_t p = 0; p < BF_LEVEL_POINTS; ++p) {
        correction->target.db[p] = target->count ? (float)bf_curve_at(target, bf_level_hz(p)) : 0;
        over.db[p] = correction->measured.db[p] - correction->target.db[p];
    }
    const double from = correction->from_hz;
    const double to = correction->to_hz;
    double level = median_of(&over, fmax(from, 200), fmin(to, 4000), -INFINITY);
    level = isnan(level)
                ? median_of(&over, fmin(from, to / 2.1), fmax(to, 2.1 * LOWEST_HZ), -INFINITY)
                : level;
    for (size_t p = 0; p < BF_LEVEL_POINTS; ++p) {
        correction->target.db[p] += (float)level;
    }
}

static void find_gain(double boost_db, BfCorrection* correction)
{
    BfLevelCurve wanted;
    for (size_t p = 0; p < BF_LEVEL_POINTS; ++p) {
        const float lack = correction->target.db[p] - correction->measured.db[p];
        wanted.db[p] = isnan(lack) ? 0 : lack;
    }
    const BfLevelCurve lowest = spread(&wanted, fminf);
    const BfLevelCurve wide = spread(&lowest, fmaxf);
    const double most = fmax(boost_db - DESIGN_ERROR_DB, 0);
    for (size_t p = 0; p < BF_LEVEL_POINTS; ++p) {
        wanted.db[p] = (float)fmin(wanted.db[p], fmin(fmax(wide.db[p], 0), most));
    }
    correction->gain = smooth(&wanted, half_of_hearing, false);
    for (size_t p = 0; p < BF_LEVEL_POINTS; ++p) {
        const double hz = bf_level_hz(p);
        const double inside = fmin(log2(hz / correction->from_hz), log2(correction->to_hz / hz));
        float* gain = &correction->gain.db[p];
        *gain *=
            (float)bf_fade_out(1 - inside / (*gain > 0 ? BOOST_EDGE_OCTAVES : CUT_EDGE_OCTAVES));
    }
}

bool bf_design_correction(const BfLevelCurve* measured, const BfCorrectionWish* wish,
                          BfCorrection* correction)
{
    // The headroom does not depend on the speaker either, again for the balance.
    *correction =
        (BfCorrection){.headroom_db = wish->boost_db, .measured = smooth(measured, hearing, true)};
    if (!find_range(measured, correction)) {
        return false;
    }
    place_target(&wish->target, correction);
    correction->own_from_hz = correction->from_hz;
    correction->own_to_hz = correction->to_hz;
    correction->from_hz = wish->from_hz > 0 ? wish->from_hz : correction->from_hz;
    correction->to_hz = wish->to_hz > 0 ? wish->to_hz : correction->to_hz;
    find_gain(wish->boost_db, correction);
    BfLevelCurve result = *measured;
    for (size_t p = 0; p < BF_LEVEL_POINTS; ++p) {
        result.db[p] += correction->gain.db[p];
        correction->gain.db[p] -= (float)correction->headroom_db;
    }
    correction->predicted = smooth(&result, hearing, true);
    return true;
}
