#include "dsp/filter/crossover.h"

#include "dsp/base/limits.h"
#include "dsp/filter/spectrum.h"

#include <math.h>
#include <stdlib.h>

#define THIRDS 31 // of an octave, from 20 Hz to 20 kHz
#define LOWEST_HZ 20.0

// Levels are against each output's loudest third. Two cabinets, rooms or ears differ by less than
// these, and a crossover of 6 dB an octave by more.
#define PRESENT_DB (-12.0F)
#define EDGE_DB (-7.0F)
#define LOWS_LACKING_DB 24.0F
// Many filters roll their highs off, so those count only where they are gone from 2 kHz up.
#define HIGHS_LACKING_DB 40.0F
#define HIGHEST_WOOFER_HZ 2100.0

typedef struct {
    double hz[THIRDS];
    size_t count;
    float db[BF_MAX_CHANNELS][THIRDS];
    float fullest[THIRDS]; // of any output
} Levels;

// Paths are added before they are measured, so that a large matrix costs little more than a small
// one. Odd and even inputs are kept apart, or the difference of a pair would read as silence.
static bool add_paths(const BfResponse* response, uint32_t output, uint32_t parity, BfFir* sum)
{
    sum->length = 0;
    for (uint32_t p = 0; p < response->path_count; ++p) {
        const BfPath path = response->paths[p];
        const BfFir* fir = &response->firs[path.fir];
        if (path.output != output || path.input % 2 != parity) {
            continue;
        }
        for (; sum->length < fir->length; ++sum->length) {
            sum->taps[sum->length] = 0;
        }
        for (uint32_t t = 0; t < fir->length; ++t) {
            sum->taps[t] += fir->taps[t];
        }
    }
    return sum->length;
}

// Adds to each point the highest gain at or below it, from bins of at most 2 Hz.
static BfStatus add_highest_gains(const BfFir* fir, uint32_t rate, double* gains, BfError* error)
{
    BfDft* dft = NULL;
    BF_TRY(bf_dft_new(fir->length > rate / 2 ? fir->length : rate / 2, &dft, error));
    bf_dft_forward_taps(dft, fir->taps, fir->length);
    double power = 0;
    for (size_t p = 0, k = 0; p < BINFOLD_BAND_POINTS; ++p) {
        for (; k < dft->bin_count && (double)k <= BINFOLD_BAND_HZ(p) * (double)dft->size / rate;
             ++k) {
            power = fmax(power, bf_complex_power(dft->bins[k]));
        }
        gains[p] += sqrt(power);
    }
    bf_dft_free(dft);
    return BF_OK;
}

static BfStatus measure_output(const BfResponse* response, uint32_t output, BfFir* sum,
                               Levels* levels, BinfoldBand* bands, BfError* error)
{
    double power[THIRDS] = {0};
    double top = 0;
    double gains[BINFOLD_BAND_POINTS] = {0};
    for (uint32_t parity = 0; parity < 2; ++parity) {
        if (!add_paths(response, output, parity, sum)) {
            continue;
        }
        float db[THIRDS];
        BF_TRY(bf_filter_spectrum_db(sum, response->rate, 1.0 / 3, levels->hz, levels->count, db,
                                     error));
        for (size_t b = 0; b < levels->count; ++b) {
            power[b] += db[b] > BF_SILENCE_DB ? pow(10, db[b] / 10) : 0;
            top = fmax(top, power[b]);
        }
        BF_TRY(add_highest_gains(sum, response->rate, gains, error));
    }
    bands[output] = (BinfoldBand){0};
    for (size_t p = 0; p < BINFOLD_BAND_POINTS; ++p) {
        bands[output].most_db[p] = (float)bf_power_db(gains[p] * gains[p]);
    }
    for (size_t b = 0; b < levels->count; ++b) {
        // An output that is given nothing neither has a band nor lacks one.
        levels->db[output][b] = top > 0 ? (float)bf_power_db(power[b] / top) : NAN;
        levels->fullest[b] = fmaxf(levels->fullest[b], levels->db[output][b]);
    }
    return BF_OK;
}

static bool lacks_lows(const Levels* levels, const float* db)
{
    for (size_t b = 0; b < levels->count && db[b] <= -LOWS_LACKING_DB; ++b) {
        if (levels->fullest[b] >= fmaxf(PRESENT_DB, db[b] + LOWS_LACKING_DB)) {
            return true;
        }
    }
    return false;
}

static bool lacks_highs(const Levels* levels, const float* db)
{
    for (size_t b = levels->count; b-- > 0 && db[b] <= -HIGHS_LACKING_DB;) {
        if (levels->hz[b] <= HIGHEST_WOOFER_HZ && levels->fullest[b] >= PRESENT_DB) {
            return true;
        }
    }
    return false;
}

static void judge(const Levels* levels, uint32_t outputs, BinfoldBand* bands)
{
    for (uint32_t o = 0; o < outputs; ++o) {
        const float* db = levels->db[o];
        if (lacks_lows(levels, db)) {
            size_t edge = 1;
            while (db[edge] < EDGE_DB) {
                ++edge;
            }
            const float past = (db[edge] - EDGE_DB) / (db[edge] - db[edge - 1]);
            bands[o].edge_hz = (float)levels->hz[edge] * exp2f(-past / 3);
        }
        bands[o].lacks_highs = lacks_highs(levels, db);
    }
}

BfStatus bf_response_bands(const BfResponse* response, BinfoldBand* bands, BfError* error)
{
    Levels* levels = calloc(1, sizeof *levels);
    BfFir sum = {malloc((bf_response_length(response) + (size_t)1) * sizeof(float)), 0};
    BfStatus status = levels && sum.taps ? BF_OK : BF_FAIL_MEMORY(error);
    for (size_t b = 0; status == BF_OK && b < THIRDS; ++b) {
        levels->hz[b] = LOWEST_HZ * exp2((double)b / 3);
        levels->fullest[b] = (float)BF_SILENCE_DB;
        levels->count += levels->hz[b] < 0.44 * response->rate;
    }
    for (uint32_t o = 0; status == BF_OK && o < response->outputs; ++o) {
        status = measure_output(response, o, &sum, levels, bands, error);
    }
    if (status == BF_OK) {
        judge(levels, response->outputs, bands);
    }
    free(sum.taps);
    free(levels);
    return status;
}
