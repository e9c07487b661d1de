// Times a forward and an inverse transform of a zero-padded real block: ours, and FFTW's with
// measured plans. Prints one JSON object for each size, in nanoseconds a point for the pair.

#include "dsp/base/clock.h"
#include "dsp/base/memory.h"
#include "dsp/cpu/kernels.h"
#include "dsp/plan/noise.h"

#include <fftw3.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    ROUNDS = 15,
    POINTS_A_ROUND = 1 << 21,
};

typedef struct {
    size_t block;
    float* padded;
    float* spectrum;
    float* scratch;
    float* result;
    const BfKernels* kernels;
    BfTwiddles twiddles;
    fftwf_plan forward;
    fftwf_plan inverse;
} Bench;

static void run_ours(const Bench* b)
{
    b->kernels->forward(&b->twiddles, b->padded, b->scratch, b->spectrum,
                        (BfStrides){BF_TILE_FLOATS, BF_LINE_FLOATS});
    b->kernels->inverse(&b->twiddles, b->spectrum, NULL, b->result, b->result + b->block);
}

static void run_fftw(const Bench* b)
{
    fftwf_execute(b->forward);
    fftwf_execute(b->inverse);
}

// Exits unless the result is the padded block times `scale`.
static double time_pair(const Bench* b, void (*run)(const Bench*), size_t scale)
{
    const size_t repeats = POINTS_A_ROUND / (2 * b->block);
    const uint64_t start = bf_now();
    for (size_t r = 0; r < repeats; ++r) {
        run(b);
    }
    const uint64_t elapsed = bf_now() - start;
    for (size_t t = 0; t < 2 * b->block; ++t) {
        if (!(fabsf(b->result[t] / (float)scale - b->padded[t]) < 1e-5F)) {
            fprintf(stderr, "a transform of %zu points is wrong\n", 2 * b->block);
            exit(EXIT_FAILURE);
        }
    }
    return (double)elapsed / POINTS_A_ROUND;
}

static double median(double* values)
{
    bf_sort_times(values, ROUNDS);
    return values[ROUNDS / 2];
}

static void measure(uint32_t block)
{
    const uint32_t points = 2 * block;
    Bench b = {block,
               bf_floats_new(points),
               bf_floats_new(points + 2),
               bf_floats_new(points),
               bf_floats_new(points),
               .kernels = bf_kernels_best()};
    BfArena arena = {0};
    if (!b.padded || !b.spectrum || !b.scratch || !b.result ||
        !bf_twiddles_init(&b.twiddles, block, b.kernels->lanes, &arena)) {
        abort();
    }
    fftwf_complex* bins = (fftwf_complex*)b.spectrum;
    b.forward = fftwf_plan_dft_r2c_1d((int)points, b.padded, bins, FFTW_MEASURE);
    b.inverse = fftwf_plan_dft_c2r_1d((int)points, bins, b.result, FFTW_MEASURE);
    for (uint32_t t = 0; t < points; ++t) {
        b.padded[t] = t < block ? (float)sin(0.1 * t * t) : 0;
    }
    double ours[ROUNDS];
    double theirs[ROUNDS];
    for (int round = 0; round < ROUNDS; ++round) {
        ours[round] = time_pair(&b, run_ours, block);
        theirs[round] = time_pair(&b, run_fftw, points);
    }
    printf("{\"points\": %u, \"binfold_ns\": %.3f, \"fftw_ns\": %.3f}\n", points, median(ours),
           median(theirs));
    fftwf_destroy_plan(b.forward);
    fftwf_destroy_plan(b.inverse);
    bf_arena_free(&arena);
    free(b.padded);
    free(b.spectrum);
    free(b.scratch);
    free(b.result);
}

int main(void)
{
    for (uint32_t block = 64; block <= 32768; block *= 2) {
        measure(block);
    }
    return EXIT_SUCCESS;
}
