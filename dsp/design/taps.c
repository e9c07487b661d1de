#include "dsp/design/taps.h"

#include "dsp/base/limits.h"
#include "dsp/base/memory.h"
#include "dsp/filter/dft.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    LEAST_TRANSFORM = 2048,
};

double bf_ms_to_frames(double ms, uint32_t rate)
{
    return round(ms * rate / 1000);
}

BfStatus bf_check_length(double length, BfError* error)
{
    if (!(length <= BF_MAX_TAPS)) {
        return BF_FAIL(error, BF_OVER_LIMIT,
                       "the filter would have %.10g taps, which is over the limit of %u", length,
                       BF_MAX_TAPS);
    }
    return BF_OK;
}

BfStatus bf_append_fir(BfResponse* response, double length, float** taps, BfError* error)
{
    double all_taps = length;
    for (uint32_t f = 0; f < response->fir_count; ++f) {
        all_taps += response->firs[f].length;
    }
    BF_TRY(bf_check_length(length, error));
    BF_TRY(bf_memory_check((uint64_t)all_taps * sizeof(float), "the filter", error));
    BF_TRY(bf_response_add_fir(response, (uint64_t)length, error));
    *taps = response->firs[response->fir_count - 1].taps;
    return BF_OK;
}

double bf_fade_out(double position)
{
    if (position <= 0) {
        return 1;
    }
    return position < 1 ? 0.5 + 0.5 * cos(M_PI * position) : 0;
}

double bf_bessel_i0(double x)
{
    double sum = 1;
    double term = 1;
    for (int k = 1; term > 1e-12 * sum; ++k) {
        term *= x * x / (4.0 * k * k);
        sum += term;
    }
    return sum;
}

void bf_scale_firs(BfResponse* response, double gain)
{
    for (uint32_t f = 0; f < response->fir_count; ++f) {
        const BfFir fir = response->firs[f];
        for (uint32_t t = 0; t < fir.length; ++t) {
            fir.taps[t] = (float)(gain * fir.taps[t]);
        }
    }
}

// Whether every filter may grow by `added` taps.
static BfStatus check_growth(const BfResponse* response, double added, BfError* error)
{
    uint64_t taps = 0;
    for (uint32_t f = 0; f < response->fir_count; ++f) {
        BF_TRY(bf_check_length(response->firs[f].length + added, error));
        taps += response->firs[f].length + (uint64_t)added;
    }
    return bf_memory_check(taps * sizeof(float), "the filter", error);
}

BfStatus bf_delay_firs(BfResponse* response, double frames, BfError* error)
{
    BF_TRY(check_growth(response, frames, error));
    for (uint32_t f = 0; frames > 0 && f < response->fir_count; ++f) {
        BfFir* fir = &response->firs[f];
        const uint32_t length = fir->length + (uint32_t)frames;
        float* taps = calloc(length, sizeof *taps);
        if (!taps) {
            return BF_FAIL_MEMORY(error);
        }
        memcpy(taps + (uint32_t)frames, fir->taps, fir->length * sizeof *taps);
        bf_response_replace(response, fir, (BfFir){taps, length});
    }
    return BF_OK;
}

// Overlap-add, with the kernel's spectrum kept in `dft`. Each block starts and ends on a tap that
// is not zero.
static void convolve_into(BfDft* dft, uint32_t overlap, const BfFir* fir, float* result)
{
    const size_t block = dft->size - overlap;
    for (size_t first = 0; first < fir->length;) {
        if (fir->taps[first] == 0) {
            ++first;
            continue;
        }
        size_t count = fir->length - first < block ? fir->length - first : block;
        while (fir->taps[first + count - 1] == 0) {
            --count;
        }
        bf_dft_forward_taps(dft, fir->taps + first, count);
        for (size_t k = 0; k < dft->bin_count; ++k) {
            dft->bins[k] = bf_complex_product(dft->bins[k], dft->kept[k]);
        }
        bf_dft_inverse(dft);
        for (size_t t = 0; t < count + overlap; ++t) {
            result[first + t] = (float)(result[first + t] + dft->samples[t]);
        }
        first += count;
    }
}

BfStatus bf_convolve_firs(BfResponse* response, const BfFir* kernel, BfError* error)
{
    const uint32_t overlap = kernel->length - 1;
    // Blocks of at least twice the kernel spend most of each transform on new taps.
    const size_t efficient = 3 * (size_t)kernel->length + LEAST_TRANSFORM;
    const size_t whole = (size_t)kernel->length + bf_response_length(response);
    BfDft* dft = NULL;
    BfStatus status = check_growth(response, overlap, error);
    if (status == BF_OK) {
        status = bf_dft_new(whole < efficient ? whole : efficient, &dft, error);
    }
    if (status != BF_OK) {
        return status;
    }
    bf_dft_forward_taps(dft, kernel->taps, kernel->length);
    bf_dft_keep(dft);
    for (uint32_t f = 0; f < response->fir_count; ++f) {
        BfFir* fir = &response->firs[f];
        if (fir->length == 0) {
            continue;
        }
        float* taps = calloc(fir->length + overlap, sizeof *taps);
        if (!taps) {
            status = BF_FAIL_MEMORY(error);
            break;
        }
        convolve_into(dft, overlap, fir, taps);
        bf_response_replace(response, fir, (BfFir){taps, fir->length + overlap});
    }
    bf_dft_free(dft);
    return status;
}

#define KAISER_BETA 13.8
// A part of a frame that moves no frequency by -130 dB.
#define NEGLIGIBLE 1e-7

enum {
    LEAD = 47,
    TAPS = 2 * (LEAD + 1),
};

BfStatus bf_delay_exactly(BfResponse* response, double frames, BfError* error)
{
    if (fabs(frames - round(frames)) < NEGLIGIBLE) {
        return bf_delay_firs(response, round(frames), error);
    }
    const double whole = floor(frames);
    float sinc[TAPS];
    for (int t = 0; t < TAPS; ++t) {
        const double x = t - LEAD - (frames - whole);
        const double place = x / (LEAD + 1);
        sinc[t] = (float)(sin(M_PI * x) / (M_PI * x) *
                          bf_bessel_i0(KAISER_BETA * sqrt(1 - place * place)) /
                          bf_bessel_i0(KAISER_BETA));
    }
    response->latency += (uint32_t)fmax(0, LEAD - whole);
    BF_TRY(bf_convolve_firs(response, &(BfFir){sinc, TAPS}, error));
    return bf_delay_firs(response, fmax(0, whole - LEAD), error);
}
