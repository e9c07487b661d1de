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
static bool is_centred(const BfFir* fir)
{
    const uint32_t peak = bf_filter_onset(fir, 1);
    if (peak == fir->length) {
        return true;
    }
    const double half = 0.501 * bf_filter_energy(fir);
    return bf_filter_energy(&(BfFir){fir->taps, peak}) <= half &&
           bf_filter_energy(&(BfFir){fir->taps + peak + 1, fir->length - peak - 1}) <= half;
}

static void convert(BfDft* dft, const BfFir* fir, uint32_t arrival, uint32_t delay)
{
    const double floor = DEEPEST_DIP * bf_filter_energy(fir);
    const double polarity = copysign(1, fir->taps[arrival]);
    bf_dft_forward_taps(dft, fir->taps, fir->length);
    for (size_t k = 0; k < dft->bin_count; ++k) {
        dft->bins[k] = (BfComplex){log(bf_complex_power(dft->bins[k]) + floor) / 2, 0};
    }
    bf_add_minimum_phase(dft);
    for (size_t k = 0; k < dft->bin_count; ++k) {
        const double gain = polarity * exp(dft->bins[k].re);
        dft->bins[k] = (BfComplex){gain * cos(dft->bins[k].im), gain * sin(dft->bins[k].im)};
    }
    bf_dft_inverse(dft);
    for (uint32_t t = 0; t < fir->length; ++t) {
        fir->taps[t] = t < delay ? 0 : (float)dft->samples[t - delay];
    }
}

BfStatus bf_make_minimum_phase(BfResponse* response, BfError* error)
{
    // Linear-phase bands ring for different times before one peak, so they arrive at that peak.
    double share = 1;
    double length = 0;
    for (uint32_t f = 0; f < response->fir_count; ++f) {
        share = is_centred(&response->firs[f]) ? share : ARRIVAL_SHARE;
        length = fmax(length, response->firs[f].length);
    }
    uint32_t first = UINT32_MAX;
    for (uint32_t f = 0; f < response->fir_count; ++f) {
        const uint32_t arrival = bf_filter_onset(&response->firs[f], share);
        first = arrival < first && bf_filter_energy(&response->firs[f]) > 0 ? arrival : first;
    }
    BfDft* dft = NULL;
    const double size = fmax(LEAST_PADDING * length, fmin(MOST_PADDING * length, CHEAP_TRANSFORM));
    const BfStatus status = bf_dft_new((size_t)size, &dft, error);
    for (uint32_t f = 0; status == BF_OK && f < response->fir_count; ++f) {
        const BfFir* fir = &response->firs[f];
        if (bf_filter_energy(fir) > 0) {
            const uint32_t arrival = bf_filter_onset(fir, share);
            convert(dft, fir, arrival, arrival - first);
        }
    }
    bf_dft_free(dft);
    response->latency = 0;
    return status;
}
