#include "dsp/measure/path.h"

#include "dsp/design/minimum_phase.h"
#include "dsp/design/taps.h"
#include "dsp/filter/levels.h"

#include <math.h>
#include <stdlib.h>

#define LEAST_TAIL_SECONDS 0.02
#define ROUNDS 24
#define LAST_HARMONIC 5
#define RUMBLE_HZ 100.0
#define RUMBLE_POLES 4
#define SMOOTHING (1 / 6.0) // octaves

static void take_out(BfDft* dft, const BfCurve* gain_db, uint32_t rate)
{
    for (size_t k = 0; k < dft->bin_count; ++k) {
        const double db = bf_curve_at(gain_db, (double)k * rate / (double)dft->size);
        dft->bins[k] = (BfComplex){-db * M_LN10 / 20, 0};
    }
    bf_add_minimum_phase(dft);
    for (size_t k = 0; k < dft->bin_count; ++k) {
        const double gain = exp(dft->bins[k].re);
        dft->kept[k] = bf_complex_product(
            dft->kept[k], (BfComplex){gain * cos(dft->bins[k].im), gain * sin(dft->bins[k].im)});
    }
}

// The ends of the sweep's band ring before and after the response, and to cut that off would change
// the response inside the band. So each round keeps what was measured there, and fills the rest
// with whatever makes the taps fit their length (Papoulis 1975). `dft` keeps the measured spectrum.
static BfStatus confine(BfDft* dft, const BfDeconvolver* sweep, size_t tail, size_t length,
                        BfError* error)
{
    double* unknown = calloc(dft->bin_count, sizeof *unknown);
    if (!unknown) {
        return BF_FAIL_MEMORY(error);
    }
    for (size_t k = 0; k < dft->bin_count; ++k) {
        unknown[k] = 1 - bf_swept_share(sweep, (double)k * sweep->rate / (double)dft->size);
        dft->bins[k] = dft->kept[k];
    }
    for (int round = 0;; ++round) {
        bf_dft_inverse(dft);
        for (size_t t = tail; t < dft->size; ++t) {
            dft->samples[t] *=
                t < length ? bf_fade_out((double)(t - tail) / (double)(length - tail)) : 0;
        }
        if (round == ROUNDS) {
            break;
        }
        bf_dft_forward(dft);
        for (size_t k = 0; k < dft->bin_count; ++k) {
            dft->bins[k] = (BfComplex){dft->kept[k].re + unknown[k] * dft->bins[k].re,
                                       dft->kept[k].im + unknown[k] * dft->bins[k].im};
        }
    }
    free(unknown);
    return BF_OK;
}

BfStatus bf_cut_path(const BfRawPath* raw, size_t zero, const BfCurve* microphone,
                     BfResponse* response, BfError* error)
{
    const BfSounding* extent = &raw->extent;
    float* taps = NULL;
    if (!extent->is_heard) {
        return bf_append_fir(response, 1, &taps, error);
    }
    const size_t start = extent->start > zero ? extent->start : zero;
    const double sounding =
        fmax((double)(extent->end - start), LEAST_TAIL_SECONDS * response->rate);
    const size_t length = (size_t)fmin((1 + BF_TAIL_FADE) * sounding, (double)(raw->count - start));
    BF_TRY(bf_append_fir(response, (double)(start - zero + length), &taps, error));
    // What rings before the start must not wrap round into the taps.
    BfDft* dft = NULL;
    const size_t reach = response->rate;
    const size_t from = start > reach ? start - reach : 0;
    const size_t to = (size_t)fmin((double)(start + length + reach), (double)raw->count);
    BF_TRY(bf_dft_new(to - from, &dft, error));
    for (size_t t = from; t < to; ++t) {
        dft->samples[(t - start) & (dft->size - 1)] = raw->samples[t];
    }
    bf_dft_forward(dft);
    bf_dft_keep(dft);
    BfStatus status = extent->is_cut_off
                          ? BF_OK
                          : bf_fade_bands(dft, extent, extent->peak - start, response->rate, error);
    if (microphone->count) {
        take_out(dft, microphone, response->rate);
    }
    if (status == BF_OK) {
        status =
            confine(dft, raw->sweep, (size_t)((double)length / (1 + BF_TAIL_FADE)), length, error);
    }
    for (size_t t = 0; t < length; ++t) {
        taps[start - zero + t] = (float)dft->samples[t];
    }
    bf_dft_free(dft);
    return status;
}

