// Vectors of two rows. Only this file of the player is compiled with AVX-512 enabled.
#include "dsp/player/resting.h"

#include <immintrin.h>

#define QUADS 2
#define PARTS 0, 0, 2, 2, 1, 1, 3, 3

typedef __m512d Lanes;

#include "dsp/player/resting_loop.h"

INLINE void take_in(const float* first, const float* second, Lanes* x)
{
    const Lanes a = _mm512_cvtps_pd(_mm256_loadu_ps(first));
    const Lanes b = _mm512_cvtps_pd(_mm256_loadu_ps(second));
    const Lanes pairs[] = {_mm512_unpacklo_pd(a, b), _mm512_unpackhi_pd(a, b)}; // even, odd frames
    UNROLLED
    for (int64_t t = 0; t < BF_STRIDE; ++t) {
        const int64_t pair = 8 + t / 2 * 2; // lanes from 8 on are those of `pairs`
        const __m512i from = {pair, pair + 1, 4, 5, 0, 1, 2, 3};
        x[t] = _mm512_permutex2var_pd(x[t], from, pairs[t % 2]);
    }
}

// The last pair of lanes in every other vector.
INLINE Lanes last_pairs(const Lanes* x)
{
    return _mm512_shuffle_f64x2(_mm512_shuffle_f64x2(x[0], x[2], 0xff),
                                _mm512_shuffle_f64x2(x[4], x[6], 0xff), 0x88);
}

INLINE void give_out(const Lanes* x, float* first, float* second)
{
    const Lanes even = last_pairs(x);
    const Lanes odd = last_pairs(x + 1);
    _mm256_storeu_ps(first, _mm512_cvtpd_ps(_mm512_unpacklo_pd(even, odd)));
    _mm256_storeu_ps(second, _mm512_cvtpd_ps(_mm512_unpackhi_pd(even, odd)));
}

BF_HOT void bf_run_resting_avx512(const BfCascade* cascade, BfCascadeState* state, float* first,
                                  float* second, uint32_t frames)
{
    run_resting(cascade, state, first, second, frames);
}
