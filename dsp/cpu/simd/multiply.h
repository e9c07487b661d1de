// The sum of products. A patch of sums, some steps by some vectors of a tile, stays in registers
// while the filter spectra stream past.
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

// A stint is gone through once for each patch, and each time is a sweep.
typedef struct {
    Complex sums[PATCH_SUMS];
    size_t newest; // the slot of the patch's first step
    size_t offset; // floats into a tile
    // Filter spectra are asked for ahead of their use, a tile for as many products as there are
    // sweeps. So memory is kept busy through all of them.
    uintptr_t wanted;
    size_t sweeps;
    size_t wait; // products until the next request
    uintptr_t delay_lead;
} Sweep;

// Where an input's spectrum is for each step of a patch.
typedef struct {
    const float* x[PATCH_STEPS];
    const float* line;
    const float* last;
} Past;

INLINE Past past_of(const BfProducts* products, const BfRun* run, Patch patch, const Sweep* sweep)
{
    const size_t depth = products->depth;
    const float* line = products->delays + run->input * depth * BF_TILE_FLOATS + sweep->offset;
    const size_t slot = sweep->newest + run->partition;
    Past past = {{line + (slot < depth ? slot : slot - depth) * BF_TILE_FLOATS},
                 line,
                 line + (depth - 1) * BF_TILE_FLOATS};
    UNROLLED
    for (size_t s = 1; s < patch.steps; ++s) {
        past.x[s] = past.x[s - 1] == line ? past.last : past.x[s - 1] - BF_TILE_FLOATS;
    }
    return past;
}

INLINE void next_partition(Past* past, Patch patch)
{
    UNROLLED
    for (size_t s = patch.steps - 1; s > 0; --s) {
        past->x[s] = past->x[s - 1];
    }
    past->x[0] = past->x[0] == past->last ? past->line : past->x[0] + BF_TILE_FLOATS;
}

INLINE const float* filter_of(const BfProducts* products, const BfRun* run, size_t offset)
{
    return products->filters + run->spectrum * products->spectrum_stride +
           bf_spread((BfStrides){.line = products->line_stride}, offset);
}

// One product, of the input whose delay line is `further` floats on from that of `past`.
INLINE void accumulate(const BfProducts* products, const Past* past, size_t further, const float* h,
                       Patch patch, Sweep* sweep)
{
    const BfStrides strides = {.line = products->line_stride};
    if ((patch.steps < PATCH_STEPS && patch.vectors == TILE_VECTORS) || --sweep->wait == 0) {
        request_tile(sweep->wanted, strides.line);
        sweep->wanted += products->spectrum_stride * sizeof *h;
        sweep->wait = sweep->sweeps;
    }
    UNROLLED
    for (size_t j = 0; j < patch.vectors; ++j) {
        const size_t at = further + j * GROUP;
        if (j * GROUP % BF_LINE_FLOATS == 0) {
            request_vectors((uintptr_t)(past->x[0] + at) + sweep->delay_lead, 1);
        }
        const Complex b = {load(h + bf_spread(strides, j * GROUP)),
                           load(h + bf_spread(strides, j * GROUP + LANES))};
        UNROLLED
        for (size_t s = 0; s < patch.steps; ++s) {
            const Complex a = load_complex(past->x[s] + at);
            Complex* sum = &sweep->sums[s * patch.vectors + j];
            sum->re = multiply_subtract(a.im, b.im, multiply_add(a.re, b.re, sum->re));
            sum->im = multiply_add(a.im, b.re, multiply_add(a.re, b.im, sum->im));
        }
    }
}

// Partitions from `partitions` on are left out, though only of a patch of one step.
INLINE void sweep_runs(const BfProducts* products, const BfStint* stint, uint32_t partitions,
                       Patch patch, Sweep* sweep)
{
    const size_t stride = products->spectrum_stride;
    const BfRun* first = products->runs + stint->first_run;
    for (const BfRun* run = first; run < first + stint->run_count; ++run) {
        size_t count = products->awake[run->input] ? run->count : 0;
        if (patch.steps == 1 && run->partition + count > partitions) {
            count = run->partition < partitions ? partitions - run->partition : 0;
        }
        Past past = past_of(products, run, patch, sweep);
        const float* h = filter_of(products, run, sweep->offset);
        for (const float* end = h + count * stride; h < end; h += stride) {
            accumulate(products, &past, 0, h, patch, sweep);
            next_partition(&past, patch);
        }
    }
}

