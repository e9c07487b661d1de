#include "dsp/filter/resample.h"

#include "dsp/filter/levels.h"

#include <math.h>
#include <soxr.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

enum {
    RING_AT_LOWER_RATE = 64, // half of the resampler's own filter, and a margin
};

uint32_t bf_resample_ring(uint32_t lower_rate, uint32_t rate)
{
    return (RING_AT_LOWER_RATE * rate + lower_rate - 1) / lower_rate;
}

static uint32_t common_divisor(uint32_t a, uint32_t b)
{
    return b ? common_divisor(b, a % b) : a;
}

BfStatus bf_resample_add(const BfTimedTaps* from, const BfTimedTaps* to, BfError* error)
{
    // soxr gives nothing before its first frame or after its last, so the taps get zeros on both
    // sides. Those in front begin at a moment on which a frame falls at both rates.
    const int64_t ring =
        bf_resample_ring(from->rate < to->rate ? from->rate : to->rate, from->rate);
    const int64_t period = from->rate / common_divisor(from->rate, to->rate);
    const int64_t start = (from->start / period - (ring + period - 1) / period) * period;
    const size_t in_length = (size_t)(from->start - start + ring) + from->length;
    const size_t out_length = (size_t)((uint64_t)in_length * to->rate / from->rate) + 1;
    float* in = calloc(in_length + out_length, sizeof *in);
    if (!in) {
        return BF_FAIL_MEMORY(error);
    }
    float* out = in + in_length;
    memcpy(in + (from->start - start), from->taps, from->length * sizeof *in);

    // A transition that is centred on half the lower rate is twice as wide as one that ends there,
    // and rings half as long. What it lets through folds back above the band.
    soxr_quality_spec_t quality = soxr_quality_spec(SOXR_HQ, SOXR_ROLLOFF_NONE);
    quality.passband_end = 2 * BF_RESAMPLE_BAND;
    quality.stopband_begin = 2 - quality.passband_end;
    const soxr_runtime_spec_t one_thread = soxr_runtime_spec(1);
    size_t made = 0;
    const soxr_error_t failure = soxr_oneshot(from->rate, to->rate, 1, in, in_length, NULL, out,
                                              out_length, &made, NULL, &quality, &one_thread);

    // A resampler keeps a signal's amplitude, so a filter with more taps a second would be louder.
    const float gain = (float)((double)from->rate / to->rate);
    const int64_t shift = start * to->rate / from->rate - to->start;
    for (int64_t t = shift < 0 ? -shift : 0; t < (int64_t)made && t + shift < (int64_t)to->length;
         ++t) {
        to->taps[t + shift] += gain * out[t];
    }
    free(in);
    return failure ? BF_FAIL(error, BF_SYSTEM_FAILED, "resampling from %u to %u Hz failed: %s",
                             from->rate, to->rate, failure)
                   : BF_OK;
}

// --- Removes a resampler's ringing from before a filter's start, at the least cost in delay.
// Cutting the ringing off would change the response, and keeping it all would cost over 1 ms of
// delay. But the ringing lies mostly at the edge of the band, so the first taps that stay can stand
// in for those that go: they are patched, by least squares, to give the same response inside the
// band, and the difference goes above it.

// The error allowed at any frequency in the band, as a part of the filter's mean level there. A
// dip 40 dB below the peak then moves by 0.035 dB at most.
#define IN_BAND_ERROR 4e-5
// The energy that a patch may put above the band, as a part of the filter's.
#define OUT_OF_BAND_ENERGY 1e-2
// How much an error above the band counts beside one in it: the value that gives the least delay.
#define OUT_OF_BAND_WEIGHT 1e-9
// The summed size of the last taps that may go, as a part of the mean level.
#define TAIL_ERROR 2e-6

enum {
    MOST_PATCH = 256,  // taps
    FREQUENCIES = 256, // at which the error is measured; at least 4 on each of its ripples
};

typedef struct {
    uint32_t ring;
    uint32_t patch; // taps; no more than `ring`, which every filter has to spare
    double band;    // in cycles a frame
    double factor[MOST_PATCH][MOST_PATCH]; // Cholesky's, of the normal equations
    double* energies;                      // of each filter
    double* correlation; // of the error's weighting, at each lag below ring + patch
    double* change;      // to a filter's leading taps: those cut off, then the patch
} Patcher;

static void prepare(Patcher* patcher)
{
    patcher->correlation[0] = 2 * patcher->band + OUT_OF_BAND_WEIGHT;
    for (uint32_t lag = 1; lag < patcher->ring + patcher->patch; ++lag) {
        patcher->correlation[lag] = sin(2 * M_PI * patcher->band * lag) / (M_PI * lag);
    }
    for (uint32_t row = 0; row < patcher->patch; ++row) {
        for (uint32_t column = 0; column <= row; ++column) {
            double rest = patcher->correlation[row - column];
            for (uint32_t k = 0; k < column; ++k) {
                rest -= patcher->factor[row][k] * patcher->factor[column][k];
            }
            patcher->factor[row][column] =
                column < row ? rest / patcher->factor[column][column] : sqrt(rest);
        }
    }
}

