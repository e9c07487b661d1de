#include "dsp/filter/spectrum.h"

#include <math.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

enum {
    PHASOR_COUNT = 128,
    LEAST_TRANSFORM = 16384,
    LEAST_BINS_IN_BAND = 2,
};

// Taps are taken in blocks against one table of phasors, so that no tap waits for a rotation.
static BfComplex gain_at(const BfFir* fir, uint32_t rate, double hz)
{
    const double angle = -2 * M_PI * hz / rate;
    const BfComplex step = {cos(angle), sin(angle)};
    BfComplex phasors[PHASOR_COUNT + 1] = {{1, 0}};
    for (size_t k = 0; k < PHASOR_COUNT; ++k) {
        phasors[k + 1] = bf_complex_product(phasors[k], step);
    }

    BfComplex gain = {0, 0};
    BfComplex at_block = {1, 0};
    for (uint32_t first = 0; first < fir->length; first += PHASOR_COUNT) {
        BfComplex block = {0, 0};
        for (uint32_t k = 0; k < PHASOR_COUNT && first + k < fir->length; ++k) {
            block.re += fir->taps[first + k] * phasors[k].re;
            block.im += fir->taps[first + k] * phasors[k].im;
        }
        block = bf_complex_product(block, at_block);
        gain = (BfComplex){gain.re + block.re, gain.im + block.im};
        at_block = bf_complex_product(at_block, phasors[PHASOR_COUNT]);
    }
    return gain;
}

double bf_filter_gain_db(const BfFir* fir, uint32_t rate, double hz)
{
    return bf_power_db(bf_complex_power(gain_at(fir, rate, hz)));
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

BfStatus bf_filter_bands(const BfFir* fir, uint32_t rate, uint32_t latency, double octaves,
                         const double* hz, size_t count, BfBandGain* bands, BfError* error)
{
    BfDft* dft = NULL;
    BF_TRY(bf_dft_new(fir->length > LEAST_TRANSFORM ? fir->length : LEAST_TRANSFORM, &dft, error));
    for (size_t t = 0; t < fir->length; ++t) {
        dft->samples[(t - latency) & (dft->size - 1)] = fir->taps[t];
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
            const BfComplex gain = gain_at(fir, rate, hz[f]);
            bands[f] = (BfBandGain){bf_complex_power(gain),
                                    turned(gain, 2 * M_PI * hz[f] * latency / rate)};
        }
    }
    bf_dft_free(dft);
    return BF_OK;
}

BfStatus bf_filter_spectrum_db(const BfFir* fir, uint32_t rate, double octaves, const double* hz,
                               size_t count, float* db, BfError* error)
{
    BfBandGain* bands = calloc(count + 1, sizeof *bands);
    if (!bands) {
        return BF_FAIL_MEMORY(error);
    }
    const BfStatus status = bf_filter_bands(fir, rate, 0, octaves, hz, count, bands, error);
    for (size_t f = 0; f < count; ++f) {
        db[f] = (float)bf_power_db(bands[f].power);
    }
    free(bands);
    return status;
}

double bf_level_hz(size_t point)
{
    return 10 * exp2((double)point / BF_LEVELS_AN_OCTAVE);
}

BfStatus bf_levels_of(const BfFir* fir, uint32_t rate, double octaves, BfLevelCurve* levels,
                      BfError* error)
{
    double hz[BF_LEVEL_POINTS];
    for (size_t p = 0; p < BF_LEVEL_POINTS; ++p) {
        hz[p] = bf_level_hz(p);
    }
    BF_TRY(bf_filter_spectrum_db(fir, rate, octaves, hz, BF_LEVEL_POINTS, levels->db, error));
    for (size_t p = 0; p < BF_LEVEL_POINTS; ++p) {
        levels->db[p] = hz[p] > rate / 2.0 ? NAN : levels->db[p];
    }
    return BF_OK;
}

