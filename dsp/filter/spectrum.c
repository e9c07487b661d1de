#include "dsp/filter/spectrum.h"

#include <math.h>
#include <stdbool.h>
#include <stdlib.h>

enum {
    PHASOR_COUNT = 128,
    LEAST_TRANSFORM = 16384,
    LEAST_BINS_IN_BAND = 2,
};

// Taps are taken in blocks against one table of phasors, so that no tap waits for a rotation.
static BfComplex gain_at(const BfFilter* filter, uint32_t rate, double hz)
{
    const double angle = -2 * M_PI * hz / rate;
    const BfComplex step = {cos(angle), sin(angle)};
    BfComplex phasors[PHASOR_COUNT + 1] = {{1, 0}};
    for (size_t k = 0; k < PHASOR_COUNT; ++k) {
        phasors[k + 1] = bf_complex_product(phasors[k], step);
    }

    BfComplex gain = {0, 0};
    BfComplex at_block = {1, 0};
    for (uint32_t first = 0; first < filter->length; first += PHASOR_COUNT) {
        BfComplex block = {0, 0};
        for (uint32_t k = 0; k < PHASOR_COUNT && first + k < filter->length; ++k) {
            block.re += filter->taps[first + k] * phasors[k].re;
            block.im += filter->taps[first + k] * phasors[k].im;
        }
        block = bf_complex_product(block, at_block);
        gain = (BfComplex){gain.re + block.re, gain.im + block.im};
        at_block = bf_complex_product(at_block, phasors[PHASOR_COUNT]);
    }
    return gain;
}

double bf_filter_gain_db(const BfFilter* filter, uint32_t rate, double hz)
{
    return bf_power_db(bf_complex_power(gain_at(filter, rate, hz)));
}

static BfComplex turned(BfComplex gain, double angle)
{
    return bf_complex_product(gain, (BfComplex){cos(angle), sin(angle)});
}

// Between two positions in bins, where bin k stands for k - 1/2 to k + 1/2.
static BfBandGain band_mean(const BfDft* dft, double low, double high)
{
    const size_t last = (size_t)lround(high);
    BfBandGain band = {0};
    for (size_t k = (size_t)lround(low); k <= last; ++k) {
        const double top = k == last ? high : (double)k + 0.5;
        const double bottom = (double)k - 0.5 < low ? low : (double)k - 0.5;
        band.power += (top - bottom) * bf_complex_power(dft->bins[k]);
        band.mean.re += (top - bottom) * dft->bins[k].re;
        band.mean.im += (top - bottom) * dft->bins[k].im;
    }
    const double width = high - low;
    return (BfBandGain){band.power / width, {band.mean.re / width, band.mean.im / width}};
}

BfStatus bf_filter_bands(const BfFilter* filter, uint32_t rate, uint32_t latency, double octaves,
                         const double* hz, size_t count, BfBandGain* bands, BfError* error)
{
    BfDft* dft = NULL;
    const BfStatus status = bf_dft_new(
        filter->length > LEAST_TRANSFORM ? filter->length : LEAST_TRANSFORM, &dft, error);
    if (status != BF_OK) {
        return status;
    }
    for (size_t t = 0; t < filter->length; ++t) {
        dft->samples[(t - latency) & (dft->size - 1)] = filter->taps[t];
    }
    bf_dft_forward(dft);

    const double half_width = exp2(octaves / 2);
    const double bins_per_hz = (double)dft->size / rate;
    for (size_t f = 0; f < count; ++f) {
        const double low = hz[f] / half_width * bins_per_hz;
        const double high = fmin(hz[f] * half_width, rate / 2.0) * bins_per_hz;
        if (hz[f] > rate / 2.0) {
            bands[f] = (BfBandGain){0};
        } else if (low >= 0 && high - low >= LEAST_BINS_IN_BAND) {
            bands[f] = band_mean(dft, low, high);
        } else {
            const BfComplex gain = gain_at(filter, rate, hz[f]);
            bands[f] = (BfBandGain){bf_complex_power(gain),
                                    turned(gain, 2 * M_PI * hz[f] * latency / rate)};
        }
    }
    bf_dft_free(dft);
    return BF_OK;
}

BfStatus bf_filter_spectrum_db(const BfFilter* filter, uint32_t rate, double octaves,
                               const double* hz, size_t count, float* db, BfError* error)
{
    BfBandGain* bands = calloc(count + 1, sizeof *bands);
    if (!bands) {
        return BF_FAIL_MEMORY(error);
    }
    const BfStatus status = bf_filter_bands(filter, rate, 0, octaves, hz, count, bands, error);
    for (size_t f = 0; f < count; ++f) {
        db[f] = (float)bf_power_db(bands[f].power);
    }
    free(bands);
    return status;
}

BfStatus bf_response_highest_gain(const BfResponse* response, BfHighestGain* highest,
                                  BfError* error)
{
    *highest = (BfHighestGain){BF_SILENCE_DB, 0};
    // Padding puts bins near the top of each ripple; a long filter's are close enough without.
    const size_t length = bf_response_length(response);
    const size_t padding = length < LEAST_TRANSFORM ? 3 * length + 1024 : 0;
    BfDft* dft = NULL;
    const BfStatus status = bf_dft_new(length + padding, &dft, error);
    if (status != BF_OK) {
        return status;
    }
    bool* is_measured = calloc(response->filter_count + 1, sizeof *is_measured);
    if (!is_measured) {
        bf_dft_free(dft);
        return BF_FAIL_MEMORY(error);
    }
    double most = 0;
    for (uint32_t p = 0; p < response->path_count; ++p) {
        const uint32_t f = response->paths[p].filter;
        if (is_measured[f]) {
            continue;
        }
        is_measured[f] = true;
        bf_dft_forward_taps(dft, response->filters[f].taps, response->filters[f].length);
        for (size_t k = 0; k < dft->bin_count; ++k) {
            if (bf_complex_power(dft->bins[k]) > most) {
                most = bf_complex_power(dft->bins[k]);
                *highest = (BfHighestGain){bf_power_db(most),
                                           (double)k * response->rate / (double)dft->size};
            }
        }
    }
    free(is_measured);
    bf_dft_free(dft);
    return BF_OK;
}
