#include "dsp/filter/energies.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

// The bass goes through a Gaussian, which is divided out again, and every STRIDE-th frame is kept.
// What folds into the part that is used, up to BASS_END, is 160 dB down.
#define STRIDE 16U
#define SIGMA 22.0 // frames
#define REACH 136U // to either side
#define RING_SECONDS 1.5

// The hand-over between the two parts, in shares of the rate. With it, no cut rings in the upper
// part for as long as the lags that are kept whole.
#define BASS_END (1.0 / 64)
#define SPLIT (1.0 / 96)
#define SPLIT_WIDTH 9.5e-4
#define LAGS ((size_t)4096)
#define LAST_LAG 3300.0 // the middle of their fade
#define LAST_LAG_WIDTH 150.0

enum {
    LANES = 8 // separate sums, so that a loop can be vectorised
};

// From 1 to 0, at `middle`. Its transform falls as fast as a Gaussian.
static double soft_edge(double x, double middle, double width)
{
    return erfc((x - middle) / width * M_SQRT1_2) / 2;
}

BfStatus bf_energies_init(BfEnergies* energies, uint32_t length, uint32_t rate, BfError* error)
{
    *energies = (BfEnergies){
        .sums = calloc(LAGS + 1, sizeof(BfComplex)),
        .window = calloc(2 * REACH, sizeof(double)),
    };
    if (!energies->sums || !energies->window) {
        return BF_FAIL_MEMORY(error);
    }
    for (uint32_t n = 0; n < 2 * REACH; ++n) {
        const double x = ((double)n - REACH) / SIGMA;
        energies->window[n] = exp(-x * x / 2) * STRIDE / (SIGMA * sqrt(2 * M_PI));
    }
    const size_t frames = length + 2 * REACH + (size_t)(RING_SECONDS * rate);
    BF_TRY(bf_dft_new(frames / STRIDE, &energies->fine, error));
    return bf_dft_new(2 * LAGS, &energies->coarse, error);
}

void bf_energies_destroy(BfEnergies* energies)
{
    bf_dft_free(energies->fine);
    bf_dft_free(energies->coarse);
    free(energies->sums);
    free(energies->window);
}

// The window over the taps that come before `end`.
static double smooth_at(const double* window, const BfFir* fir, size_t end)
{
    double sum = 0;
    if (end < 2 * REACH || end > fir->length) {
        for (size_t t = end > 2 * REACH ? end - 2 * REACH : 0; t < end && t < fir->length; ++t) {
            sum += window[t + 2 * REACH - end] * fir->taps[t];
        }
        return sum;
    }
    const float* taps = fir->taps + (end - 2 * REACH);
    double sums[LANES] = {0};
    for (size_t n = 0; n < 2 * REACH; n += LANES) {
        for (size_t lane = 0; lane < LANES; ++lane) {
            sums[lane] += window[n + lane] * taps[n + lane];
        }
    }
    for (size_t lane = 0; lane < LANES; ++lane) {
        sum += sums[lane];
    }
    return sum;
}

static BfEnergyRow take_bass(const BfEnergies* energies, const BfFir* fir)
{
    BfDft* dft = energies->fine;
    for (size_t m = 0; m < dft->size; ++m) {
        dft->samples[m] = smooth_at(energies->window, fir, m * STRIDE);
    }
    bf_dft_forward(dft);
    const double spacing = 1 / (double)(STRIDE * dft->size);
    const size_t count = (size_t)(BASS_END / spacing);
    for (size_t k = 0; k < count; ++k) {
        const double at = (double)k * spacing;
        const double droop = 2 * M_PI * SIGMA * at;
        dft->samples[k] = bf_complex_power(dft->bins[k]) * exp(droop * droop) *
                          soft_edge(at, SPLIT, SPLIT_WIDTH) * spacing * (k ? 2 : 1);
    }
    return (BfEnergyRow){dft->samples, count, spacing};
}

// Leaves the first LAGS lags in the coarse transform's samples. Each block is correlated with
// itself and with the next, whose place half a transform later turns every other bin's sign.
static void autocorrelate(const BfEnergies* energies, const BfFir* fir)
{
    BfDft* dft = energies->coarse;
    memset(dft->kept, 0, dft->bin_count * sizeof(BfComplex));
    memset(energies->sums, 0, dft->bin_count * sizeof(BfComplex));
    for (size_t first = 0; first < fir->length; first += LAGS) {
        const size_t left = fir->length - first;
        bf_dft_forward_taps(dft, fir->taps + first, left < LAGS ? left : LAGS);
        for (size_t k = 0; k < dft->bin_count; ++k) {
            const BfComplex bin = dft->bins[k];
            const BfComplex across = bf_complex_product(dft->kept[k], bin);
            const double sign = k % 2 ? -1 : 1;
            energies->sums[k].re += bf_complex_power(bin) + across.re;
            energies->sums[k].im += across.im;
            dft->kept[k] = (BfComplex){sign * bin.re, -sign * bin.im};
        }
    }
    memcpy(dft->bins, energies->sums, dft->bin_count * sizeof(BfComplex));
    bf_dft_inverse(dft);
}

static BfEnergyRow take_rest(const BfEnergies* energies, const BfFir* fir)
{
    BfDft* dft = energies->coarse;
    autocorrelate(energies, fir);
    dft->samples[LAGS] = 0;
    for (size_t lag = 1; lag < LAGS; ++lag) {
        dft->samples[lag] *= soft_edge((double)lag, LAST_LAG, LAST_LAG_WIDTH);
        dft->samples[dft->size - lag] = dft->samples[lag];
    }
    bf_dft_forward(dft);
    const double spacing = 1 / (double)dft->size;
    for (size_t k = 0; k <= LAGS; ++k) {
        // The two bins at the ends have no mirror image.
        dft->samples[k] = dft->bins[k].re * soft_edge(SPLIT, (double)k * spacing, SPLIT_WIDTH) *
                          spacing * (k % LAGS ? 2 : 1);
    }
    return (BfEnergyRow){dft->samples, LAGS + 1, spacing};
}

void bf_energies_take(BfEnergies* energies, const BfFir* fir)
{
    energies->bass = take_bass(energies, fir);
    energies->rest = take_rest(energies, fir);
}
