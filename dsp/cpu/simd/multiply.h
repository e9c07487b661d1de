// The sum of products. A patch of sums, some steps by some vectors of a tile, stays in registers
// while the filter spectra stream past.
#pragma once

#include "dsp/base/fetch.h"
#include "dsp/cpu/kernels.h"
#include "dsp/cpu/simd/vector.h"

enum {
    PATCH_STEPS = 4,
    PATCH_SUMS = REGISTERS / 4, // complex vectors: half of the registers
};

// These are constants wherever a patch is summed, so that its loops unroll.
typedef struct {
    size_t steps;
    size_t vectors;
    bool is_grid;   // see lap_grid()
    bool is_packed; // the lines of a filter's tile lie together, and the next partition's follow
} Patch;

// A stint is gone through once for each patch, and each time is a lap.
typedef struct {
    Complex sums[PATCH_SUMS];
    size_t newest; // the slot of the patch's first step
    size_t offset; // floats into a tile
    // Filter spectra are asked for ahead of their use, a tile for as many products as there are
    // laps. So memory is kept busy through all of them.
    uintptr_t wanted;
    size_t pace; // bytes for each product, if they are packed
    size_t laps;
    size_t wait; // products until the next request, if they are not
    uintptr_t delay_lead;
} Lap;

// Where an input's spectrum is for each step of a patch.
typedef struct {
    const float* x[PATCH_STEPS];
    const float* line;
    const float* last;
} Past;

// Of the spectrum that a run's first partition multiplies.
INLINE size_t slot_of(const BfProducts* products, const BfRun* run, size_t newest)
{
    const size_t slot = newest + run->partition;
    return slot < products->depth ? slot : slot - products->depth;
}

