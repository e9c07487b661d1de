// Loops over samples on their way in and out.
#pragma once

#include "dsp/cpu/kernels.h"
#include "dsp/cpu/simd/vector.h"

typedef int32_t Bits __attribute__((vector_size(sizeof(Vector))));

enum {
    EXPONENT = 0x7f800000 // all set in a NaN or an infinity, none in a zero or a denormal
};

// The first `count` lanes, and zeros in the rest.
INLINE Bits load_bits(const float* from, size_t count)
{
    Bits bits = {0};
    memcpy(&bits, from, count * sizeof *from);
    return bits;
}

INLINE bool any_exponent(Bits bits)
{
    int32_t all = 0;
    for (size_t lane = 0; lane < LANES; ++lane) {
        all |= bits[lane];
    }
    return (all & EXPONENT) != 0;
}

INLINE void admit_lanes(float* to, const float* from, size_t count, Bits* seen, Bits* bad)
{
    const Bits bits = load_bits(from, count);
    const Bits is_bad = (bits & EXPONENT) == EXPONENT;
    const Bits clean = bits & ~is_bad;
    memcpy(to, &clean, count * sizeof *to);
    *seen |= clean;
    *bad -= is_bad;
}

BF_HOT static BfAdmitted admit(float* to, const float* from, size_t frames)
{
    Bits seen = {0};
    Bits bad = {0};
    size_t t = 0;
    for (; t + LANES <= frames; t += LANES) {
        admit_lanes(to + t, from + t, LANES, &seen, &bad);
    }
    for (; t < frames; ++t) {
        admit_lanes(to + t, from + t, 1, &seen, &bad);
    }
    BfAdmitted admitted = {0, any_exponent(seen)};
    for (size_t lane = 0; lane < LANES; ++lane) {
        admitted.bad += (uint32_t)bad[lane];
    }
    return admitted;
}

BF_HOT static bool is_quiet(const float* samples, size_t frames)
{
    Bits seen = {0};
    size_t t = 0;
    for (; t + LANES <= frames; t += LANES) {
        seen |= load_bits(samples + t, LANES);
    }
    for (; t < frames; ++t) {
        seen |= load_bits(samples + t, 1);
    }
    return !any_exponent(seen);
}

BF_HOT static void mix(float* to, const float* const* sources, uint32_t count, size_t frames)
{
    size_t t = 0;
    for (; t + ROW * GROUP <= frames; t += ROW * GROUP) {
        Complex sums[ROW];
        UNROLLED
        for (size_t j = 0; j < ROW; ++j) {
            sums[j] = load_complex(sources[0] + t + j * GROUP);
        }
        for (uint32_t s = 1; s < count; ++s) {
            UNROLLED
            for (size_t j = 0; j < ROW; ++j) {
                sums[j] = add(sums[j], load_complex(sources[s] + t + j * GROUP));
            }
        }
        UNROLLED
        for (size_t j = 0; j < ROW; ++j) {
            store_complex(to + t + j * GROUP, sums[j]);
        }
    }
    for (; t + LANES <= frames; t += LANES) {
        Vector sum = load(sources[0] + t);
        for (uint32_t s = 1; s < count; ++s) {
            sum += load(sources[s] + t);
        }
        store(to + t, sum);
    }
    for (; t < frames; ++t) {
        float sum = sources[0][t];
        for (uint32_t s = 1; s < count; ++s) {
            sum += sources[s][t];
        }
        to[t] = sum;
    }
}
