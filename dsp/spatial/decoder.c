#include "dsp/spatial/decoder.h"

#include "dsp/filter/dft.h"
#include "dsp/spatial/harmonics.h"

#include <math.h>
#include <stdlib.h>

enum {
    RINGS = 24,
    POINTS = BF_SPHERE_POINTS(RINGS),
};

#define PHASE_HZ_AN_ORDER 500.0
#define LONGEST_HEAD_SECONDS 0.05
#define SHORTEST_FIT_SECONDS 0.01 // so that the bins are close enough for the phase to carry over

typedef struct {
    const BfResponse* measured;
    uint32_t harmonics;
    BfSpherePoint points[POINTS];
    uint32_t bearings[POINTS];
    double values[POINTS][BF_MAX_HARMONICS];
    double shares[POINTS][BF_MAX_HARMONICS]; // of a point in each harmonic's filter
} Fit;

static const BfFir* filter_at(const Fit* fit, uint32_t point, uint32_t ear)
{
    return &fit->measured->firs[2 * fit->bearings[point] + ear];
}

static void survey(Fit* fit, const BfScene* scene)
{
    const BfPose ahead = bf_pose_of((BfHead){0});
    bf_sphere_points(RINGS, fit->points);
    for (uint32_t p = 0; p < POINTS; ++p) {
        const BfVector direction = fit->points[p].direction;
        fit->bearings[p] =
            bf_scene_bearing(scene, bf_scene_emitter(scene, direction), direction, &ahead);
        bf_harmonics(direction, fit->harmonics, fit->values[p]);
        for (uint32_t h = 0; h < fit->harmonics; ++h) {
            fit->shares[p][h] =
                (2 * bf_order_of(h) + 1) * fit->points[p].weight * fit->values[p][h];
        }
    }
}

// Points with one bearing are taken together, since a room's filters are long and few.
static void fit_taps(const Fit* fit, uint32_t ear, BfResponse* decoder)
{
    bool is_done[POINTS] = {0};
    for (uint32_t p = 0; p < POINTS; ++p) {
        double shares[BF_MAX_HARMONICS] = {0};
        if (is_done[p]) {
            continue;
        }
        for (uint32_t q = p; q < POINTS; ++q) {
            for (uint32_t h = 0; fit->bearings[q] == fit->bearings[p] && h < fit->harmonics; ++h) {
                shares[h] += fit->shares[q][h];
                is_done[q] = true;
            }
        }
        const BfFir* fir = filter_at(fit, p, ear);
        for (uint32_t h = 0; h < fit->harmonics; ++h) {
            float* taps = decoder->firs[2 * h + ear].taps;
            for (uint32_t t = 0; t < fir->length; ++t) {
                taps[t] += (float)shares[h] * fir->taps[t];
            }
        }
    }
}

// In frames: the centre of all the ear's energy.
static double mean_delay(const Fit* fit, uint32_t ear)
{
    double energy = 0;
    double moment = 0;
    for (uint32_t p = 0; p < POINTS; ++p) {
        const BfFir* fir = filter_at(fit, p, ear);
        for (uint32_t t = 0; t < fir->length; ++t) {
            const double power = fit->points[p].weight * fir->taps[t] * fir->taps[t];
            energy += power;
            moment += power * t;
        }
    }
    return energy > 0 ? moment / energy : 0;
}

// The measured magnitude, with the phase that the fit gave this point a bin lower, moved on by
// `step`.
static BfComplex free_phase(const Fit* fit, uint32_t point, BfComplex measured,
                            const BfComplex* lower, BfComplex step)
{
    BfComplex given = {0};
    for (uint32_t h = 0; h < fit->harmonics; ++h) {
        given.re += fit->values[point][h] * lower[h].re;
        given.im += fit->values[point][h] * lower[h].im;
    }
    const double power = bf_complex_power(given);
    if (power <= 0) {
        return measured;
    }
    const double gain = sqrt(bf_complex_power(measured) / power);
    return bf_complex_product((BfComplex){gain * given.re, gain * given.im}, step);
}

