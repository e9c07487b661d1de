#include "dsp/player/cascade.h"

#include "dsp/base/fetch.h"

#include <math.h>
#include <string.h>

#define INLINE static inline __attribute__((always_inline))
#define DEAD 1e-12
#define STRIDE 4U // frames that a cascade at rest takes through a row at a time

static const BfSection wire = {.corner = 1, .damping = 2, .high = 1, .band = 2, .low = 1};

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
    cascade->row_count = rows;
    cascade->left = frames;
}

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

// --- At rest, a row is run in direct form II, which takes half the operations:
//
//   y = x + c1 * v1 + c2 * v2
//   v1, v2 = x + a1 * v1 + a2 * v2, v1
//
// Each row's `from_input` is left out until the end. With g for their product over the rows before,
// the row's own state is s1 = g * feed * (v1 - v2) and s2 = g * pass * (v1 + v2).
typedef struct {
    BfQuad a1, a2, c1, c2;
    BfQuad v[2];
} Direct;

INLINE void to_direct(const BfCascade* cascade, const BfCascadeState* state, Direct* direct,
                      BfQuad* gain)
{
    *gain = (BfQuad){1, 1, 1, 1};
    for (uint32_t r = 0; r < cascade->row_count; ++r) {
        const BfCascadeRow* row = &cascade->rows[r];
        const BfQuad difference = state->rows[r][0] / (2 * *gain * row->feed);
        const BfQuad sum = state->rows[r][1] / (2 * *gain * row->pass);
        const BfQuad first = row->from_first * row->feed / row->from_input;
        const BfQuad second = row->from_second * row->pass / row->from_input;
        direct[r] = (Direct){row->keep + (1 - row->pass),
                             -(row->keep + row->pass),
                             second + first,
                             second - first,
                             {sum + difference, sum - difference}};
        *gain *= row->from_input;
    }
}

INLINE void from_direct(const BfCascade* cascade, const Direct* direct, BfCascadeState* state,
                        Halves half)
{
    BfQuad gain = {1, 1, 1, 1};
    for (uint32_t r = 0; r < cascade->row_count; ++r) {
        const BfCascadeRow* row = &cascade->rows[r];
        const BfQuad own[] = {gain * row->feed * (direct[r].v[0] - direct[r].v[1]),
                              gain * row->pass * (direct[r].v[0] + direct[r].v[1])};
        for (size_t k = 0; k < 2; ++k) {
            const BfQuad early = half == FIRST_HALF ? own[k] : state->rows[r][k];
            const BfQuad late = half == FIRST_HALF ? state->rows[r][k] : own[k];
            state->rows[r][k] = (BfQuad){early[0], early[1], late[2], late[3]};
        }
        gain *= row->from_input;
    }
}

// Takes the frames that `first` and `second` point at through the first half, and the first half's
// last ones, which `x` holds, through the second.
INLINE void stride(Direct* direct, uint32_t rows, const BfQuad* gain, const float* first,
                   const float* second, BfQuad* x)
{
#pragma GCC unroll 8
    for (uint32_t t = 0; t < STRIDE; ++t) {
        x[t] = (BfQuad){first[t], second[t], x[t][0], x[t][1]};
    }
    for (Direct* row = direct; row < direct + rows; ++row) {
        BfQuad v1 = row->v[0];
        BfQuad v2 = row->v[1];
#pragma GCC unroll 8
        for (uint32_t t = 0; t < STRIDE; ++t) {
            const BfQuad v = (x[t] + row->a2 * v2) + row->a1 * v1;
            x[t] = (x[t] + row->c2 * v2) + row->c1 * v1;
            v2 = v1;
            v1 = v;
        }
        row->v[0] = v1;
        row->v[1] = v2;
    }
#pragma GCC unroll 8
    for (uint32_t t = 0; t < STRIDE; ++t) {
        x[t] *= *gain;
    }
}

// Whole strides. The second half is one behind.
INLINE void run_at_rest(const BfCascade* cascade, BfCascadeState* state, float* first,
                        float* second, uint32_t frames)
{
    static const float none[STRIDE];
    const uint32_t rows = cascade->row_count;
    Direct direct[BF_MAX_ROWS];
    BfQuad gain;
    BfQuad before[BF_MAX_ROWS][2];
    BfQuad x[STRIDE] = {0};
    to_direct(cascade, state, direct, &gain);
    for (uint32_t r = 0; r < rows; ++r) {
        memcpy(before[r], direct[r].v, sizeof *before);
    }
    stride(direct, rows, &gain, first, second, x);
    for (uint32_t r = 0; r < 2 * rows; ++r) {
        BfQuad* v = &direct[r / 2].v[r % 2];
        *v = (BfQuad){(*v)[0], (*v)[1], before[r / 2][r % 2][2], before[r / 2][r % 2][3]};
    }
    for (uint32_t at = STRIDE; at <= frames; at += STRIDE) {
        if (at == frames) {
            from_direct(cascade, direct, state, FIRST_HALF);
        }
        stride(direct, rows, &gain, at < frames ? first + at : none,
               at < frames ? second + at : none, x);
#pragma GCC unroll 8
        for (uint32_t t = 0; t < STRIDE; ++t) {
            first[at - STRIDE + t] = (float)x[t][2];
            second[at - STRIDE + t] = (float)x[t][3];
        }
    }
    from_direct(cascade, direct, state, SECOND_HALF);
}

INLINE void run(const BfCascade* cascade, BfCascadeState* state, float* first, float* second,
                uint32_t frames)
{
    const uint32_t resting = cascade->left ? 0 : frames - frames % STRIDE;
    if (resting) {
        run_at_rest(cascade, state, first, second, resting);
    }
    if (resting < frames) {
        run_moving(cascade, state, first + resting, second + resting, frames - resting);
    }
}

#if defined(__x86_64__)
BF_HOT __attribute__((target("avx2,fma"))) static void run_avx2(const BfCascade* cascade,
                                                                BfCascadeState* state, float* first,
                                                                float* second, uint32_t frames)
{
    run(cascade, state, first, second, frames);
}
#endif

BF_HOT void bf_cascade_run(const BfCascade* cascade, BfCascadeState* state, float* first,
                           float* second, uint32_t frames)
{
    if (!cascade->row_count || !frames) {
        return;
    }
#if defined(__x86_64__)
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
        run_avx2(cascade, state, first, second, frames);
        return;
    }
#endif
    run(cascade, state, first, second, frames);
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
