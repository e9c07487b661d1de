#include "dsp/filter/headroom.h"

#include "dsp/base/limits.h"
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
    LANES = 8,
};

typedef struct {
    double magnitudes;
    double squares;
} Sums;

// In several lanes, so that no addition waits for the one before it.
static Sums sums_of(const BfFir* fir)
{
    double magnitudes[LANES] = {0};
    double squares[LANES] = {0};
    const size_t whole = fir->length - fir->length % LANES;
    for (const float* taps = fir->taps; taps < fir->taps + whole; taps += LANES) {
        for (size_t lane = 0; lane < LANES; ++lane) {
            magnitudes[lane] += fabs((double)taps[lane]);
            squares[lane] += (double)taps[lane] * taps[lane];
        }
    }
    Sums sums = {0};
    for (size_t lane = 0; lane < LANES; ++lane) {
        const double last = whole + lane < fir->length ? fir->taps[whole + lane] : 0;
        sums.magnitudes += magnitudes[lane] + fabs(last);
        sums.squares += squares[lane] + last * last;
    }
    return sums;
}

// The paths' gains in each bin are summed in the real parts of the kept spectrum.
static BfHeadroom measure_output(const BfResponse* response, uint32_t output, BfDft* dft)
{
    memset(dft->kept, 0, dft->bin_count * sizeof *dft->kept);
    double tone = 0;
    double worst = 0;
    for (uint32_t p = 0; p < response->path_count; ++p) {
        if (response->paths[p].output != output) {
            continue;
        }
        const BfFir* fir = &response->firs[response->paths[p].fir];
        worst += sums_of(fir).magnitudes;
        bf_dft_forward_taps(dft, fir->taps, fir->length);
        for (size_t k = 0; k < dft->bin_count; ++k) {
            dft->kept[k].re += sqrt(bf_complex_power(dft->bins[k]));
            tone = dft->kept[k].re > tone ? dft->kept[k].re : tone;
        }
    }
    return (BfHeadroom){bf_power_db(tone * tone), bf_power_db(worst * worst)};
}

BfStatus bf_response_headroom(const BfResponse* response, BfHeadroom* outputs, BfError* error)
{
    const size_t length = bf_response_length(response);
    const size_t padded = PADDING * length < MOST_PADDED ? PADDING * length : MOST_PADDED;
    BfDft* dft = NULL;
    const BfStatus status = bf_dft_new(padded > length ? padded : length, &dft, error);
    for (uint32_t o = 0; status == BF_OK && o < response->outputs; ++o) {
        outputs[o] = measure_output(response, o, dft);
    }
    bf_dft_free(dft);
    return status;
}

// Fills in the sums of each filter, and returns the energy of the loudest output.
static double survey(const BfResponse* response, Sums* sums)
{
    for (uint32_t f = 0; f < response->fir_count; ++f) {
        sums[f] = sums_of(&response->firs[f]);
    }
    double outputs[BF_MAX_CHANNELS] = {0};
    double loudest = 0;
    for (uint32_t p = 0; p < response->path_count; ++p) {
        const BfPath path = response->paths[p];
        outputs[path.output] += sums[path.fir].squares;
        loudest = fmax(loudest, outputs[path.output]);
    }
    return loudest;
}

BfStatus bf_response_loud_gain(const BfResponse* response, double least_db, double* db,
                               BfError* error)
{
    const size_t padded = 2 * (size_t)bf_response_length(response);
    const size_t most = response->rate / QUICK_SPACING_HZ;
    Sums* sums = calloc(response->fir_count + (size_t)1, sizeof *sums);
    if (!sums) {
        return BF_FAIL_MEMORY(error);
    }
    double power = survey(response, sums);
    BfDft* dft = NULL;
    BfStatus status = BF_OK;
    for (uint32_t f = 0; f < response->fir_count; ++f) {
        const double bound = sums[f].magnitudes;
        if (bound * bound <= power || bf_power_db(bound * bound) < least_db) {
            continue;
        }
        status = dft ? BF_OK : bf_dft_new(padded < most ? padded : most, &dft, error);
        if (status != BF_OK) {
            break;
        }
        bf_dft_forward_taps(dft, response->firs[f].taps, response->firs[f].length);
        for (size_t k = 0; k < dft->bin_count; ++k) {
            const double bin = bf_complex_power(dft->bins[k]);
            power = bin > power ? bin : power;
        }
    }
    bf_dft_free(dft);
    free(sums);
    *db = bf_power_db(power);
    return status;
}