BfStatus bf_response_highest_gain(const BfResponse* response, BfHighestGain* highest,
                                  BfError* error)
{
    *highest = (BfHighestGain){BF_SILENCE_DB, 0};
    // Padding puts bins near the top of each ripple; a long filter's are close enough without.
    const size_t length = bf_response_length(response);
    const size_t padding = length < LEAST_TRANSFORM ? 3 * length + 1024 : 0;
    BfDft* dft = NULL;
    BF_TRY(bf_dft_new(length + padding, &dft, error));
    bool* is_measured = calloc(response->fir_count + 1, sizeof *is_measured);
    if (!is_measured) {
        bf_dft_free(dft);
        return BF_FAIL_MEMORY(error);
    }
    double most = 0;
    for (uint32_t p = 0; p < response->path_count; ++p) {
        const uint32_t f = response->paths[p].fir;
        if (is_measured[f]) {
            continue;
        }
        is_measured[f] = true;
        bf_dft_forward_taps(dft, response->firs[f].taps, response->firs[f].length);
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

// --- Loudness as ITU-R BS.1770 weighs it.

#define LOWEST_HZ 20.0
#define HIGHEST_HZ 20000.0
#define BAND_RATIO 1.02 // the weight is taken as constant over so narrow a band
#define PADDING_SECONDS 0.2
#define FOLD_SECONDS 2.0 // at least

enum {
    STANDARD_RATE = 48000,
    ROUGH_TRANSFORMS = 32,
    LANES = 4, // sums that do not wait for each other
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

// Adds the taps to the transform's samples from `at` on, and those that outlast it onto its start.
// Returns their energy.
static double fold_in(BfDft* dft, const BfFir* fir, double gain, size_t at)
{
    double energies[LANES] = {0};
    for (size_t first = 0, count = 0; first < fir->length; first += count, at = 0) {
        count = fir->length - first < dft->size - at ? fir->length - first : dft->size - at;
        for (size_t t = 0; t < count; ++t) {
            const double tap = gain * fir->taps[first + t];
            dft->samples[at + t] += tap;
            energies[t % LANES] += tap * tap;
        }
    }
    return energies[0] + energies[1] + energies[2] + energies[3];
}

// What was folded has fewer bins than its taps, so they are trusted for the colour but not for the
// energy. It leaves the samples clear.
static double take_power(BfDft* dft, double energy, uint32_t rate)
{
    double folded = 0;
    for (size_t t = 0; t < dft->size; ++t) {
        folded += dft->samples[t] * dft->samples[t];
    }
    bf_dft_forward(dft);
    const double power = folded > 0 ? weighted_mean_power(dft, rate) * energy / folded : energy;
    memset(dft->samples, 0, dft->size * sizeof *dft->samples);
    return power;
}

// FIRs that share a transform are shifted against each other, so that their powers add.
BfStatus bf_response_loudness(const BfResponse* response, bool is_rough, double* lu, BfError* error)
{
    const uint32_t rate = response->rate;
    const double whole = bf_response_length(response) + PADDING_SECONDS * rate;
    BfDft* dft = NULL;
    BF_TRY(bf_dft_new((size_t)fmin(whole, FOLD_SECONDS * rate), &dft, error));
    uint32_t* users = calloc(response->fir_count + 1, sizeof *users);
    if (!users) {
        bf_dft_free(dft);
        return BF_FAIL_MEMORY(error);
    }
    uint32_t left = 0;
    for (uint32_t p = 0; p < response->path_count; ++p) {
        left += users[response->paths[p].fir]++ == 0;
    }
    const uint32_t together = is_rough ? (left + ROUGH_TRANSFORMS - 1) / ROUGH_TRANSFORMS : 1;
    double power = 0;
    double energy = 0;
    for (uint32_t f = 0; left; ++f) {
        if (!users[f]) {
            continue;
        }
        const double place = --left % together;
        const size_t at = (size_t)(fmod(place * place * M_SQRT2, 1) * (double)dft->size);
        energy += fold_in(dft, &response->firs[f], sqrt(users[f]), at);
        if (place == 0) {
            power += take_power(dft, energy, rate);
            energy = 0;
        }
    }
    *lu = bf_power_db(power / response->inputs);
    free(users);
    bf_dft_free(dft);
    return BF_OK;
}
