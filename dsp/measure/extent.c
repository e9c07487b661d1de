#include "dsp/measure/extent.h"

#include "dsp/design/taps.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define HEARD 17.0       // a peak over the level before it: noise alone reaches about 5
#define PROMINENT 10.0   // likewise over all the rest
#define FIRST_SOUND 1e-3 // of the peak
#define OVER_NOISE 6.0   // likewise, in amplitude
#define MOST_DEBRIS 0.1  // of the peak
#define DEBRIS_IN_A_TAIL 0.1
#define OVER_A_GAP 8.0 // in power: what sounds again after it sank into the noise must be clearer
#define PRE_ROLL_SECONDS 1e-3
#define BLOCK_SECONDS 0.01
#define BLOCKS_TOGETHER 5
#define LEAST_TAIL_SECONDS 0.05

// Bass rings on under the hiss, so each band finds its own end. They overlap, two octaves apart,
// and the first is all of the sound. The lower a band, the more its noise varies.
typedef struct {
    double hz;
    double over_noise; // in power
    double floor;      // of its own top: what is fainter does not count, even with no noise
} Band;

static const Band bands[1 + BF_TAIL_BANDS] = {{0, 3, 1e-12},  {40, 12, 1e-6},  {160, 6, 1e-7},
                                              {640, 4, 1e-8}, {2560, 3, 1e-8}, {10240, 3, 1e-8}};

static double mean_power(const float* samples, size_t count)
{
    double sum = 0;
    for (size_t t = 0; t < count; ++t) {
        sum += (double)samples[t] * samples[t];
    }
    return count ? sum / (double)count : 0;
}

// Puts one band of the kept spectrum into the samples. The bands after the first add up to it.
static void pick_band(BfDft* dft, const Band* band, uint32_t rate)
{
    for (size_t k = 0; k < dft->bin_count; ++k) {
        const double ratio = band == bands ? 1 : (double)k * rate / (double)dft->size / band->hz;
        const bool is_outer = ratio < 1 ? band == bands + 1 : band == bands + BF_TAIL_BANDS;
        const double gain = is_outer                    ? 1
                            : ratio > 0.25 && ratio < 4 ? pow(cos(M_PI / 4 * log2(ratio)), 2)
                                                        : 0;
        dft->bins[k] = (BfComplex){gain * dft->kept[k].re, gain * dft->kept[k].im};
    }
    bf_dft_inverse(dft);
}

// The power in blocks that begin at every step of `frames`, and last several.
static void follow_power(const BfDft* dft, size_t frames, double* powers, size_t count)
{
    for (size_t block = 0; block < count; ++block) {
        powers[block] = 0;
        for (size_t t = block * frames; t < (block + BLOCKS_TOGETHER) * frames; ++t) {
            powers[block] += dft->samples[t] * dft->samples[t] / (double)(BLOCKS_TOGETHER * frames);
        }
    }
}

typedef struct {
    double top;
    double last; // the mean of the last blocks
    size_t arrival;
    size_t end;
} Course;

static Course course_of(const double* powers, size_t first, size_t count, const Band* band,
                        double floor)
{
    Course course = {.arrival = first};
    const size_t last = count / (band == bands + 1 ? 4 : 8) + 1;
    for (size_t block = first; block < count; ++block) {
        course.top = fmax(course.top, powers[block]);
        course.last += block + last >= count ? powers[block] / (double)last : 0;
    }
    while (powers[course.arrival] < course.top / 10) {
        ++course.arrival;
    }
    const double faintest = fmax(band->over_noise * course.last, floor * course.top);
    const double anew = fmax(OVER_A_GAP * band->over_noise * course.last, faintest);
    for (size_t block = first; block < count; ++block) {
        const bool follows = block <= course.arrival || block < course.end + BLOCKS_TOGETHER;
        course.end = powers[block] > (follows ? faintest : anew) ? block + 1 : course.end;
    }
    return course;
}

