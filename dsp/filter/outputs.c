#include "dsp/filter/outputs.h"

#include "dsp/filter/spectrum.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define LOWEST_HZ 10.0
#define HIGHEST_HZ 20000.0
#define OCTAVES (1.0 / 24) // between points, and that each averages over
#define POINTS 264U
#define EDGE_DB 6.0206
#define BAND_DB 20.0F // under the top, for a point to count towards the gain
#define FLAT_DB 1.5F  // between levels that count as one
#define CUT_DB 18.0   // under the gain at the far end, for an edge to be a cut's and not a shelf's
#define HEARD_POINT 24U // 20 Hz
#define BASS_POINTS 81U // up to 100 Hz

static void add_taps(BfFir* sum, const BfFir* fir)
{
    for (uint32_t t = 0; t < fir->length; ++t) {
        sum->taps[t] += fir->taps[t];
    }
    sum->length = fir->length > sum->length ? fir->length : sum->length;
}

// `sum` has zeros for the longest path.
static BfFir heard_at(const BfResponse* response, uint32_t output, BfFir sum)
{
    BfFir loudest = {0};
    double most = 0;
    for (const BfPath* path = response->paths; path < response->paths + response->path_count;
         ++path) {
        const BfFir* fir = &response->firs[path->fir];
        if (path->output == output) {
            const double energy = bf_filter_energy(fir);
            loudest = energy > most ? *fir : loudest;
            most = fmax(most, energy);
            add_taps(&sum, fir);
        }
    }
    return most > 0 && bf_filter_energy(&sum) > most / 4 ? sum : loudest;
}

static int compare_levels(const void* first, const void* second)
{
    return (*(const float*)first < *(const float*)second) -
           (*(const float*)first > *(const float*)second);
}

// The level that is most common near the top, which neither a slope nor an EQ's peak is.
static double level_of_band(const float* db, size_t count)
{
    float falling[POINTS];
    count -= HEARD_POINT;
    qsort(memcpy(falling, db + HEARD_POINT, count * sizeof *db), count, sizeof *db, compare_levels);
    size_t most = 0;
    double level = falling[0];
    for (size_t first = 0, end = 0; first < count && falling[first] > falling[0] - BAND_DB;
         ++first) {
        while (end < count && falling[end] >= falling[first] - FLAT_DB) {
            ++end;
        }
        level = end - first > most ? falling[first + (end - first) / 4] : level;
        most = end - first > most ? end - first : most;
    }
    return level;
}

// Going from `point` by `step`, where the level first comes near `gain`; 0 if there is no cut.
static double find_edge(const float* db, const double* hz, size_t point, int step, double gain)
{
    const double edge = gain - EDGE_DB;
    if (db[point] > gain - CUT_DB) {
        return 0;
    }
    while (db[point] < edge) {
        point += (size_t)step;
    }
    const double past = (db[point] - edge) / (db[point] - db[point - (size_t)step]);
    return hz[point] * exp2(-step * past * OCTAVES);
}

static BfStatus describe(BfFir fir, uint32_t rate, BfOutputFacts* facts, BfError* error)
{
    *facts = (BfOutputFacts){.is_silent = !fir.length};
    if (facts->is_silent) {
        return BF_OK;
    }
    double hz[POINTS];
    float db[POINTS];
    size_t count = 0;
    for (size_t p = 0; p < POINTS; ++p) {
        hz[p] = LOWEST_HZ * exp2((double)p * OCTAVES);
        count += hz[p] <= fmin(HIGHEST_HZ, 0.45 * rate);
    }
    BF_TRY(bf_filter_spectrum_db(&fir, rate, OCTAVES, hz, count, db, error));
    facts->gain_db = level_of_band(db, count);
    facts->low_hz = find_edge(db, hz, 0, 1, facts->gain_db);
    facts->high_hz = find_edge(db, hz, count - 1, -1, facts->gain_db);
    facts->bass_db = db[0];
    for (size_t p = 0; p < BASS_POINTS; ++p) {
        facts->bass_db = fmax(facts->bass_db, db[p]);
    }
    facts->delay = bf_response_peak(BF_BORROW(rate, &fir, 1)).frame;
    return BF_OK;
}

BfStatus bf_describe_outputs(const BfResponse* response, BfOutputFacts* outputs, BfError* error)
{
    const size_t bytes = (bf_response_length(response) + (size_t)1) * sizeof(float);
    float* taps = malloc(bytes);
    BfStatus status = taps ? BF_OK : BF_FAIL_MEMORY(error);
    for (uint32_t o = 0; taps && status == BF_OK && o < response->outputs; ++o) {
        const BfFir heard = heard_at(response, o, (BfFir){memset(taps, 0, bytes), 0});
        status = describe(heard, response->rate, &outputs[o], error);
    }
    free(taps);
    return status;
}

BfStatus bf_sum_outputs(const BfResponse* response, BfResponse** sums, BfError* error)
{
    BF_TRY(bf_response_new(response->rate, response->inputs, 1, sums, error));
    (*sums)->latency = response->latency;
    for (uint32_t i = 0; i < response->inputs; ++i) {
        BF_TRY(bf_response_add_fir(*sums, bf_response_length(response), error));
        BF_TRY(bf_response_add_path(*sums, (BfPath){i, 0, i}, error));
    }
    for (uint32_t p = 0; p < response->path_count; ++p) {
        add_taps(&(*sums)->firs[response->paths[p].input], &response->firs[response->paths[p].fir]);
    }
    return BF_OK;
}

// With T the spectrum of the taps times their time, the delay is Re(T / H). The powers of H + T and
// of H - T differ by 4 Re(T H*), and those can be averaged over a band.
BfStatus bf_group_delay(const BfFir* fir, uint32_t rate, double octaves, const double* hz,
                        size_t count, double* frames, BfError* error)
{
    const double span = fir->length + 1.0;
    const BfFir tilted = {calloc(fir->length + (size_t)1, sizeof(float)), fir->length};
    BfBandGain* bands = calloc(3 * count + 1, sizeof *bands);
    BfStatus status = tilted.taps && bands ? BF_OK : BF_FAIL_MEMORY(error);
    for (size_t way = 0; tilted.taps && bands && status == BF_OK && way < 3; ++way) {
        for (uint32_t t = 0; t < fir->length; ++t) {
            tilted.taps[t] = (float)(fir->taps[t] * (1 + ((double)way - 1) * t / span));
        }
        status = bf_filter_bands(&tilted, rate, 0, octaves, hz, count, bands + way * count, error);
    }
    for (size_t f = 0; bands && status == BF_OK && f < count; ++f) {
        frames[f] =
            span * (bands[2 * count + f].power - bands[f].power) / 4 / bands[count + f].power;
    }
    free(bands);
    free(tilted.taps);
    return status;
}
