// The loops of resting.h, for vectors of any width. A row is run in direct form II, which takes
// half the operations:
//
//   y = x + c1 * v1 + c2 * v2
//   v1, v2 = x + a1 * v1 + a2 * v2, v1
//
// Each row's `from_input` is left out until the end. With g for their product over the rows before,
// the row's own state is s1 = g * feed * (v1 - v2) and s2 = g * pass * (v1 + v2).
//
// A vector is QUADS rows. So the series is cut into twice as many parts, with a pair of lanes for
// each, and each part works a stride behind the one before. The file that includes this one defines
// QUADS, the vector `Lanes`, and PARTS, which lists each lane's part. Then it defines take_in() and
// give_out().
#pragma once

#include "dsp/player/cascade_state.h"

#include <string.h>

#define INLINE static inline __attribute__((always_inline))
#define UNROLLED _Pragma("GCC unroll 8")

#define LAG (2 * QUADS - 1) // strides by which the last part is behind

typedef int64_t Mask __attribute__((vector_size(sizeof(Lanes))));

typedef union {
    Lanes lanes;
    BfQuad quads[QUADS];
} Rows;

typedef struct {
    Rows a1, a2, c1, c2, v1, v2;
} Direct;

// Moves each part's stride in `x` to the next part, and gives the first part these frames.
INLINE void take_in(const float* first, const float* second, Lanes* x);

// Writes the last part's stride.
INLINE void give_out(const Lanes* x, float* first, float* second);

// Row r of the cascade is quad r / count of direct[r % count]. `gains` gets what is left out.
INLINE void to_direct(const BfCascade* cascade, const BfCascadeState* state, Direct* direct,
                      uint32_t count, Rows* gains)
{
    memset(&direct[count - 1], 0, sizeof *direct); // a quad with no row passes sound unchanged
    BfQuad gain = {1, 1, 1, 1};
    UNROLLED
    for (uint32_t q = 0, r = 0; q < QUADS; ++q) {
        gains->quads[q] = (BfQuad){1, 1, 1, 1};
        for (Direct* to = direct; to < direct + count && r < cascade->row_count; ++to, ++r) {
            const BfCascadeRow* row = &cascade->rows[r];
            const BfQuad difference = state->rows[r][0] / (2 * gain * row->feed);
            const BfQuad sum = state->rows[r][1] / (2 * gain * row->pass);
            const BfQuad first = row->from_first * row->feed / row->from_input;
            const BfQuad second = row->from_second * row->pass / row->from_input;
            to->a1.quads[q] = row->keep + (1 - row->pass);
            to->a2.quads[q] = -(row->keep + row->pass);
            to->c1.quads[q] = second + first;
            to->c2.quads[q] = second - first;
            to->v1.quads[q] = sum + difference;
            to->v2.quads[q] = sum - difference;
            gain *= row->from_input;
        }
    }
    gains->quads[QUADS - 1] = gain;
}

INLINE void from_direct(const BfCascade* cascade, const Direct* direct, uint32_t count,
                        BfCascadeState* state)
{
    BfQuad gain = {1, 1, 1, 1};
    UNROLLED
    for (uint32_t q = 0, r = 0; q < QUADS; ++q) {
        for (const Direct* from = direct; from < direct + count && r < cascade->row_count;
             ++from, ++r) {
            const BfCascadeRow* row = &cascade->rows[r];
            state->rows[r][0] = gain * row->feed * (from->v1.quads[q] - from->v2.quads[q]);
            state->rows[r][1] = gain * row->pass * (from->v1.quads[q] + from->v2.quads[q]);
            gain *= row->from_input;
        }
    }
}

INLINE void update(Rows* state, const Lanes* next, const Mask* where)
{
    state->lanes = (Lanes)(((Mask)*next & *where) | ((Mask)state->lanes & ~*where));
}

// Takes each part's frames in `x` through its sections. Only the lanes `at_work` keep a new state.
INLINE void stride(Direct* direct, uint32_t count, const Mask* at_work, Lanes* x)
{
    for (Direct* row = direct; row < direct + count; ++row) {
        Lanes v1 = row->v1.lanes;
        Lanes v2 = row->v2.lanes;
        UNROLLED
        for (uint32_t t = 0; t < BF_STRIDE; ++t) {
            const Lanes v = (x[t] + row->a2.lanes * v2) + row->a1.lanes * v1;
            x[t] = (x[t] + row->c2.lanes * v2) + row->c1.lanes * v1;
            v2 = v1;
            v1 = v;
        }
        update(&row->v1, &v1, at_work);
        update(&row->v2, &v2, at_work);
    }
}

INLINE void run_resting(const BfCascade* cascade, BfCascadeState* state, float* first,
                        float* second, uint32_t frames)
{
    const uint32_t count = (cascade->row_count + QUADS - 1) / QUADS;
    const int64_t strides = frames / BF_STRIDE;
    const Mask parts = {PARTS};
    Direct direct[(BF_MAX_ROWS + QUADS - 1) / QUADS];
    Rows gains;
    to_direct(cascade, state, direct, count, &gains);
    Lanes x[BF_STRIDE] = {0};
    for (int64_t s = 0; s < strides + LAG; ++s) {
        const int64_t taken = (s < strides ? s : strides - 1) * BF_STRIDE;
        take_in(first + taken, second + taken, x);
        if (s >= LAG && s < strides) {
            const Mask all = ~(Mask){0};
            stride(direct, count, &all, x);
        } else {
            const Mask at_work = (parts <= s) & (parts > s - strides);
            stride(direct, count, &at_work, x);
        }
        UNROLLED
        for (uint32_t t = 0; t < BF_STRIDE; ++t) {
            x[t] *= gains.lanes;
        }
        if (s >= LAG) {
            give_out(x, first + (s - LAG) * BF_STRIDE, second + (s - LAG) * BF_STRIDE);
        }
    }
    from_direct(cascade, direct, count, state);
}
