#include "dsp/design/equalizer.h"

#include "dsp/design/minimum_phase.h"
#include "dsp/filter/dft.h"

#include <math.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#define TOLERANCE_DB 0.1
#define MATCHED_RANGE_DB 60.0
#define NEPERS_PER_DB (M_LN10 / 20)

enum {
    LEAST_REACH = 32,
    GRID_SECONDS = 2, // the curve is sampled at least every half hertz
};

typedef struct {
    BfDft* dft; // keeps the wanted gains, with no phase
    bool is_two_sided;
    double* ideal; // the taps that give just that, around a circle from time 0
} Design;

typedef struct {
    double db; // above or below the curve
    size_t bin;
} Miss;

static void find_ideal(Design* design, const BfCurve* gain_db, uint32_t rate)
{
    BfDft* dft = design->dft;
    for (size_t k = 0; k < dft->bin_count; ++k) {
        const double db = bf_curve_at(gain_db, (double)k * rate / (double)dft->size);
        dft->bins[k] = (BfComplex){db * NEPERS_PER_DB, 0};
    }
    if (!design->is_two_sided) {
        bf_add_minimum_phase(dft);
    }
    for (size_t k = 0; k < dft->bin_count; ++k) {
        const double gain = exp(dft->bins[k].re);
        dft->kept[k].re = gain;
        dft->bins[k] = (BfComplex){gain * cos(dft->bins[k].im), gain * sin(dft->bins[k].im)};
    }
    bf_dft_inverse(dft);
    memcpy(design->ideal, dft->samples, dft->size * sizeof *design->ideal);
}

// Puts the ideal taps within `reach` of time 0 into the transform's samples, the outer half faded.
// Returns how many there are.
static size_t cut_ideal(const Design* design, size_t reach)
{
    double* taps = design->dft->samples;
    const size_t centre = design->is_two_sided ? reach - 1 : 0;
    memset(taps, 0, design->dft->size * sizeof *taps);
    for (size_t t = 0; t < reach; ++t) {
        taps[centre + t] = design->ideal[t] * bf_fade_out(2 * (double)t / (double)reach - 1);
        if (design->is_two_sided) {
            taps[centre - t] = taps[centre + t];
        }
    }
    return centre + reach;
}

static Miss worst_miss(const Design* design, size_t reach, double top_db)
{
    const double floor = pow(10, (top_db - MATCHED_RANGE_DB) / 10);
    cut_ideal(design, reach);
    bf_dft_forward(design->dft);
    double worst = 1;
    size_t bin = 0;
    for (size_t k = 0; k < design->dft->bin_count; ++k) {
        const double ratio = fmax(bf_complex_power(design->dft->bins[k]), floor) /
                             fmax(bf_complex_power(design->dft->kept[k]), floor);
        if (ratio > worst || ratio * worst < 1) {
            worst = fmax(ratio, 1 / ratio);
            bin = k;
        }
    }
    return (Miss){10 * log10(worst), bin};
}

// Doubles `*reach` until the filter is close enough or can grow no more.
static Miss lengthen(const Design* design, size_t* reach, double top_db)
{
    const size_t most = design->dft->size / (design->is_two_sided ? 4 : 2);
    Miss miss = worst_miss(design, *reach, top_db);
    while (*reach < most && miss.db > TOLERANCE_DB) {
        *reach *= 2;
        miss = worst_miss(design, *reach, top_db);
    }
    return miss;
}

BfStatus bf_design_equalizer(const BfEqualizer* equalizer, BfResponse* response, BfError* warning,
                             BfError* error)
{
    const double length = fmax(1, bf_ms_to_frames(equalizer->length_ms, response->rate));
    Design design = {.is_two_sided = equalizer->phase == BF_PHASE_LINEAR};
    BfStatus status = bf_check_length(length, error);
    if (status == BF_OK) {
        const double grid = fmax(2 * length, GRID_SECONDS * response->rate);
        status = bf_dft_new((size_t)grid, &design.dft, error);
    }
    if (status != BF_OK) {
        return status;
    }
    design.ideal = calloc(design.dft->size, sizeof *design.ideal);
    if (design.ideal) {
        find_ideal(&design, &equalizer->gain_db, response->rate);
        const size_t given = (size_t)(design.is_two_sided ? (length + 1) / 2 : length);
        const double top_db = bf_curve_highest(&equalizer->gain_db);
        const bool is_given = equalizer->length_ms > 0;
        size_t reach = is_given ? given : LEAST_REACH;
        const Miss miss =
            is_given ? worst_miss(&design, reach, top_db) : lengthen(&design, &reach, top_db);
        const size_t count = cut_ideal(&design, reach);
        if (miss.db > TOLERANCE_DB) {
            bf_error_set(warning,
                         "a filter of %.0f ms misses the curve by %.2f dB at %.1f Hz; make the "
                         "curve gentler there, or give a greater length=MS",
                         1000.0 * (double)count / response->rate, miss.db,
                         (double)miss.bin * response->rate / (double)design.dft->size);
        }
        response->latency += (uint32_t)(count - reach);
        float* taps = NULL;
        status = bf_append_fir(response, (double)count, &taps, error);
        for (size_t t = 0; status == BF_OK && t < count; ++t) {
            taps[t] = (float)design.dft->samples[t];
        }
    } else {
        status = BF_FAIL_MEMORY(error);
    }
    free(design.ideal);
    bf_dft_free(design.dft);
    return status;
}
