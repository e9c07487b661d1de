// The CPU's inner loops, one table for each instruction set.
//
// Complex values lie in groups: `lanes` real parts, then `lanes` imaginary parts, so that products
// need no shuffle. A spectrum is a row of tiles of BF_TILE_BINS bins. Which bin lies where depends
// on the table, so a spectrum is only good for the table that made it.
#pragma once

#include "dsp/cpu/twiddles.h"
#include "dsp/plan/runs.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define BF_TILE_FLOATS (2 * BF_TILE_BINS)
#define BF_LINE_FLOATS 16U // a cache line
#define BF_TILE_LINES (BF_TILE_FLOATS / BF_LINE_FLOATS)

// How a spectrum is spread out: the floats from one tile to the next, and from one line of a tile.
typedef struct {
    size_t tile;
    size_t line;
} BfStrides;

// Where a spectrum's float lies, from its first.
static inline size_t bf_spread(BfStrides strides, size_t at)
{
    return at / BF_TILE_FLOATS * strides.tile +
           at % BF_TILE_FLOATS / BF_LINE_FLOATS * strides.line + at % BF_LINE_FLOATS;
}

// Floats from one cell of filter spectra to the next: a tile, unless its lines lie in streams.
static inline size_t bf_cell_stride(size_t line_stride)
{
    return line_stride == BF_LINE_FLOATS ? BF_TILE_FLOATS : BF_LINE_FLOATS;
}

// Floats between buffers that are walked together, so that they fall into different cache sets.
#define BF_SKEW (3 * BF_TILE_FLOATS)

#define BF_BUNDLE 8U // outputs that are multiplied together, and so read their inputs once

// Some of one output's runs, with about BF_MAX_RUN products. So few keep rounding errors small, and
// their spectra in the nearest cache: the filters' for all steps, and the inputs' for all outputs.
typedef struct {
    uint32_t first_run;
    uint32_t reach; // in partitions
    uint16_t run_count;
    uint8_t output;         // within the bundle
    bool adds : 1;          // to the sums of an earlier stint
    bool has_new_input : 1; // the stint before it read another
    bool is_grid : 1; // many short runs of the same partitions, with inputs and spectra in a row
} BfStint;

// One tile of the sums of products of a bundle of outputs, for a row of steps.
typedef struct {
    const float* filters; // this tile of the spectrum in the first cell
    const float* delays;  // this tile of each input's `depth` past spectra
    const BfRun* runs;
    const BfStint* stints; // the sums of an output with none are left alone
    const bool* awake;     // for each input: false if all its past spectra are zeros
    uint32_t stint_count;
    uint32_t depth;
    uint32_t newest;  // where the first step's spectrum is; older ones follow it, and wrap
    uint32_t history; // partitions past this one are left out of the first step
    uint32_t steps;
    // Bytes by which requests to memory run ahead of the two kinds of spectra.
    uint32_t filter_prefetch;
    uint32_t delay_prefetch;
    size_t step_stride;   // floats from one step's sums to the next's
    size_t output_stride; // and from one output's
    size_t line_stride;   // and from one line of a tile of `filters`
    bool is_brief;        // the job is too short for requests to memory to get ahead
} BfProducts;

typedef struct {
    uint32_t bad; // NaNs and infinities
    bool loud;    // some sample is neither of those, nor zero or denormal
} BfAdmitted;

// Buffers are aligned to a cache line, except those of `admit`, `is_quiet` and `mix`.
typedef struct {
    const char* name;
    uint32_t lanes;

    // The transform of executor.h. `scratch` holds twice the block.
    void (*forward)(const BfTwiddles* twiddles, const float* samples, float* scratch,
                    float* spectrum, BfStrides strides);

    // The inverse, not scaled; it spoils `spectrum`, whose tiles are adjacent. The first block of
    // the result plus `overlap`, which may be null, goes to `samples`, and the second to `tail`.
    void (*inverse)(const BfTwiddles* twiddles, float* spectrum, const float* overlap,
                    float* samples, float* tail);

    void (*multiply)(const BfProducts* products, float* tile);

    // Copies, with 0 for each NaN and infinity.
    BfAdmitted (*admit)(float* to, const float* from, size_t frames);

    // True if all are zero or denormal.
    bool (*is_quiet)(const float* samples, size_t frames);

    // The sum of at least one source. `to` may be one of them.
    void (*mix)(float* to, const float* const* sources, uint32_t count, size_t frames);
} BfKernels;

// The tables that this processor can run: plain C at index 0, then faster ones, then null.
const BfKernels* bf_kernels_at(uint32_t index);

const BfKernels* bf_kernels_best(void);
