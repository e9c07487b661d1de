#include "dsp/load/formats/columns.h"

#include <math.h>

enum {
    LONG_RUN = 8, // random taps rise so far once in 40,000 times
};

#define LEAST_TOP_HZ 15.0
#define MOST_LEVEL_DB 200.0

static const uint32_t usual_rates[] = {8000,   11025,  12000,  16000,  22050,  24000,
                                       32000,  44100,  48000,  64000,  88200,  96000,
                                       176400, 192000, 352800, 384000, 705600, 768000};

static double at(BfNumbers numbers, size_t index)
{
    return numbers.first[index * numbers.stride];
}

BfSummary bf_summarize(BfNumbers numbers)
{
    const double first = at(numbers, 0);
    BfSummary summary = {first,
                         first,
                         first,
                         .are_whole = true,
                         .are_symmetric = true,
                         .are_indices = numbers.count > 1 && (first == 0 || first == 1)};
    for (size_t n = 0; n < numbers.count; ++n) {
        const double value = at(numbers, n);
        summary.least = value < summary.least ? value : summary.least;
        summary.most = value > summary.most ? value : summary.most;
        summary.rises += value > summary.last;
        summary.falls += value < summary.last;
        summary.sign_changes += value * summary.last < 0;
        summary.above_1 += value > 1;
        summary.below_minus_1 += value < -1;
        summary.audible += value >= LEAST_TOP_HZ;
        summary.are_whole = summary.are_whole && value == floor(value);
        summary.are_symmetric &= value == at(numbers, numbers.count - 1 - n);
        summary.are_indices &= value == first + (double)n;
        summary.last = value;
    }
    summary.peak = fmax(summary.most, -summary.least);
    summary.only_rise = summary.rises + 1 == numbers.count;
    return summary;
}

bool bf_is_usual_rate(double hz)
{
    bool is_usual = false;
    for (size_t r = 0; r < sizeof usual_rates / sizeof *usual_rates; ++r) {
        is_usual |= hz == usual_rates[r];
    }
    return is_usual;
}

// How far a number may be from its place on a straight line that rises; negative if they are on no
// such line. Numbers that repeat have been rounded to their smallest step.
static double slack_on_line(BfNumbers numbers)
{
    const double span = at(numbers, numbers.count - 1) - at(numbers, 0);
    const double step = span / (double)(numbers.count - 1);
    double smallest = span;
    double furthest = 0;
    bool repeats = false;
    for (size_t n = 1; n < numbers.count; ++n) {
        const double rise = at(numbers, n) - at(numbers, n - 1);
        if (rise < 0) {
            return -1;
        }
        repeats |= rise == 0;
        smallest = rise > 0 && rise < smallest ? rise : smallest;
        furthest = fmax(furthest, fabs(at(numbers, n) - at(numbers, 0) - step * (double)n));
    }
    const bool is_long = numbers.count >= LONG_RUN;
    const double allowed = repeats ? (is_long && span > 1.5 * smallest ? 1.01 * smallest : 0)
                                   : step * (is_long ? 0.6 : 0.06);
    return span > 0 && furthest <= fmax(allowed, 2e-3 * span) ? furthest : -1;
}

uint32_t bf_numbers_rate_as_times(BfNumbers numbers, uint32_t stated_rate)
{
    const double slack = numbers.count > 2 ? slack_on_line(numbers) : -1;
    const double span = at(numbers, numbers.count - 1) - at(numbers, 0);
    const uint32_t* rates = stated_rate ? &stated_rate : usual_rates;
    const size_t count = stated_rate ? 1 : sizeof usual_rates / sizeof *usual_rates;
    uint32_t found = 0;
    for (size_t r = 0; slack >= 0 && r < 2 * count; ++r) {
        const uint32_t rate = rates[r / 2];
        const double expected = (double)(numbers.count - 1) / rate * (r % 2 ? 1000 : 1);
        // A few taps may well be 0, 0.125 and 0.25, which are also the ms of 8 kHz.
        const bool may_be_taps = r % 2 && !stated_rate && numbers.count < LONG_RUN && rate < 44100;
        if (!may_be_taps && fabs(span - expected) <= 2 * slack + 1e-3 * span) {
            if (found) {
                return 0;
            }
            found = rate;
        }
    }
    return found;
}