// Short runs cost more to begin than to sum. In a grid, one beginning serves all inputs.
INLINE void sweep_grid(const BfProducts* products, const BfStint* stint, Patch patch, Sweep* sweep)
{
    const size_t stride = products->spectrum_stride;
    const BfRun* first = products->runs + stint->first_run;
    const size_t count = first->count;
    const bool* awake = products->awake + first->input;
    Past past = past_of(products, first, patch, sweep);
    const float* filters = filter_of(products, first, sweep->offset);
    for (const float* end = filters + count * stride; filters < end; filters += stride) {
        const float* h = filters;
        size_t further = 0;
        for (const bool* at = awake; at < awake + stint->run_count; ++at) {
            if (*at) {
                accumulate(products, &past, further, h, patch, sweep);
            }
            h += count * stride;
            further += (size_t)products->depth * BF_TILE_FLOATS;
        }
        next_partition(&past, patch);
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

// All steps, in patches of `steps`. With more than one step in a patch, or as a grid, the stint
// must not reach past the history.
INLINE void sum_stint(const BfProducts* products, const BfStint* stint, size_t steps, bool as_grid,
                      float* tile)
{
    const Patch patch = {steps, PATCH_SUMS / steps < ROW ? PATCH_SUMS / steps : ROW};
    Sweep sweep;
    sweep.wanted = (uintptr_t)filter_of(products, products->runs + stint->first_run, 0) +
                   products->filter_prefetch;
    sweep.sweeps = products->steps / steps * (TILE_VECTORS / patch.vectors);
    sweep.wait = 1;
    sweep.delay_lead = stint->has_new_input ? products->delay_prefetch : 0;
    tile += stint->output * products->output_stride;
    for (uint32_t step = 0; step < products->steps; step += (uint32_t)steps) {
        sweep.newest = products->newest + (step > products->newest ? products->depth : 0) - step;
        for (sweep.offset = 0; sweep.offset < BF_TILE_FLOATS;
             sweep.offset += patch.vectors * GROUP) {
            UNROLLED
            for (size_t k = 0; k < patch.steps * patch.vectors; ++k) {
                sweep.sums[k] = (Complex){splat(0), splat(0)};
            }
            if (as_grid) {
                sweep_grid(products, stint, patch, &sweep);
            } else {
                sweep_runs(products, stint, products->history + step + 1, patch, &sweep);
            }
            store_sums(tile + step * products->step_stride + sweep.offset, products->step_stride,
                       sweep.sums, patch, stint->adds);
        }
    }
}

INLINE void sum_in_patches(const BfProducts* products, const BfStint* stint, bool as_grid,
                           float* tile)
{
    if (products->steps % 2 || (!as_grid && stint->reach > products->history + 1)) {
        sum_stint(products, stint, 1, as_grid, tile);
    } else if (products->steps % PATCH_STEPS) {
        sum_stint(products, stint, 2, as_grid, tile);
    } else {
        sum_stint(products, stint, PATCH_STEPS, as_grid, tile);
    }
}

// Apart, so that a call with no grid has less code to wait for.
__attribute__((noinline)) static void sum_grid(const BfProducts* shared, const BfStint* stint,
                                               float* tile)
{
    const BfProducts products = *shared;
    sum_in_patches(&products, stint, true, tile);
}

BF_HOT static void multiply(const BfProducts* shared, float* tile)
{
    const BfProducts products = *shared; // a copy, which stores to the sums cannot alias
    for (const BfStint* stint = products.stints; stint < products.stints + products.stint_count;
         ++stint) {
        if (stint->is_grid && stint->reach <= products.history + 1) {
            sum_grid(shared, stint, tile);
        } else {
            sum_in_patches(&products, stint, false, tile);
        }
    }
}
