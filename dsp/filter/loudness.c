#include "dsp/filter/loudness.h"

#include "dsp/filter/dft.h"
#include "dsp/filter/levels.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define LOWEST_HZ 20.0
#define HIGHEST_HZ 20000.0
#define BAND_RATIO 1.02 // the weight is taken as constant over so narrow a band
#define PADDING_SECONDS 0.2
#define FOLD_SECONDS 2.0 // at least

enum {
    STANDARD_RATE = 48000,
};

// The standard's shelf and high-pass, at that rate.
static const struct Biquad {
    double b0, b1, b2, a1, a2;
} weighting[2] = {
    {1.53512485958697, -2.69169618940638, 1.19839281085285, -1.69065929318241, 0.73248077421585},
    {1, -2, 1, -1.99004745483398, 0.99007225036621},
};

// The power of K-weighted pink noise in 1 Hz. The weighting is always the standard rate's.
static double weight_at(double hz)
{
    const double angle = 2 * M_PI * hz / STANDARD_RATE;
    const double re = cos(angle);
    const double im = sin(angle);
    double weight = 1 / hz;
    for (const struct Biquad* s = weighting; s < weighting + 2; ++s) {
        weight *=
            bf_complex_power((BfComplex){s->b1 + (s->b0 + s->b2) * re, (s->b0 - s->b2) * im}) /
            bf_complex_power((BfComplex){s->a1 + (1 + s->a2) * re, (1 - s->a2) * im});
    }
    return weight;
}

static double weighted_mean_power(const BfDft* dft, uint32_t rate)
{
    const double bin_hz = (double)rate / (double)dft->size;
    const size_t last = (size_t)(fmin(HIGHEST_HZ, rate / 2.0) / bin_hz);
    double power = 0;
    double weights = 0;
    for (size_t first = (size_t)ceil(LOWEST_HZ / bin_hz), end = 0; first <= last; first = end) {
        end = (size_t)fmin((double)first * BAND_RATIO, (double)last) + 1;
        const double weight = weight_at((double)(first + end - 1) / 2 * bin_hz);
        for (size_t k = first; k < end; ++k) {
            power += weight * bf_complex_power(dft->bins[k]);
        }
        weights += weight * (double)(end - first);
    }
    return power / weights;
}

// Taps that outlast the transform are added onto its start. Its bins are then still exact, though
// fewer than the filter has, and so they are trusted for the colour but not for the energy.
static double filter_power(BfDft* dft, const BfFilter* filter, uint32_t rate)
{
    memset(dft->samples, 0, dft->size * sizeof *dft->samples);
    double energy = 0;
    for (size_t first = 0; first < filter->length; first += dft->size) {
        for (size_t t = 0; t < dft->size && first + t < filter->length; ++t) {
            const double tap = filter->taps[first + t];
            dft->samples[t] += tap;
            energy += tap * tap;
        }
    }
    double folded = 0;
    for (size_t t = 0; t < dft->size; ++t) {
        folded += dft->samples[t] * dft->samples[t];
    }
    bf_dft_forward(dft);
    return folded > 0 ? weighted_mean_power(dft, rate) * energy / folded : energy;
}

BfStatus bf_response_loudness(const BfResponse* response, double* lu, BfError* error)
{
    const uint32_t rate = response->rate;
    const double whole = bf_response_length(response) + PADDING_SECONDS * rate;
    BfDft* dft = NULL;
    const BfStatus status = bf_dft_new((size_t)fmin(whole, FOLD_SECONDS * rate), &dft, error);
    if (status != BF_OK) {
        return status;
    }
    double* powers = calloc(response->filter_count + 1, sizeof *powers);
    if (!powers) {
        bf_dft_free(dft);
        return BF_FAIL_MEMORY(error);
    }
    double power = 0;
    for (uint32_t p = 0; p < response->path_count; ++p) {
        const uint32_t f = response->paths[p].filter;
        if (powers[f] == 0) {
            powers[f] = filter_power(dft, &response->filters[f], rate);
        }
        power += powers[f];
    }
    *lu = bf_power_db(power / response->inputs);
    free(powers);
    bf_dft_free(dft);
    return BF_OK;
}
