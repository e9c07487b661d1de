#include "dsp/design/edits.h"

#include "dsp/base/memory.h"
#include "dsp/design/taps.h"
#include "dsp/filter/levels.h"
#include "dsp/filter/resample.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define FADED_SHARE 0.1
#define ONSET_SHARE 0.01    // -40 dB
#define ONSET_MARGIN_MS 0.2 // keeps the foot of the attack

static uint32_t first_at_level(const BfFir* fir, double level, uint32_t otherwise)
{
    for (uint32_t t = 0; t < fir->length && t < otherwise; ++t) {
        if (fabsf(fir->taps[t]) >= level) {
            return t;
        }
    }
    return otherwise;
}

uint32_t bf_filter_onset(const BfFir* fir, double share)
{
    float peak = 0;
    for (uint32_t t = 0; t < fir->length; ++t) {
        peak = fabsf(fir->taps[t]) > peak ? fabsf(fir->taps[t]) : peak;
    }
    return first_at_level(fir, share * peak, fir->length);
}

uint32_t bf_response_onset(const BfResponse* response, double share)
{
    const BfPeak peak = bf_response_peak(response);
    uint32_t onset = peak.frame;
    for (uint32_t p = 0; p < response->path_count; ++p) {
        const BfFir* fir = &response->firs[response->paths[p].fir];
        onset = first_at_level(fir, share * fabsf(peak.value), onset);
    }
    return onset;
}

void bf_drop_start(BfResponse* response, uint32_t frames)
{
    for (uint32_t f = 0; f < response->fir_count; ++f) {
        BfFir* fir = &response->firs[f];
        if (fir->length > frames) {
            fir->length -= frames;
            memmove(fir->taps, fir->taps + frames, fir->length * sizeof *fir->taps);
        } else if (fir->length > 0) {
            fir->length = 1;
            fir->taps[0] = 0;
        }
    }
}

uint32_t bf_drop_to_onset(BfResponse* response)
{
    const double kept = response->latency + bf_ms_to_frames(ONSET_MARGIN_MS, response->rate);
    const uint32_t frames = (uint32_t)fmax(0, bf_response_onset(response, ONSET_SHARE) - kept);
    bf_drop_start(response, frames);
    return frames;
}

void bf_drop_trailing_zeros(BfResponse* response)
{
    for (uint32_t f = 0; f < response->fir_count; ++f) {
        BfFir* fir = &response->firs[f];
        while (fir->length > 1 && fir->taps[fir->length - 1] == 0) {
            --fir->length;
        }
    }
}

void bf_end_filter(BfFir* fir, uint32_t end, uint32_t faded)
{
    fir->length = fir->length < end ? fir->length : end;
    for (uint32_t t = end - faded; t < fir->length; ++t) {
        fir->taps[t] *= (float)bf_fade_out(1 - (end - t) / (faded + 1.0));
    }
}

// All filters fade over the same frames, so that their balance holds to the end.
void bf_shorten(BfResponse* response, double frames)
{
    if (response->latency + frames >= bf_response_length(response)) {
        return;
    }
    for (uint32_t f = 0; f < response->fir_count; ++f) {
        bf_end_filter(&response->firs[f], response->latency + (uint32_t)frames,
                      (uint32_t)(frames * FADED_SHARE));
    }
}

void bf_fade_in(BfResponse* response, double frames)
{
    const double end = response->latency + frames;
    for (uint32_t f = 0; f < response->fir_count; ++f) {
        const BfFir fir = response->firs[f];
        for (uint32_t t = 0; t < fir.length && t < end; ++t) {
            fir.taps[t] *= (float)bf_fade_out(1 - t / end);
        }
    }
}

BfStatus bf_reverse(BfResponse* response, BfError* error)
{
    bf_drop_trailing_zeros(response);
    const uint32_t length = bf_response_length(response);
    BF_TRY(bf_memory_check((uint64_t)length * response->fir_count * sizeof(float), "the filter",
                           error));
    for (uint32_t f = 0; length > 0 && f < response->fir_count; ++f) {
        BfFir* fir = &response->firs[f];
        float* taps = calloc(length, sizeof *taps);
        if (!taps) {
            return BF_FAIL_MEMORY(error);
        }
        for (uint32_t t = 0; t < fir->length && t < length; ++t) {
            taps[length - 1 - t] = fir->taps[t];
        }
        bf_response_replace(response, fir, (BfFir){taps, length});
    }
    return BF_OK;
}

// --- Plays a filter slower or faster, as a tape would: its response keeps its shape and its level,
// and moves down or up in frequency.

#define RING_MS 2.0 // a latency up to this is only a resampler's ringing

enum {
    UNIT_RATE = 10000, // the factor is taken as a ratio to this
};

// What would ring before the first tap is mirrored behind it, which keeps the level of the lows.
static BfStatus stretch_filter(BfResponse* response, BfFir* fir, uint32_t rate, int64_t start,
                               BfError* error)
{
    const int64_t ring = bf_resample_ring(rate < UNIT_RATE ? rate : UNIT_RATE, rate);
    const int64_t before = ring + (start > 0 ? start : 0);
    const int64_t end = (int64_t)fir->length * rate / UNIT_RATE + ring;
    const int64_t length = end > start ? end - start : 1;
    BF_TRY(bf_check_length((double)length, error));
    float* taps = calloc((size_t)(before + length), sizeof *taps);
    if (!taps) {
        return BF_FAIL_MEMORY(error);
    }
    const BfStatus status = bf_resample_add(
        &(BfTimedTaps){fir->taps, fir->length, 0, UNIT_RATE},
        &(BfTimedTaps){taps, (uint64_t)(before + length), start - before, rate}, error);
    for (int64_t t = 1; t <= before && t < length; ++t) {
        taps[before + t] += taps[before - t];
    }
    memmove(taps, taps + before, (size_t)length * sizeof *taps);
    bf_response_replace(response, fir, (BfFir){taps, (uint32_t)length});
    return status;
}

BfStatus bf_stretch(BfResponse* response, double factor, BfError* error)
{
    const uint32_t rate = (uint32_t)lround(factor * UNIT_RATE);
    const int64_t stretched_latency = llround((double)response->latency * rate / UNIT_RATE);
    if (factor > 1 && response->latency > bf_ms_to_frames(RING_MS, response->rate)) {
        response->latency = (uint32_t)(response->latency * BF_MOST_STRETCH);
    }
    for (uint32_t f = 0; f < response->fir_count; ++f) {
        BF_TRY(stretch_filter(response, &response->firs[f], rate,
                              stretched_latency - response->latency, error));
    }
    return BF_OK;
}

double bf_stretch_reach(double length, uint32_t latency)
{
    return BF_MOST_STRETCH * (length + bf_resample_ring(UNIT_RATE, UNIT_RATE)) + latency;
}