static void follow_bands(BfDft* dft, size_t count, size_t reach, uint32_t rate, double debris,
                         double* powers, BfSounding* extent)
{
    const size_t frames = (size_t)(BLOCK_SECONDS * rate);
    const size_t blocks = count / frames - BLOCKS_TOGETHER + 1;
    const double strewn = pow(DEBRIS_IN_A_TAIL * debris, 2);
    double earliest = INFINITY;
    double latest = 0;
    double loudest = 0;
    for (const Band* band = bands; band < bands + sizeof bands / sizeof *bands; ++band) {
        pick_band(dft, band, rate);
        follow_power(dft, frames, powers, blocks);
        const Course course = course_of(powers, (extent->peak - reach) / frames, blocks, band,
                                        fmax(band->floor, strewn));
        if (band == bands) {
            loudest = course.top;
            extent->is_cut_off =
                course.last > fmax(10 * extent->noise, fmax(1e-7, strewn) * course.top);
            extent->noise = fmin(extent->noise, course.last);
        }
        if (band > bands) {
            extent->tails[band - bands - 1] =
                (size_t)fmax((double)((course.end + 1) * frames) - (double)extent->peak,
                             LEAST_TAIL_SECONDS * rate);
        }
        if (course.top < fmax(1e-7, 10 * strewn) * loudest) {
            continue;
        }
        extent->end = (size_t)fmax((double)extent->end, (double)((course.end + 1) * frames));
        if (band->hz > 100 && course.top > fmax(300 * course.last, 1e-4 * loudest)) {
            earliest = fmin(earliest, (double)course.arrival);
            latest = fmax(latest, (double)course.arrival);
        }
    }
    extent->smear = fmax(latest - earliest, 0) * BLOCK_SECONDS;
}

BfStatus bf_find_extent(const float* samples, size_t count, size_t reach, uint32_t rate,
                        BfSounding* extent, BfError* error)
{
    const size_t peak = 2 * reach + bf_loudest_of(samples + 2 * reach, count - 2 * reach);
    const double top = fabsf(samples[peak]);
    // The second harmonic has died away here, or has left what must not count as the start.
    const double before = mean_power(samples + peak - reach - reach / 8, reach / 8);
    *extent = (BfSounding){top > HEARD * sqrt(before) &&
                               top > PROMINENT * sqrt(mean_power(samples, count)),
                           peak - reach, peak, peak + 1, .noise = before};
    // Strong distortion strews sound all around the response, as this part of the peak.
    const double harmonic = fabsf(samples[bf_loudest_of(samples, peak - reach)]) / top;
    const double debris = fmin(4 * harmonic * harmonic, MOST_DEBRIS);
    // Rumble varies too slowly for so short a look.
    const double longer =
        fmin(mean_power(samples, peak - reach), mean_power(samples + count - count / 4, count / 4));
    const double first =
        fmax(fmax(FIRST_SOUND, debris) * top, OVER_NOISE * sqrt(fmax(before, longer)));
    while (extent->start < peak && fabsf(samples[extent->start]) < first) {
        ++extent->start;
    }
    extent->start -= (size_t)(PRE_ROLL_SECONDS * rate);
    if (!extent->is_heard || peak + (size_t)(2 * BLOCKS_TOGETHER * BLOCK_SECONDS * rate) > count) {
        extent->is_cut_off = extent->is_heard;
        extent->end = count;
        return BF_OK;
    }
    BfDft* dft = NULL;
    BF_TRY(bf_dft_new(count + count / 4, &dft, error));
    double* powers = calloc(count / (size_t)(BLOCK_SECONDS * rate), sizeof *powers);
    if (powers) {
        bf_dft_forward_taps(dft, samples, count);
        bf_dft_keep(dft);
        follow_bands(dft, count, reach, rate, debris, powers, extent);
        extent->end = extent->is_cut_off || extent->end > count ? count : extent->end;
    }
    bf_dft_free(dft);
    free(powers);
    return powers ? BF_OK : BF_FAIL_MEMORY(error);
}

// The lowest band is left as it is: it rings with the end of the sweep's range.
BfStatus bf_fade_bands(BfDft* dft, const BfSounding* extent, size_t peak, uint32_t rate,
                       BfError* error)
{
    double* sum = calloc(dft->size, sizeof *sum);
    if (!sum) {
        return BF_FAIL_MEMORY(error);
    }
    for (size_t b = 0; b < BF_TAIL_BANDS; ++b) {
        const double tail = (double)extent->tails[b];
        pick_band(dft, &bands[1 + b], rate);
        for (size_t t = 0; t < dft->size; ++t) {
            const double past = ((double)t - (double)peak - tail) / (BF_TAIL_FADE * tail);
            sum[t] += dft->samples[t] * (b && t < dft->size - rate / 10 ? bf_fade_out(past) : 1);
        }
    }
    memcpy(dft->samples, sum, dft->size * sizeof *sum);
    free(sum);
    bf_dft_forward(dft);
    bf_dft_keep(dft);
    return BF_OK;
}
