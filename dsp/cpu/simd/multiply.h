// The sum of products. Four complex vectors of sums stay in registers while the filter spectra
// stream past in the order in which they lie.
#pragma once

#include "dsp/cpu/kernels.h"
#include "dsp/cpu/simd/vector.h"

INLINE void accumulate(Four* sums, const float* x, const float* h)
{
    UNROLLED
    for (size_t j = 0; j < 4; ++j) {
        const Complex a = load_complex(x + j * GROUP);
        const Complex b = load_complex(h + j * GROUP);
        Complex* sum = &sums->z[j];
        sum->re = multiply_subtract(a.im, b.im, multiply_add(a.re, b.re, sum->re));
        sum->im = multiply_add(a.im, b.re, multiply_add(a.re, b.im, sum->im));
    }
}

// Sums runs from `*next` until about BF_MAX_RUN products are in, for the floats at `offset` of
// the tile.
INLINE Four sum_some(const BfProducts* products, const BfRun** next, size_t offset)
{
    const BfRun* const end = products->runs + products->run_count;
    const size_t depth = products->depth;
    const Complex zero = {splat(0), splat(0)};
    Four sums = {{zero, zero, zero, zero}};
    const BfRun* run = *next;
    for (uint32_t summed = 0; run < end && summed < BF_MAX_RUN; ++run) {
        if (run->partition > products->history) {
            continue;
        }
        const uint32_t allowed = products->history - run->partition + 1;
        const uint32_t count = run->count < allowed ? run->count : allowed;
        const float* line = products->delays + run->input * depth * BF_TILE_FLOATS + offset;
        const float* h = products->filters + (size_t)run->spectrum * BF_TILE_FLOATS + offset;
        size_t slot = products->newest + run->partition;
        slot = slot < depth ? slot : slot - depth;
        for (uint32_t k = 0; k < count; ++k) {
            accumulate(&sums, line + slot * BF_TILE_FLOATS, h);
            h += BF_TILE_FLOATS;
            slot = slot + 1 < depth ? slot + 1 : 0;
        }
        summed += count;
    }
    *next = run;
    return sums;
}

static void multiply(const BfProducts* products, float* tile)
{
    for (size_t offset = 0; offset < BF_TILE_FLOATS; offset += 4 * GROUP) {
        const BfRun* next = products->runs;
        store_four(tile + offset, GROUP, sum_some(products, &next, offset));
        while (next < products->runs + products->run_count) {
            const Four sums = sum_some(products, &next, offset);
            UNROLLED
            for (size_t j = 0; j < 4; ++j) {
                float* at = tile + offset + j * GROUP;
                store_complex(at, add(load_complex(at), sums.z[j]));
            }
        }
    }
}