// Fills `change` for a filter that loses its first `cut` taps.
static void find_change(const Patcher* patcher, const float* taps, uint32_t cut)
{
    for (uint32_t t = 0; t < cut; ++t) {
        patcher->change[t] = -taps[t];
    }
    double* patch = patcher->change + cut;
    for (uint32_t row = 0; row < patcher->patch; ++row) {
        double rest = 0;
        for (uint32_t t = 0; t < cut; ++t) {
            rest += patcher->correlation[cut + row - t] * taps[t];
        }
        for (uint32_t k = 0; k < row; ++k) {
            rest -= patcher->factor[row][k] * patch[k];
        }
        patch[row] = rest / patcher->factor[row][row];
    }
    for (uint32_t row = patcher->patch; row-- > 0;) {
        for (uint32_t k = row + 1; k < patcher->patch; ++k) {
            patch[row] -= patcher->factor[k][row] * patch[k];
        }
        patch[row] /= patcher->factor[row][row];
    }
}

// The largest squared magnitude of `change` in the band, by Goertzel's recurrence.
static double worst_in_band(const Patcher* patcher, uint32_t length)
{
    double twice_cosine[FREQUENCIES];
    double last[FREQUENCIES] = {0};
    double before[FREQUENCIES] = {0};
    for (uint32_t f = 0; f < FREQUENCIES; ++f) {
        twice_cosine[f] = 2 * cos(2 * M_PI * patcher->band * f / (FREQUENCIES - 1));
    }
    for (uint32_t t = 0; t < length; ++t) {
        for (uint32_t f = 0; f < FREQUENCIES; ++f) {
            const double next = patcher->change[t] + twice_cosine[f] * last[f] - before[f];
            before[f] = last[f];
            last[f] = next;
        }
    }
    double worst = 0;
    for (uint32_t f = 0; f < FREQUENCIES; ++f) {
        worst = fmax(worst, last[f] * last[f] + before[f] * before[f] -
                                twice_cosine[f] * last[f] * before[f]);
    }
    return worst;
}

// By Parseval's theorem. It cannot be above the response's peak.
static double mean_level(const Patcher* patcher, uint32_t filter)
{
    return sqrt(patcher->energies[filter] * BF_RESAMPLE_BAND / patcher->band);
}

static bool may_cut(const Patcher* patcher, const BfResponse* response, uint32_t filter,
                    uint32_t cut)
{
    find_change(patcher, response->firs[filter].taps, cut);
    double energy = 0;
    for (uint32_t t = 0; t < cut + patcher->patch; ++t) {
        energy += patcher->change[t] * patcher->change[t];
    }
    return energy <= OUT_OF_BAND_ENERGY * patcher->energies[filter] &&
           sqrt(worst_in_band(patcher, cut + patcher->patch)) <=
               IN_BAND_ERROR * mean_level(patcher, filter);
}

// Goes round the filters until all in a row have agreed to one cut.
static uint32_t longest_cut(const Patcher* patcher, const BfResponse* response)
{
    const uint32_t step = 1 + patcher->ring / 320; // under a frame of the lower rate
    uint32_t cut = patcher->ring;
    for (uint32_t f = 0, agreed = 0; agreed < response->fir_count && cut;) {
        if (may_cut(patcher, response, f, cut)) {
            ++agreed;
            f = (f + 1) % response->fir_count;
        } else {
            agreed = 0;
            cut -= step < cut ? step : cut;
        }
    }
    return cut;
}

static void trim(const Patcher* patcher, BfFir* fir, uint32_t cut, double level)
{
    find_change(patcher, fir->taps, cut);
    memmove(fir->taps, fir->taps + cut, (fir->length - cut) * sizeof *fir->taps);
    fir->length -= cut;
    for (uint32_t t = 0; t < patcher->patch; ++t) {
        fir->taps[t] = (float)(fir->taps[t] + patcher->change[cut + t]);
    }
    double dropped = 0;
    for (uint32_t t = 0; t < patcher->ring; ++t) {
        dropped += fabsf(fir->taps[fir->length - 1]);
        if (dropped > TAIL_ERROR * level) {
            break;
        }
        --fir->length;
    }
}

BfStatus bf_trim_ring(BfResponse* response, uint32_t ring, uint32_t lower_rate, BfError* error)
{
    const size_t span = (size_t)ring + MOST_PATCH;
    Patcher* patcher = malloc(sizeof *patcher);
    double* numbers = calloc(2 * span + response->fir_count, sizeof *numbers);
    if (!patcher || !numbers) {
        free(patcher);
        free(numbers);
        return BF_FAIL_MEMORY(error);
    }
    patcher->ring = ring;
    patcher->patch = ring < MOST_PATCH ? ring : MOST_PATCH;
    patcher->band = BF_RESAMPLE_BAND * lower_rate / response->rate;
    patcher->correlation = numbers;
    patcher->change = numbers + span;
    patcher->energies = numbers + 2 * span;
    prepare(patcher);
    for (uint32_t f = 0; f < response->fir_count; ++f) {
        patcher->energies[f] = bf_filter_energy(&response->firs[f]);
    }
    const uint32_t cut = longest_cut(patcher, response);
    for (uint32_t f = 0; f < response->fir_count; ++f) {
        trim(patcher, &response->firs[f], cut, mean_level(patcher, f));
    }
    response->latency += ring - cut;
    free(numbers);
    free(patcher);
    return BF_OK;
}
