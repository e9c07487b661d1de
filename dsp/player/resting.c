// Vectors of one row: the two parts are the cascade's halves.
#include "dsp/player/resting.h"

#define QUADS 1
#define PARTS 0, 0, 1, 1

typedef BfQuad Lanes;

#include "dsp/player/resting_loop.h"

INLINE void take_in(const float* first, const float* second, Lanes* x)
{
    UNROLLED
    for (uint32_t t = 0; t < BF_STRIDE; ++t) {
        x[t] = (Lanes){first[t], second[t], x[t][0], x[t][1]};
    }
}

INLINE void give_out(const Lanes* x, float* first, float* second)
{
    UNROLLED
    for (uint32_t t = 0; t < BF_STRIDE; ++t) {
        first[t] = (float)x[t][2];
        second[t] = (float)x[t][3];
    }
}

BF_HOT void bf_run_resting(const BfCascade* cascade, BfCascadeState* state, float* first,
                           float* second, uint32_t frames)
{
    run_resting(cascade, state, first, second, frames);
}

#if defined(__x86_64__)
BF_HOT __attribute__((target("avx2,fma"))) void bf_run_resting_avx2(const BfCascade* cascade,
                                                                    BfCascadeState* state,
                                                                    float* first, float* second,
                                                                    uint32_t frames)
{
    run_resting(cascade, state, first, second, frames);
}
#endif
