#include "dsp/filter/headroom.h"

#include "dsp/filter/dft.h"
#include "dsp/filter/levels.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    // With so many bins on each ripple of a response, its top is read within 0.05 dB.
    PADDING = 8,
    MOST_PADDED = 1 << 20,
    QUICK_SPACING_HZ = 4,
};

static double sum_of_magnitudes(const BfFilter* filter)
{
    double sum = 0;
    for (uint32_t t = 0; t < filter->length; ++t) {
        sum += fabsf(filter->taps[t]);
    }
    return sum;
}

// Taps that are wrapped around a short transform still give the exact response at its bins.
static void transform(BfDft* dft, const BfFilter* filter)
{
    memset(dft->samples, 0, dft->size * sizeof *dft->samples);
    for (uint32_t t = 0; t < filter->length; ++t) {
        dft->samples[t & (dft->size - 1)] += filter->taps[t];
    }
    bf_dft_forward(dft);
}

// `gains` has room for each bin.
static BfHeadroom measure_output(const BfResponse* response, uint32_t output, BfDft* dft,
                                 double* gains)
{
    memset(gains, 0, dft->bin_count * sizeof *gains);
    double tone = 0;
    double worst = 0;
    for (uint32_t p = 0; p < response->path_count; ++p) {
        if (response->paths[p].output != output) {
            continue;
        }
        const BfFilter* filter = &response->filters[response->paths[p].filter];
        worst += sum_of_magnitudes(filter);
        transform(dft, filter);
        for (size_t k = 0; k < dft->bin_count; ++k) {
            gains[k] += sqrt(bf_complex_power(dft->bins[k]));
            tone = gains[k] > tone ? gains[k] : tone;
        }
    }
    return (BfHeadroom){bf_power_db(tone * tone), bf_power_db(worst * worst)};
}

BfStatus bf_response_headroom(const BfResponse* response, BfHeadroom* outputs, BfError* error)
{
    const size_t length = bf_response_length(response);
    const size_t padded = PADDING * length < MOST_PADDED ? PADDING * length : MOST_PADDED;
    BfDft* dft = NULL;
    BfStatus status = bf_dft_new(padded > length ? padded : length, &dft, error);
    if (status != BF_OK) {
        return status;
    }
    double* gains = malloc(dft->bin_count * sizeof *gains);
    status = gains ? BF_OK : (BfStatus)BF_FAIL_MEMORY(error);
    for (uint32_t o = 0; gains && o < response->outputs; ++o) {
        outputs[o] = measure_output(response, o, dft, gains);
    }
    free(gains);
    bf_dft_free(dft);
    return status;
}

BfStatus bf_response_loud_gain(const BfResponse* response, double least_db, double* db,
                               BfError* error)
{
    const size_t padded = 2 * (size_t)bf_response_length(response);
    const size_t most = response->rate / QUICK_SPACING_HZ;
    double power = bf_response_energy(response);
    BfDft* dft = NULL;
    for (uint32_t f = 0; f < response->filter_count; ++f) {
        const double bound = sum_of_magnitudes(&response->filters[f]);
        if (bound * bound <= power || bf_power_db(bound * bound) < least_db) {
            continue;
        }
        const BfStatus status =
            dft ? BF_OK : bf_dft_new(padded < most ? padded : most, &dft, error);
        if (status != BF_OK) {
            return status;
        }
        transform(dft, &response->filters[f]);
        for (size_t k = 0; k < dft->bin_count; ++k) {
            const double bin = bf_complex_power(dft->bins[k]);
            power = bin > power ? bin : power;
        }
    }
    bf_dft_free(dft);
    *db = bf_power_db(power);
    return BF_OK;
}
