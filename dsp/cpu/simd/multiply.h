// The sum of products. Four complex vectors of sums stay in registers while the filter spectra
// stream past in the order in which they lie.
#pragma once

#include "dsp/cpu/kernels.h"
#include "dsp/cpu/simd/vector.h"

// Filter spectra are asked for ahead of their use. Each is read once for every step, so the
// requests move at that fraction of the pace, and memory is kept busy through all the steps.
typedef struct {
    uintptr_t next;
    uintptr_t pace; // bytes for each complex vector that is multiplied
    uintptr_t delay_lead;
} Prefetch;

INLINE void accumulate(Four* sums, const float* x, const float* h, Prefetch* prefetch)
{
    UNROLLED
    for (size_t j = 0; j < 4; ++j) {
        if (j * GROUP % 16 == 0) {
            request(prefetch->next + j * prefetch->pace);
            request((uintptr_t)(x + j * GROUP) + prefetch->delay_lead);
        }
        const Complex a = load_complex(x + j * GROUP);
        const Complex b = load_complex(h + j * GROUP);
        Complex* sum = &sums->z[j];
        sum->re = multiply_subtract(a.im, b.im, multiply_add(a.re, b.re, sum->re));
        sum->im = multiply_add(a.im, b.re, multiply_add(a.re, b.im, sum->im));
    }
    prefetch->next += 4 * prefetch->pace;
}

// One step's sum over some runs, for the floats at `offset` of the tile.
INLINE Four sum_runs(const BfProducts* products, const BfRun* run, const BfRun* end, uint32_t step,
                     size_t offset, Prefetch* prefetch)
{
    const size_t depth = products->depth;
    const size_t newest = products->newest + (step > products->newest ? depth : 0) - step;
    const uint32_t partitions = products->history + step + 1;
    const Complex zero = {splat(0), splat(0)};
    Four sums = {{zero, zero, zero, zero}};
    for (; run < end; ++run) {
        if (run->partition >= partitions) {
            continue;
        }
        const uint32_t allowed = partitions - run->partition;
        const uint32_t count = run->count < allowed ? run->count : allowed;
        const float* line = products->delays + run->input * depth * BF_TILE_FLOATS + offset;
        const float* line_end = line + depth * BF_TILE_FLOATS;
        const float* h = products->filters + (size_t)run->spectrum * BF_TILE_FLOATS + offset;
        const size_t slot = newest + run->partition;
        const float* x = line + (slot < depth ? slot : slot - depth) * BF_TILE_FLOATS;
        for (uint32_t k = 0; k < count; ++k) {
            accumulate(&sums, x, h, prefetch);
            h += BF_TILE_FLOATS;
            x = x + BF_TILE_FLOATS == line_end ? line : x + BF_TILE_FLOATS;
        }
    }
    return sums;
}

INLINE void store_sums(float* to, Four sums, bool onto)
{
    request_four((uintptr_t)to + 2 * BF_TILE_FLOATS * sizeof *to);
    if (onto) {
        UNROLLED
        for (size_t j = 0; j < 4; ++j) {
            sums.z[j] = add(sums.z[j], load_complex(to + j * GROUP));
        }
    }
    store_four(to, GROUP, sums);
}

// Takes about BF_MAX_RUN products at a time. That keeps rounding errors small, and those spectra
// in the nearest cache for all the steps.
static void multiply(const BfProducts* shared, float* tile)
{
    const BfProducts products = *shared; // a copy, which stores to the sums cannot alias
    const BfRun* run = products.runs;
    const BfRun* const last = run + products.run_count;
    Prefetch prefetch = {
        (uintptr_t)(products.filters + (size_t)run->spectrum * BF_TILE_FLOATS) +
            products.filter_prefetch,
        GROUP * sizeof(float) >> __builtin_ctz(products.steps),
        products.delay_prefetch,
    };
    while (run < last) {
        const BfRun* end = run;
        for (uint32_t count = 0; end < last && count < BF_MAX_RUN; ++end) {
            count += end->count;
        }
        for (uint32_t step = 0; step < products.steps; ++step) {
            for (size_t offset = 0; offset < BF_TILE_FLOATS; offset += 4 * GROUP) {
                store_sums(tile + step * products.step_stride + offset,
                           sum_runs(&products, run, end, step, offset, &prefetch),
                           run != products.runs);
            }
        }
        run = end;
    }
}