// `spectra` is [bin][point], and `fitted` is [bin][harmonic] and starts as zeros.
static void fit_bins(const Fit* fit, const BfDft* dft, double delay, const BfComplex* spectra,
                     BfComplex* fitted)
{
    const double order = fmax(1, bf_order_of(fit->harmonics - 1));
    const double last_exact = order * PHASE_HZ_AN_ORDER * (double)dft->size / fit->measured->rate;
    const double angle = -2 * M_PI * delay / (double)dft->size;
    const BfComplex step = {cos(angle), sin(angle)};
    for (size_t k = 0; k < dft->bin_count; ++k, spectra += POINTS, fitted += fit->harmonics) {
        for (uint32_t p = 0; p < POINTS; ++p) {
            const BfComplex wanted =
                (double)k > last_exact
                    ? free_phase(fit, p, spectra[p], fitted - fit->harmonics, step)
                    : spectra[p];
            for (uint32_t h = 0; h < fit->harmonics; ++h) {
                fitted[h].re += fit->shares[p][h] * wanted.re;
                fitted[h].im += fit->shares[p][h] * wanted.im;
            }
        }
    }
}

// The transform is as long as the decoder's filters.
static BfStatus fit_magnitudes(const Fit* fit, uint32_t ear, BfDft* dft, BfResponse* decoder,
                               BfError* error)
{
    BfComplex* spectra = calloc(dft->bin_count, (POINTS + fit->harmonics) * sizeof *spectra);
    if (!spectra) {
        return BF_FAIL_MEMORY(error);
    }
    BfComplex* fitted = spectra + dft->bin_count * POINTS;
    for (uint32_t p = 0; p < POINTS; ++p) {
        const BfFir* fir = filter_at(fit, p, ear);
        bf_dft_forward_taps(dft, fir->taps, fir->length);
        for (size_t k = 0; k < dft->bin_count; ++k) {
            spectra[k * POINTS + p] = dft->bins[k];
        }
    }
    fit_bins(fit, dft, mean_delay(fit, ear), spectra, fitted);
    for (uint32_t h = 0; h < fit->harmonics; ++h) {
        for (size_t k = 0; k < dft->bin_count; ++k) {
            dft->bins[k] = fitted[k * fit->harmonics + h];
        }
        dft->bins[dft->bin_count - 1].im = 0;
        bf_dft_inverse(dft);
        for (size_t t = 0; t < dft->size; ++t) {
            decoder->firs[2 * h + ear].taps[t] = (float)dft->samples[t];
        }
    }
    free(spectra);
    return BF_OK;
}

BfStatus bf_design_decoder(const BfScene* scene, const BfResponse* measured, BfResponse* decoder,
                           BfError* error)
{
    Fit* fit = malloc(sizeof *fit);
    if (!fit) {
        return BF_FAIL_MEMORY(error);
    }
    fit->measured = measured;
    fit->harmonics = scene->rig.count;
    survey(fit, scene);
    const uint32_t length = measured->firs->length;
    const size_t least = (size_t)fmax(length, SHORTEST_FIT_SECONDS * measured->rate);
    BfDft* dft = NULL;
    BfStatus status =
        length <= LONGEST_HEAD_SECONDS * measured->rate ? bf_dft_new(least, &dft, error) : BF_OK;
    for (uint32_t f = 0; f < 2 * fit->harmonics && status == BF_OK; ++f) {
        status = bf_response_add_fir(decoder, dft ? dft->size : length, error);
    }
    for (uint32_t ear = 0; ear < 2 && status == BF_OK; ++ear) {
        if (dft) {
            status = fit_magnitudes(fit, ear, dft, decoder, error);
        } else {
            fit_taps(fit, ear, decoder);
        }
    }
    bf_dft_free(dft);
    free(fit);
    return status;
}