static BfStatus levels_of(const BfRawPath* raw, double first, double count, BfLevelCurve* levels,
                          BfError* error)
{
    const size_t from = (size_t)fmax(first, 0);
    const BfFir part = {(float*)raw->samples + from,
                        (uint32_t)fmin(count, (double)(raw->count - from))};
    return bf_levels_of(&part, raw->sweep->rate, SMOOTHING, levels, error);
}

// All are measured over as long a time as the last harmonic has to itself, and so is the noise.
static BfStatus find_distortion(const BfRawPath* raw, BfPathFacts* facts, BfError* error)
{
    const double count = raw->pace * log(LAST_HARMONIC / (LAST_HARMONIC - 1.0)) * 0.8;
    const double start = (double)raw->extent.peak - count / 8;
    BfLevelCurve linear;
    BfLevelCurve noise;
    BF_TRY(levels_of(raw, start, count, &linear, error));
    BF_TRY(levels_of(raw, (double)raw->count - count, count, &noise, error));
    double powers[BF_LEVEL_POINTS] = {0};
    double harmonics = 0;
    double fundamentals = 0;
    for (int n = 2; n <= LAST_HARMONIC; ++n) {
        BfLevelCurve own;
        BF_TRY(levels_of(raw, start - raw->pace * log(n), count, &own, error));
        const size_t shift = (size_t)lround(log2(n) * BF_LEVELS_AN_OCTAVE);
        for (size_t p = 0; p + shift < BF_LEVEL_POINTS; ++p) {
            const double hz = bf_level_hz(p);
            if (hz >= 20 && n * hz <= 20000 && bf_swept_share(raw->sweep, hz) > 0.999 &&
                bf_swept_share(raw->sweep, n * hz) > 0.999) {
                powers[p] += pow(10, own.db[p + shift] / 10);
                harmonics += pow(10, own.db[p + shift] / 10) -
                             (raw->extent.is_cut_off ? 0 : pow(10, noise.db[p + shift] / 10));
                fundamentals += n == 2 ? pow(10, linear.db[p] / 10) : 0;
            }
        }
    }
    for (size_t p = 0; p < BF_LEVEL_POINTS; ++p) {
        facts->harmonics.db[p] = powers[p] > 0 ? (float)bf_power_db(powers[p]) : NAN;
        facts->noise.db[p] = bf_swept_share(raw->sweep, bf_level_hz(p)) > 0.999 ? noise.db[p] : NAN;
    }
    facts->distortion = sqrt(fmax(harmonics, 0) / fundamentals);
    return BF_OK;
}

// Above the rumble that every room has, which would outlast the response.
static BfStatus find_decay(BfFir taps, uint32_t rate, double* seconds, BfError* error)
{
    BfFir upper = {calloc(taps.length, sizeof(float)), taps.length};
    if (!upper.taps) {
        return BF_FAIL_MEMORY(error);
    }
    double lows[RUMBLE_POLES] = {0};
    for (uint32_t t = 0; t < taps.length; ++t) {
        double sample = taps.taps[t];
        for (int pole = 0; pole < RUMBLE_POLES; ++pole) {
            sample -= lows[pole];
            lows[pole] += sample * 2 * M_PI * RUMBLE_HZ / rate;
        }
        upper.taps[t] = (float)sample;
    }
    const double decay = bf_response_decay_seconds(BF_BORROW(rate, &upper, 1));
    *seconds = decay > 0 ? decay : NAN;
    free(upper.taps);
    return BF_OK;
}

BfStatus bf_describe_path(const BfRawPath* raw, size_t zero, BfFir taps, BfPathFacts* facts,
                          BfError* error)
{
    const BfSounding* extent = &raw->extent;
    *facts = (BfPathFacts){extent->is_heard, .peak_over_noise_db = NAN, NAN, NAN};
    for (size_t p = 0; p < BF_LEVEL_POINTS; ++p) {
        facts->response.db[p] = facts->harmonics.db[p] = facts->noise.db[p] = NAN;
    }
    if (!extent->is_heard) {
        return BF_OK;
    }
    const uint32_t rate = raw->sweep->rate;
    const double top = raw->samples[extent->peak];
    facts->is_cut_off = extent->is_cut_off;
    facts->delay = (int64_t)(extent->peak - zero);
    facts->peak_over_noise_db = bf_power_db(top * top) - bf_power_db(extent->noise);
    BF_TRY(find_decay(taps, rate, &facts->decay_seconds, error));
    BF_TRY(bf_levels_of(&taps, rate, SMOOTHING, &facts->response, error));
    return raw->pace > 0 ? find_distortion(raw, facts, error) : BF_OK;
}