INLINE Past past_of(const BfProducts* products, const BfRun* run, Patch patch, const Lap* lap)
{
    const size_t depth = products->depth;
    const float* line = products->delays + run->input * depth * BF_TILE_FLOATS + lap->offset;
    Past past = {{line + slot_of(products, run, lap->newest) * BF_TILE_FLOATS},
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
    return products->filters + run->spectrum * bf_cell_stride(products->line_stride) +
           bf_spread((BfStrides){.line = products->line_stride}, offset);
}

// For a brief job, whose first lap would overtake the requests that go with it.
INLINE void request_run(const BfProducts* products, const BfRun* run)
{
    const size_t tile_bytes = BF_TILE_FLOATS * sizeof(float);
    const float* line = products->delays + (size_t)run->input * products->depth * BF_TILE_FLOATS;
    const size_t slot = slot_of(products, run, products->newest);
    const size_t unwrapped =
        products->depth - slot < run->count ? products->depth - slot : run->count;
    bf_fetch(filter_of(products, run, 0), run->count * tile_bytes);
    bf_fetch(line + slot * BF_TILE_FLOATS, unwrapped * tile_bytes);
    bf_fetch(line, (run->count - unwrapped) * tile_bytes);
}

// One product, of the input whose delay line is `further` floats on from that of `past`.
INLINE void accumulate(const BfProducts* products, const Past* past, size_t further, const float* h,
                       Patch patch, Lap* lap)
{
    const BfStrides strides = {.line = products->line_stride};
    if (patch.is_packed) {
        request_vectors(lap->wanted, patch.vectors);
        lap->wanted += lap->pace;
    } else if ((patch.steps < PATCH_STEPS && patch.vectors == TILE_VECTORS) || --lap->wait == 0) {
        request_tile(lap->wanted, strides.line);
        lap->wanted += bf_cell_stride(products->line_stride) * sizeof *h;
        lap->wait = lap->laps;
    }
    UNROLLED
    for (size_t j = 0; j < patch.vectors; ++j) {
        const size_t at = further + j * GROUP;
        if (j * GROUP % BF_LINE_FLOATS == 0) {
            request_vectors((uintptr_t)(past->x[0] + at) + lap->delay_lead, 1);
        }
        const Complex b = {load(h + bf_spread(strides, j * GROUP)),
                           load(h + bf_spread(strides, j * GROUP + LANES))};
        UNROLLED
        for (size_t s = 0; s < patch.steps; ++s) {
            const Complex a = load_complex(past->x[s] + at);
            Complex* sum = &lap->sums[s * patch.vectors + j];
            sum->re = multiply_subtract(a.im, b.im, multiply_add(a.re, b.re, sum->re));
            sum->im = multiply_add(a.im, b.re, multiply_add(a.re, b.im, sum->im));
        }
    }
}

// Partitions from `partitions` on are left out, though only of a patch of one step.
INLINE void lap_runs(const BfProducts* products, const BfStint* stint, uint32_t partitions,
                     Patch patch, Lap* lap)
{
    const size_t stride = bf_cell_stride(products->line_stride);
    const BfRun* first = products->runs + stint->first_run;
    for (const BfRun* run = first; run < first + stint->run_count; ++run) {
        size_t count = products->awake[run->input] ? run->count : 0;
        if (patch.steps == 1 && run->partition + count > partitions) {
            count = run->partition < partitions ? partitions - run->partition : 0;
        }
        Past past = past_of(products, run, patch, lap);
        const float* h = filter_of(products, run, lap->offset);
        for (const float* end = h + count * stride; h < end; h += stride) {
            accumulate(products, &past, 0, h, patch, lap);
            next_partition(&past, patch);
        }
    }
}

// Short runs cost more to begin than to sum. In a grid, one beginning serves all inputs.
INLINE void lap_grid(const BfProducts* products, const BfStint* stint, Patch patch, Lap* lap)
{
    const size_t stride = bf_cell_stride(products->line_stride);
    const BfRun* first = products->runs + stint->first_run;
    const size_t count = first->count;
    const bool* awake = products->awake + first->input;
    Past past = past_of(products, first, patch, lap);
    const float* filters = filter_of(products, first, lap->offset);
    for (const float* end = filters + count * stride; filters < end; filters += stride) {
        const float* h = filters;
        size_t further = 0;
        for (const bool* at = awake; at < awake + stint->run_count; ++at) {
            if (*at) {
                accumulate(products, &past, further, h, patch, lap);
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
INLINE void sum_stint(const BfProducts* products, const BfStint* stint, size_t steps, Patch patch,
                      float* tile)
{
    patch.steps = steps;
    patch.vectors = PATCH_SUMS / steps < ROW ? PATCH_SUMS / steps : ROW;
    Lap lap;
    const BfRun* first = products->runs + stint->first_run;
    if (patch.is_packed && patch.vectors < TILE_VECTORS && products->is_brief) {
        request_run(products, first);
    }
    lap.wanted = (uintptr_t)filter_of(products, first, 0) + products->filter_prefetch;
    lap.laps = products->steps / steps * (TILE_VECTORS / patch.vectors);
    lap.pace = steps * patch.vectors * sizeof(Complex) >> __builtin_ctz(products->steps);
    lap.wait = 1;
    lap.delay_lead = stint->has_new_input ? products->delay_prefetch : 0;
    tile += stint->output * products->output_stride;
    for (uint32_t step = 0; step < products->steps; step += (uint32_t)steps) {
        lap.newest = products->newest + (step > products->newest ? products->depth : 0) - step;
        for (lap.offset = 0; lap.offset < BF_TILE_FLOATS; lap.offset += patch.vectors * GROUP) {
            UNROLLED
            for (size_t k = 0; k < patch.steps * patch.vectors; ++k) {
                lap.sums[k] = (Complex){splat(0), splat(0)};
            }
            if (patch.is_grid) {
                lap_grid(products, stint, patch, &lap);
            } else {
                lap_runs(products, stint, products->history + step + 1, patch, &lap);
            }
            store_sums(tile + step * products->step_stride + lap.offset, products->step_stride,
                       lap.sums, patch, stint->adds);
        }
    }
}

// `kind` has all of a patch but its size.
INLINE void sum_in_patches(const BfProducts* products, const BfStint* stint, Patch kind,
                           float* tile)
{
    if (products->steps % 2 || (!kind.is_grid && stint->reach > products->history + 1)) {
        sum_stint(products, stint, 1, kind, tile);
    } else if (products->steps % PATCH_STEPS) {
        sum_stint(products, stint, 2, kind, tile);
    } else {
        sum_stint(products, stint, PATCH_STEPS, kind, tile);
    }
}

// A matrix's two ways are apart, so that a plugin's call has less code to wait for.
__attribute__((noinline)) static void sum_grid(const BfProducts* shared, const BfStint* stint,
                                               float* tile)
{
    const BfProducts products = *shared;
    sum_in_patches(&products, stint, (Patch){.is_grid = true}, tile);
}

__attribute__((noinline)) static void sum_streams(const BfProducts* shared, const BfStint* stint,
                                                  float* tile)
{
    const BfProducts products = *shared;
    sum_in_patches(&products, stint, (Patch){0}, tile);
}

BF_HOT static void multiply(const BfProducts* shared, float* tile)
{
    // A copy, which stores to the sums cannot alias, and whose strides the compiler knows.
    BfProducts packed = *shared;
    packed.line_stride = BF_LINE_FLOATS;
    for (const BfStint* stint = packed.stints; stint < packed.stints + packed.stint_count;
         ++stint) {
        if (stint->is_grid && stint->reach <= packed.history + 1) {
            sum_grid(shared, stint, tile);
        } else if (shared->line_stride != packed.line_stride) {
            sum_streams(shared, stint, tile);
        } else {
            sum_in_patches(&packed, stint, (Patch){.is_packed = true}, tile);
        }
    }
}
