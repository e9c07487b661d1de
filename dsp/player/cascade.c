#include "dsp/player/cascade.h"

#include "dsp/base/fetch.h"
#include "dsp/cpu/kernels.h"
#include "dsp/player/resting.h"

#include <math.h>

#define INLINE static inline __attribute__((always_inline))
#define DEAD 1e-12
#define WIDE_ROWS 3U // from so many on, vectors of two rows are faster

static const BfSection wire = {.corner = 1, .damping = 2, .high = 1, .band = 2, .low = 1};

typedef enum {
    BOTH_HALVES,
    FIRST_HALF,
    SECOND_HALF,
} Halves;

// Takes frame `t` through the first half and the frame before it through the second. `signal` holds
// their inputs, and gets their outputs.
INLINE void step(const BfCascade* restrict cascade, BfCascadeState* restrict state, BfQuad* signal,
                 uint32_t t, Halves halves)
{
    const double early = cascade->left > t ? cascade->left - t : 0;
    const double late = cascade->left >= t ? early + 1 : 0;
    const BfQuad left = {early, early, late, late};
    BfQuad x = *signal;
    for (uint32_t r = 0; r < cascade->row_count; ++r) {
#define NOW(name) (cascade->rows[r].name + left * cascade->slopes[r].name)
        const BfQuad s1 = state->rows[r][0];
        const BfQuad s2 = state->rows[r][1];
        const BfQuad difference = x - s2;
        const BfQuad feed = NOW(feed);
        BfQuad n1 = NOW(keep) * s1 + feed * difference;
        BfQuad n2 = s2 + feed * s1 + NOW(pass) * difference;
        x = NOW(from_first) * s1 + NOW(from_second) * s2 + NOW(from_input) * x;
#undef NOW
        if (halves == FIRST_HALF) {
            n1 = (BfQuad){n1[0], n1[1], s1[2], s1[3]};
            n2 = (BfQuad){n2[0], n2[1], s2[2], s2[3]};
        } else if (halves == SECOND_HALF) {
            n1 = (BfQuad){s1[0], s1[1], n1[2], n1[3]};
            n2 = (BfQuad){s2[0], s2[1], n2[2], n2[3]};
        }
        state->rows[r][0] = n1;
        state->rows[r][1] = n2;
    }
    *signal = x;
}

INLINE void run_moving(const BfCascade* cascade, BfCascadeState* state, float* first, float* second,
                       uint32_t frames)
{
    BfQuad x = {first[0], second[0], 0, 0};
    step(cascade, state, &x, 0, FIRST_HALF);
    for (uint32_t t = 1; t < frames; ++t) {
        x = (BfQuad){first[t], second[t], x[0], x[1]};
        step(cascade, state, &x, t, BOTH_HALVES);
        first[t - 1] = (float)x[2];
        second[t - 1] = (float)x[3];
    }
    x = (BfQuad){0, 0, x[0], x[1]};
    step(cascade, state, &x, frames, SECOND_HALF);
    first[frames - 1] = (float)x[2];
    second[frames - 1] = (float)x[3];
}

static void run_moving_plain(const BfCascade* cascade, BfCascadeState* state, float* first,
                             float* second, uint32_t frames)
{
    run_moving(cascade, state, first, second, frames);
}

#if defined(__x86_64__)
__attribute__((target("avx2,fma"))) static void run_moving_avx2(const BfCascade* cascade,
                                                                BfCascadeState* state, float* first,
                                                                float* second, uint32_t frames)
{
    run_moving(cascade, state, first, second, frames);
}
#endif

// The best build of each loop for this processor.
static void choose_loops(BfCascade* cascade)
{
    cascade->run_moving = run_moving_plain;
    cascade->run_resting = bf_run_resting;
#if defined(__x86_64__)
    const uint32_t floats = bf_kernels_best()->lanes;
    if (floats >= 8) {
        cascade->run_moving = run_moving_avx2;
        cascade->run_resting = floats >= 16 && cascade->row_count >= WIDE_ROWS
                                   ? bf_run_resting_avx512
                                   : bf_run_resting_avx2;
    }
#endif
}

void bf_cascade_tune(BfCascade* cascade, const BfSection* sections, size_t count, uint32_t frames)
{
    const uint32_t rows = (uint32_t)(count + 1) / 2;
    const double share = frames ? 1.0 / frames : 0;
    for (uint32_t r = 0; r < rows; ++r) {
        const BfRecursion a = bf_section_recursion(&sections[r]);
        const BfRecursion b = bf_section_recursion(rows + r < count ? &sections[rows + r] : &wire);
#define TUNE(name)                                                                                 \
    cascade->slopes[r].name =                                                                      \
        (cascade->rows[r].name - (BfQuad){a.name, a.name, b.name, b.name}) * share;                \
    cascade->rows[r].name = (BfQuad){a.name, a.name, b.name, b.name}
        TUNE(keep);
        TUNE(feed);
        TUNE(pass);
        TUNE(from_input);
        TUNE(from_first);
        TUNE(from_second);
#undef TUNE
    }
    cascade->left = frames;
    if (rows != cascade->row_count) {
        cascade->row_count = rows;
        choose_loops(cascade);
    }
}

BF_HOT void bf_cascade_run(const BfCascade* cascade, BfCascadeState* state, float* first,
                           float* second, uint32_t frames)
{
    if (!cascade->row_count) {
        return;
    }
    const uint32_t resting = cascade->left ? 0 : frames - frames % BF_STRIDE;
    if (resting) {
        cascade->run_resting(cascade, state, first, second, resting);
    }
    if (resting < frames) {
        cascade->run_moving(cascade, state, first + resting, second + resting, frames - resting);
    }
}

BF_HOT void bf_cascade_expect(const BfCascade* cascade, const BfCascadeState* state)
{
    bf_fetch(cascade->rows, cascade->row_count * sizeof *cascade->rows);
    bf_fetch(state->rows, cascade->row_count * sizeof *state->rows);
}

BF_HOT void bf_cascade_advance(BfCascade* cascade, uint32_t frames)
{
    cascade->left -= cascade->left < frames ? cascade->left : frames;
}

bool bf_cascade_has_died(const BfCascade* cascade, const BfCascadeState* state)
{
    double sum = 0;
    for (uint32_t r = 0; r < cascade->row_count; ++r) {
        for (int lane = 0; lane < 4; ++lane) {
            sum += fabs(state->rows[r][0][lane]) + fabs(state->rows[r][1][lane]);
        }
    }
    return sum < DEAD;
}
