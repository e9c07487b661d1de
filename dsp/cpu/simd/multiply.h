// The sum of products. A patch of sums, some steps by some vectors of a tile, stays in registers
// while the filter spectra stream past in the order in which they lie.
#pragma once

#include "dsp/cpu/kernels.h"
#include "dsp/cpu/simd/vector.h"

enum {
    PATCH_STEPS = 4,
    PATCH_SUMS = REGISTERS / 4, // complex vectors: half of the registers
};

// Both are constants wherever a patch is summed, so that its loops unroll.
typedef struct {
    size_t steps;
    size_t vectors;
} Patch;

// Filter spectra are asked for ahead of their use. Each is read once for every patch of steps, so
// the requests move at that fraction of the pace, and memory is kept busy through all the steps.
typedef struct {
    uintptr_t next;
    uintptr_t pace; // bytes for each complex vector of a filter that is read
    uintptr_t delay_lead;
} Prefetch;

// `x` has the input's spectrum for each step.
INLINE void accumulate(Complex* sums, Patch patch, const float* const* x, const float* h,
                       Prefetch* prefetch)
{
    UNROLLED
    for (size_t j = 0; j < patch.vectors; ++j) {
        if (j * GROUP % 16 == 0) {
            request_vectors(prefetch->next + j * prefetch->pace, 1);
            request_vectors((uintptr_t)(x[0] + j * GROUP) + prefetch->delay_lead, 1);
        }
        const Complex b = load_complex(h + j * GROUP);
        UNROLLED
        for (size_t s = 0; s < patch.steps; ++s) {
            const Complex a = load_complex(x[s] + j * GROUP);
            Complex* sum = &sums[s * patch.vectors + j];
            sum->re = multiply_subtract(a.im, b.im, multiply_add(a.re, b.re, sum->re));
            sum->im = multiply_add(a.im, b.re, multiply_add(a.re, b.im, sum->im));
        }
    }
    prefetch->next += patch.vectors * prefetch->pace;
}

// Adds one run, for the floats at `offset` of the tile. `newest` is the patch's first step's slot.
INLINE void sum_run(Complex* sums, Patch patch, const BfProducts* products, BfRun run,
                    size_t newest, size_t offset, Prefetch* prefetch)
{
    const size_t depth = products->depth;
    const float* line = products->delays + run.input * depth * BF_TILE_FLOATS + offset;
    const float* last = line + (depth - 1) * BF_TILE_FLOATS;
    const float* h = products->filters + (size_t)run.spectrum * BF_TILE_FLOATS + offset;
    const size_t slot = newest + run.partition;
    const float* x[PATCH_STEPS] = {line + (slot < depth ? slot : slot - depth) * BF_TILE_FLOATS};
    UNROLLED
    for (size_t s = 1; s < patch.steps; ++s) {
        x[s] = x[s - 1] == line ? last : x[s - 1] - BF_TILE_FLOATS;
    }
    for (const float* end = h + (size_t)run.count * BF_TILE_FLOATS; h < end; h += BF_TILE_FLOATS) {
        accumulate(sums, patch, x, h, prefetch);
        UNROLLED
        for (size_t s = patch.steps - 1; s > 0; --s) {
            x[s] = x[s - 1];
        }
        x[0] = x[0] == last ? line : x[0] + BF_TILE_FLOATS;
    }
}

INLINE void store_sums(float* to, size_t step_stride, const Complex* sums, Patch patch, bool onto)
{
    UNROLLED
    for (size_t s = 0; s < patch.steps; ++s, to += step_stride) {
        request_vectors((uintptr_t)to + 2 * BF_TILE_FLOATS * sizeof *to, patch.vectors);
        UNROLLED
        for (size_t j = 0; j < patch.vectors; ++j) {
            const Complex sum = sums[s * patch.vectors + j];
            store_complex(to + j * GROUP, onto ? add(sum, load_complex(to + j * GROUP)) : sum);
        }
    }
}

// All steps. With more than one step in a patch, none of them
// may reach past the history.
INLINE void sum_runs(const BfProducts* products, const BfStint* stint, size_t steps, float* tile)
{
    const Patch patch = {steps, PATCH_SUMS / steps < ROW ? PATCH_SUMS / steps : ROW};
    const BfRun* first = products->runs + stint->first_run;
    tile += stint->output * products->output_stride;
    Prefetch prefetch = {
        (uintptr_t)(products->filters + (size_t)first->spectrum * BF_TILE_FLOATS) +
            products->filter_prefetch,
        steps * GROUP * sizeof(float) >> __builtin_ctz(products->steps),
        stint->has_new_input ? products->delay_prefetch : 0,
    };
    for (uint32_t step = 0; step < products->steps; step += (uint32_t)steps) {
        const size_t newest =
            products->newest + (step > products->newest ? products->depth : 0) - step;
        const uint32_t partitions = products->history + step + 1;
        for (size_t offset = 0; offset < BF_TILE_FLOATS; offset += patch.vectors * GROUP) {
            Complex sums[PATCH_SUMS];
            UNROLLED
            for (size_t k = 0; k < patch.steps * patch.vectors; ++k) {
                sums[k] = (Complex){splat(0), splat(0)};
            }
            for (const BfRun* at = first; at < first + stint->run_count; ++at) {
                BfRun run = *at;
                if (!products->awake[run.input]) {
                    continue;
                }
                if (steps == 1 && run.partition + run.count > partitions) {
                    if (run.partition >= partitions) {
                        continue;
                    }
                    run.count = partitions - run.partition;
                }
                sum_run(sums, patch, products, run, newest, offset, &prefetch);
            }
            store_sums(tile + step * products->step_stride + offset, products->step_stride, sums,
                       patch, stint->adds);
        }
    }
}

BF_HOT static void multiply(const BfProducts* shared, float* tile)
{
    const BfProducts products = *shared; // a copy, which stores to the sums cannot alias
    for (const BfStint* stint = products.stints; stint < products.stints + products.stint_count;
         ++stint) {
        if (products.steps % 2 || stint->reach > products.history + 1) {
            sum_runs(&products, stint, 1, tile);
        } else if (products.steps % PATCH_STEPS) {
            sum_runs(&products, stint, 2, tile);
        } else {
            sum_runs(&products, stint, PATCH_STEPS, tile);
        }
    }
}
