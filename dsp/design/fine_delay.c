#include "dsp/design/fine_delay.h"

#include "dsp/design/edits.h"
#include "dsp/design/taps.h"
#include "dsp/filter/dft.h"

#include <math.h>
#include <string.h>

#define LEAST_FRACTION 1e-3 // of a frame
#define LEAST_TAP 1e-8

// The beginnings that are compared, about each response's onset.
#define ONSET_SHARE 0.1
#define BEFORE_ONSET_MS 5.0
#define COMPARED_MS 30.0

enum {
    MOST_ORDER = 32,
    OVERSAMPLING = 8, // of the correlation, so that a parabola fits its peak
};

// Thiran's all-pass, whose delay is flattest at 0 Hz. Returns how many taps matter.
static uint32_t design_all_pass(double delay, int order, float* taps)
{
    double poles[MOST_ORDER + 1] = {1};
    for (int k = 0; k < order; ++k) {
        poles[k + 1] = poles[k] * (order - k) * (order - k - delay) / ((k + 1) * (k + 1 + delay));
    }
    double exact[BF_FINE_DELAY_TAIL];
    uint32_t length = 1;
    for (int t = 0; t < (int)BF_FINE_DELAY_TAIL; ++t) {
        exact[t] = t <= order ? poles[order - t] : 0;
        for (int k = 1; k <= order && k <= t; ++k) {
            exact[t] -= poles[k] * exact[t - k];
        }
        taps[t] = (float)exact[t];
        length = fabs(exact[t]) > LEAST_TAP ? (uint32_t)t + 1 : length;
    }
    return length;
}

BfStatus bf_delay_finely(BfResponse* response, double frames, BfError* error)
{
    const double nearest = round(frames);
    if (fabs(frames - nearest) < LEAST_FRACTION) {
        return bf_delay_firs(response, nearest, error);
    }
    const double whole = fmax(0, nearest - MOST_ORDER);
    float taps[BF_FINE_DELAY_TAIL];
    const BfFir kernel = {taps,
                          design_all_pass(frames - whole, (int)fmax(1, nearest - whole), taps)};
    BF_TRY(bf_convolve_firs(response, &kernel, error));
    return bf_delay_firs(response, whole, error);
}

typedef struct {
    const BfResponse* response;
    int64_t first; // frame; may lie before the taps
} Beginning;

static Beginning beginning_of(const BfResponse* response)
{
    return (Beginning){response, (int64_t)bf_response_onset(response, ONSET_SHARE) -
                                     (int64_t)bf_ms_to_frames(BEFORE_ONSET_MS, response->rate)};
}

// Transforms the beginning of all that reaches `output`, which is what a sound in the middle meets.
static void transform(BfDft* dft, Beginning beginning, uint32_t output, int64_t count)
{
    const BfResponse* response = beginning.response;
    memset(dft->samples, 0, dft->size * sizeof *dft->samples);
    for (uint32_t p = 0; p < response->path_count; ++p) {
        if (response->outputs > 1 && response->paths[p].output != output) {
            continue;
        }
        const BfFir* fir = &response->firs[response->paths[p].fir];
        for (int64_t t = beginning.first < 0 ? -beginning.first : 0;
             t < count && beginning.first + t < fir->length; ++t) {
            dft->samples[t] +=
                fir->taps[beginning.first + t] * bf_fade_out(2 * (double)t / (double)count - 1);
        }
    }
    bf_dft_forward(dft);
}

// The lag of the greatest magnitude in a circular correlation.
static BfAlignment best_lag(const BfDft* fine)
{
    const double* samples = fine->samples;
    size_t best = 0;
    for (size_t t = 1; t < fine->size; ++t) {
        best = fabs(samples[t]) > fabs(samples[best]) ? t : best;
    }
    const double before = samples[(best ? best : fine->size) - 1];
    const double after = samples[best + 1 < fine->size ? best + 1 : 0];
    const double bend = before - 2 * samples[best] + after;
    const double lag = (double)best - (best > fine->size / 2 ? (double)fine->size : 0) +
                       (bend != 0 ? (before - after) / (2 * bend) : 0);
    return (BfAlignment){lag / OVERSAMPLING, samples[best] < 0};
}

BfStatus bf_find_alignment(const BfResponse* first, const BfResponse* second,
                           BfAlignment* alignment, BfError* error)
{
    const int64_t count = (int64_t)bf_ms_to_frames(COMPARED_MS, first->rate);
    BfDft* coarse = NULL;
    BfDft* fine = NULL;
    BfStatus status = bf_dft_new(2 * (size_t)count, &coarse, error);
    status = status != BF_OK ? status : bf_dft_new(coarse->size * OVERSAMPLING, &fine, error);
    if (status == BF_OK) {
        const Beginning beginnings[] = {beginning_of(first), beginning_of(second)};
        for (uint32_t o = 0; o < first->outputs || o < second->outputs; ++o) {
            transform(coarse, beginnings[0], o, count);
            bf_dft_keep(coarse);
            transform(coarse, beginnings[1], o, count);
            for (size_t k = 0; k + 1 < coarse->bin_count; ++k) {
                const BfComplex product = bf_complex_product(
                    coarse->kept[k], (BfComplex){coarse->bins[k].re, -coarse->bins[k].im});
                fine->bins[k].re += product.re;
                fine->bins[k].im += product.im;
            }
        }
        bf_dft_inverse(fine);
        *alignment = best_lag(fine);
        alignment->frames += (double)(beginnings[0].first - first->latency) -
                             (double)(beginnings[1].first - second->latency);
    }
    bf_dft_free(coarse);
    bf_dft_free(fine);
    return status;
}
