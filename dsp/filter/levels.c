#include "dsp/filter/levels.h"

#include "dsp/base/limits.h"

#include <math.h>
#include <stdbool.h>

// The part of the decay curve that the line is fitted to, and the least of it that must be there.
#define FIT_FROM_DB (-5.0)
#define FIT_TO_DB (-35.0)
#define FIT_LEAST_DB 15.0

#define LEAST_REVERB_SECONDS 0.1
// The deviation of the gaps between zero crossings over their mean: 0 for a tone, 0.7 for white
// noise.
#define LEAST_GAP_SPREAD 0.15

enum {
    DECAY_STEP = 32, // frames between points of the decay curve
    LEAST_GAPS = 32,
    ENERGY_SUMS = 8, // side by side, since one alone would wait for each addition
};

double bf_power_db(double power)
{
    return power > 0 ? fmax(10 * log10(power), BF_SILENCE_DB) : BF_SILENCE_DB;
}

BfPeak bf_response_peak(const BfResponse* response)
{
    BfPeak peak = {0};
    for (uint32_t p = 0; p < response->path_count; ++p) {
        const BfFir* fir = &response->firs[response->paths[p].fir];
        for (uint32_t t = 0; t < fir->length; ++t) {
            if (fabsf(fir->taps[t]) > fabsf(peak.value)) {
                peak = (BfPeak){p, t, fir->taps[t]};
            }
        }
    }
    return peak;
}

static double energy_between(const BfFir* fir, uint32_t first, uint32_t end)
{
    end = end < fir->length ? end : fir->length;
    double sums[ENERGY_SUMS] = {0};
    size_t t = first;
    for (; t + ENERGY_SUMS <= end; t += ENERGY_SUMS) {
        for (size_t k = 0; k < ENERGY_SUMS; ++k) {
            sums[k] += (double)fir->taps[t + k] * fir->taps[t + k];
        }
    }
    double energy = 0;
    for (; t < end; ++t) {
        energy += (double)fir->taps[t] * fir->taps[t];
    }
    for (size_t k = 0; k < ENERGY_SUMS; ++k) {
        energy += sums[k];
    }
    return energy;
}

double bf_filter_energy(const BfFir* fir)
{
    return energy_between(fir, 0, fir->length);
}

double bf_response_energy(const BfResponse* response)
{
    double outputs[BF_MAX_CHANNELS] = {0};
    double loudest = 0;
    double energy = 0;
    for (uint32_t p = 0; p < response->path_count; ++p) {
        const BfPath path = response->paths[p];
        if (p == 0 || path.fir != response->paths[p - 1].fir) {
            energy = bf_filter_energy(&response->firs[path.fir]);
        }
        outputs[path.output] += energy;
        loudest = fmax(loudest, outputs[path.output]);
    }
    return loudest;
}

static double energy_of_paths(const BfResponse* response, uint32_t first, uint32_t end)
{
    double energy = 0;
    for (uint32_t p = 0; p < response->path_count; ++p) {
        energy += energy_between(&response->firs[response->paths[p].fir], first, end);
    }
    return energy;
}

double bf_response_decay_seconds(const BfResponse* response)
{
    const uint32_t length = bf_response_length(response);
    const double total = energy_of_paths(response, 0, length);
    double left = total;
    double first_db = 0;
    double last_db = 0;
    // A least-squares line through (n, level) for the n = 0 .. count - 1 points in the range.
    double count = 0;
    double sum = 0;
    double moment = 0;
    for (uint32_t t = 0; t < length && total > 0; t += DECAY_STEP) {
        const double db = bf_power_db(left / total);
        if (db < FIT_TO_DB) {
            break;
        }
        if (db <= FIT_FROM_DB) {
            first_db = count > 0 ? first_db : db;
            last_db = db;
            sum += db;
            moment += count * db;
            count += 1;
        }
        left -= energy_of_paths(response, t, t + DECAY_STEP);
    }
    if (first_db - last_db < FIT_LEAST_DB) {
        return 0;
    }
    const double db_per_step =
        (12 * moment - 6 * (count - 1) * sum) / (count * (count * count - 1));
    return -60 / db_per_step * DECAY_STEP / response->rate;
}

// Whether the taps in the fitted part of the filter's decay cross zero often, and irregularly.
static bool tail_is_noise(const BfFir* fir)
{
    const double total = bf_filter_energy(fir);
    const double from = total * pow(10, FIT_FROM_DB / 10);
    const double to = total * pow(10, FIT_TO_DB / 10);
    double left = total;
    double last = 0;
    double gaps = 0;
    double sum = 0;
    double squares = 0;
    for (uint32_t t = 1; t < fir->length && left > to; ++t) {
        const double before = fir->taps[t - 1];
        left -= before * before;
        if (left > from || (before < 0) == (fir->taps[t] < 0)) {
            continue;
        }
        const double crossing = t + before / (before - fir->taps[t]);
        if (last > 0) {
            gaps += 1;
            sum += crossing - last;
            squares += (crossing - last) * (crossing - last);
        }
        last = crossing;
    }
    return gaps >= LEAST_GAPS &&
           squares * gaps > sum * sum * (1 + LEAST_GAP_SPREAD * LEAST_GAP_SPREAD);
}

double bf_response_reverb_seconds(const BfResponse* response)
{
    const double seconds = bf_response_decay_seconds(response);
    for (uint32_t f = 0; seconds >= LEAST_REVERB_SECONDS && f < response->fir_count; ++f) {
        if (tail_is_noise(&response->firs[f])) {
            return seconds;
        }
    }
    return 0;
}

static BfColumn column_between(const BfFir* fir, uint32_t first, uint32_t end)
{
    const float start = end <= fir->length ? fir->taps[first] : 0;
    BfColumn column = {start, start, 0};
    for (uint32_t t = first; t < end && t < fir->length; ++t) {
        column.low = fir->taps[t] < column.low ? fir->taps[t] : column.low;
        column.high = fir->taps[t] > column.high ? fir->taps[t] : column.high;
    }
    column.level_db = (float)bf_power_db(energy_between(fir, first, end) / (end - first));
    return column;
}

void bf_filter_columns(const BfFir* fir, uint32_t frames, BfColumn* columns, uint32_t count)
{
    for (uint32_t c = 0; c < count; ++c) {
        const uint32_t first = (uint32_t)((uint64_t)frames * c / count);
        const uint32_t end = (uint32_t)((uint64_t)frames * (c + 1) / count);
        columns[c] = column_between(fir, first, end > first ? end : first + 1);
    }
}
