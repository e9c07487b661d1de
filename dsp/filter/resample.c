#include "dsp/filter/resample.h"

#include <soxr.h>
#include <stdlib.h>
#include <string.h>

enum {
    RING_AT_LOWER_RATE = 64, // half of the resampler's own filter, and a margin
};

uint32_t bf_resample_ring(uint32_t lower_rate, uint32_t rate)
{
    return (RING_AT_LOWER_RATE * rate + lower_rate - 1) / lower_rate;
}

static uint32_t common_divisor(uint32_t a, uint32_t b)
{
    return b ? common_divisor(b, a % b) : a;
}

BfStatus bf_resample_add(const BfTimedTaps* from, const BfTimedTaps* to, BfError* error)
{
    // soxr gives nothing before its first frame or after its last, so the taps get zeros on both
    // sides. Those in front begin at a moment on which a frame falls at both rates.
    const int64_t ring =
        bf_resample_ring(from->rate < to->rate ? from->rate : to->rate, from->rate);
    const int64_t period = from->rate / common_divisor(from->rate, to->rate);
    const int64_t start = (from->start / period - (ring + period - 1) / period) * period;
    const size_t in_length = (size_t)(from->start - start + ring) + from->length;
    const size_t out_length = (size_t)((uint64_t)in_length * to->rate / from->rate) + 1;
    float* in = calloc(in_length + out_length, sizeof *in);
    if (!in) {
        return BF_FAIL_MEMORY(error);
    }
    float* out = in + in_length;
    memcpy(in + (from->start - start), from->taps, from->length * sizeof *in);

    // A transition that is centred on half the lower rate is twice as wide as one that ends there,
    // and rings half as long. What it lets through folds back above the band.
    soxr_quality_spec_t quality = soxr_quality_spec(SOXR_HQ, SOXR_ROLLOFF_NONE);
    quality.passband_end = 2 * BF_RESAMPLE_BAND;
    quality.stopband_begin = 2 - quality.passband_end;
    const soxr_runtime_spec_t one_thread = soxr_runtime_spec(1);
    size_t made = 0;
    const soxr_error_t failure = soxr_oneshot(from->rate, to->rate, 1, in, in_length, NULL, out,
                                              out_length, &made, NULL, &quality, &one_thread);

    // A resampler keeps a signal's amplitude, so a filter with more taps a second would be louder.
    const float gain = (float)((double)from->rate / to->rate);
    const int64_t shift = start * to->rate / from->rate - to->start;
    for (int64_t t = shift < 0 ? -shift : 0; t < (int64_t)made && t + shift < (int64_t)to->length;
         ++t) {
        to->taps[t + shift] += gain * out[t];
    }
    free(in);
    return failure ? (BfStatus)BF_FAIL(error, BF_SYSTEM_FAILED,
                                       "resampling from %u to %u Hz failed: %s", from->rate,
                                       to->rate, failure)
                   : BF_OK;
}
