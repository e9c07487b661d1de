#include "dsp/design/minimum_phase.h"

#include "dsp/design/edits.h"
#include "dsp/filter/levels.h"

#include <math.h>
#include <stdbool.h>

#define ARRIVAL_SHARE 0.1 // -20 dB
#define DEEPEST_DIP 1e-14 // in power, against the mean: a true zero has no logarithm

// A notch has a long cepstrum, which wraps around in a short transform. So short filters, where
// it is cheap, get far more room than they fill.
enum {
    LEAST_PADDING = 4,
    MOST_PADDING = 64,
    CHEAP_TRANSFORM = 1 << 18,
};

// A minimum-phase filter is the one whose cepstrum is causal: fold the negative times over.
void bf_add_minimum_phase(BfDft* dft)
{
    bf_dft_inverse(dft);
    for (size_t t = 1; t < dft->size / 2; ++t) {
        dft->samples[t] *= 2;
        dft->samples[dft->size - t] = 0;
    }
    bf_dft_forward(dft);
}

// Whether no more than half of the energy lies on either side of the peak, as in linear phase.
static bool is_centred(const BfFilter* filter)
{
    const uint32_t peak = bf_filter_onset(filter, 1);
    if (peak == filter->length) {
        return true;
    }
    const double half = 0.501 * bf_filter_energy(filter);
    return bf_filter_energy(&(BfFilter){filter->taps, peak}) <= half &&
           bf_filter_energy(&(BfFilter){filter->taps + peak + 1, filter->length - peak - 1}) <=
               half;
}

static void convert(BfDft* dft, const BfFilter* filter, uint32_t arrival, uint32_t delay)
{
    const double floor = DEEPEST_DIP * bf_filter_energy(filter);
    const double polarity = copysign(1, filter->taps[arrival]);
    bf_dft_forward_taps(dft, filter->taps, filter->length);
    for (size_t k = 0; k < dft->bin_count; ++k) {
        dft->bins[k] = (BfComplex){log(bf_complex_power(dft->bins[k]) + floor) / 2, 0};
    }
    bf_add_minimum_phase(dft);
    for (size_t k = 0; k < dft->bin_count; ++k) {
        const double gain = polarity * exp(dft->bins[k].re);
        dft->bins[k] = (BfComplex){gain * cos(dft->bins[k].im), gain * sin(dft->bins[k].im)};
    }
    bf_dft_inverse(dft);
    for (uint32_t t = 0; t < filter->length; ++t) {
        filter->taps[t] = t < delay ? 0 : (float)dft->samples[t - delay];
    }
}

BfStatus bf_make_minimum_phase(BfResponse* response, BfError* error)
{
    // Linear-phase bands ring for different times before one peak, so they arrive at that peak.
    double share = 1;
    double length = 0;
    for (uint32_t f = 0; f < response->filter_count; ++f) {
        share = is_centred(&response->filters[f]) ? share : ARRIVAL_SHARE;
        length = fmax(length, response->filters[f].length);
    }
    uint32_t first = UINT32_MAX;
    for (uint32_t f = 0; f < response->filter_count; ++f) {
        const uint32_t arrival = bf_filter_onset(&response->filters[f], share);
        first = arrival < first && bf_filter_energy(&response->filters[f]) > 0 ? arrival : first;
    }
    BfDft* dft = NULL;
    const double size = fmax(LEAST_PADDING * length, fmin(MOST_PADDING * length, CHEAP_TRANSFORM));
    const BfStatus status = bf_dft_new((size_t)size, &dft, error);
    for (uint32_t f = 0; status == BF_OK && f < response->filter_count; ++f) {
        const BfFilter* filter = &response->filters[f];
        if (bf_filter_energy(filter) > 0) {
            const uint32_t arrival = bf_filter_onset(filter, share);
            convert(dft, filter, arrival, arrival - first);
        }
    }
    bf_dft_free(dft);
    response->latency = 0;
    return status;
}