bool bf_numbers_are_frequencies(BfNumbers numbers, BfNumbers levels)
{
    const BfSummary hz = bf_summarize(numbers);
    if (numbers.count < 2 || hz.least < 0 || hz.most < LEAST_TOP_HZ) {
        return false;
    }
    const size_t steps = numbers.count - 1;
    const BfSummary db = bf_summarize(levels);
    const bool are_levels = db.most <= MOST_LEVEL_DB && db.least >= -5 * MOST_LEVEL_DB;
    // Whole-number taps also fall, but to a run of zeros, and with the other channel.
    const bool rises =
        !hz.falls && (2 * hz.rises >= steps || hz.rises >= LONG_RUN) && (are_levels || steps >= 3);
    const bool falls = !hz.rises && hz.most >= 50 && (db.most < hz.most / 2 || db.rises) &&
                       (hz.falls >= LONG_RUN || (2 * hz.falls >= steps && 2 * hz.audible > steps));
    const bool is_shuffled = hz.most >= 1000 && 2 * hz.audible > numbers.count;
    // "1.000" for a thousand makes one step down.
    const bool starts_again = steps >= 3 && hz.falls == 1 && hz.rises + 1 == steps &&
                              hz.most >= 50 && hz.last > 0 && db.most < hz.most / 2;
    return rises || (are_levels && (falls || is_shuffled || starts_again));
}

bool bf_numbers_are_an_axis(BfNumbers numbers)
{
    if (numbers.count < LONG_RUN) { // then only in even steps as small as a frame's time
        return numbers.count >= LONG_RUN / 2 && slack_on_line(numbers) >= 0 &&
               at(numbers, 1) - at(numbers, 0) < 1e-3;
    }
    const BfSummary summary = bf_summarize(numbers);
    const bool is_long_rise = !summary.falls && summary.rises + 1 >= LONG_RUN && summary.most > 0;
    return is_long_rise || slack_on_line(numbers) >= 0;
}

bool bf_numbers_swell(BfNumbers numbers)
{
    return numbers.count > 2 && bf_summarize(numbers).only_rise && slack_on_line(numbers) < 0;
}

bool bf_numbers_are_decibels(BfNumbers numbers)
{
    const size_t count = numbers.count;
    const BfSummary summary = bf_summarize(numbers);
    if (count < 2 || summary.most > MOST_LEVEL_DB || (summary.are_whole && summary.are_symmetric)) {
        return false;
    }
    // The response of a cut, however much of it is the pass band.
    if (summary.most <= 0.5 && summary.below_minus_1 > 1 && !summary.are_symmetric &&
        summary.least <= (summary.are_whole ? -10 : -6) && summary.least >= -2 * MOST_LEVEL_DB) {
        return true;
    }
    if (count < 3) {
        return false;
    }
    // Levels below full scale, as of the taps' magnitudes or of a cut.
    const bool are_negative =
        4 * summary.below_minus_1 >= 3 * count && summary.most <= -summary.least / 2;
    if (summary.are_whole) {
        return (are_negative && summary.least <= -10 && summary.least >= -2 * MOST_LEVEL_DB) ||
               (count >= LONG_RUN / 2 && summary.least >= 20 && summary.least > summary.most / 3);
    }
    if (are_negative || (summary.most <= 0.5 && summary.least <= -6 && summary.below_minus_1 > 1 &&
                         4 * summary.below_minus_1 >= count)) {
        return true;
    }
    // Sound pressure levels, or the gains of an EQ: mostly past full scale, slow, and not dying
    // away.
    const bool is_slow = 4 * summary.sign_changes <= count;
    return 2 * (summary.above_1 + summary.below_minus_1) > count && is_slow &&
           (count >= LONG_RUN || summary.least >= 20) && fabs(summary.last) > summary.peak / 20 &&
           !summary.are_symmetric;
}
