// Checks every CPU kernel of every instruction set against its definition, and against plain C.
// It uses no test library, so that it can be cross-compiled and run under an emulator.

#include "dsp/base/memory.h"
#include "dsp/cpu/kernels.h"
#include "tests/support/random.h"

#include <complex.h>
#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define GUARD 12345.0F

enum {
    PADDING = 16,     // floats of GUARD after each buffer
    SPOT_CHECKS = 48, // bins of a large transform that are summed by the definition
};

static int passed;
static int failed;

static void expect(bool holds, const BfKernels* kernels, const char* what, size_t size)
{
    ++*(holds ? &passed : &failed);
    if (!holds) {
        printf("FAILED: %s: %s, at size %zu\n", kernels->name, what, size);
    }
}

static float* guarded(size_t count)
{
    float* floats = bf_floats_new(count + PADDING);
    if (!floats) {
        abort();
    }
    for (size_t i = 0; i < count + PADDING; ++i) {
        floats[i] = GUARD;
    }
    return floats;
}

static void release(float* floats, size_t count, const BfKernels* kernels)
{
    bool whole = true;
    for (size_t i = count; i < count + PADDING; ++i) {
        whole &= floats[i] == GUARD;
    }
    expect(whole, kernels, "writes stay inside the buffer", count);
    free(floats);
}

static size_t place_of(const BfKernels* kernels, size_t position)
{
    return position / kernels->lanes * 2 * kernels->lanes + position % kernels->lanes;
}

static double complex get(const BfKernels* kernels, const float* values, size_t position)
{
    const size_t at = place_of(kernels, position);
    return values[at] + (double complex)I * values[at + kernels->lanes];
}

static void put(const BfKernels* kernels, float* values, size_t position, double complex value)
{
    values[place_of(kernels, position)] = (float)creal(value);
    values[place_of(kernels, position) + kernels->lanes] = (float)cimag(value);
}

typedef struct {
    const BfKernels* kernels;
    size_t block;
    BfTwiddles twiddles;
    float* samples;
    float* tail;
    float* scratch;
    float* spectrum;
    size_t* positions; // of each bin
    // Each level of an FFT adds an independent error of under one rounding.
    double tolerance;
} Transform;

// e^(-2 pi i (2m + 1/2) t / 2B), with the phase reduced exactly.
static double complex basis(size_t block, uint64_t m, uint64_t t)
{
    const double turns = (double)((4 * m + 1) * t % (4 * block)) / (double)(4 * block);
    return cos(2 * M_PI * turns) - (double complex)I * sin(2 * M_PI * turns);
}

static void transform(Transform* f)
{
    f->kernels->forward(&f->twiddles, f->samples, f->scratch, f->spectrum,
                        (BfStrides){BF_TILE_FLOATS, BF_LINE_FLOATS});
}

// An impulse at t = 1 shows each position's own frequency. With the wrong sign of phase none of
// them would be a bin at all.
static bool find_bins(Transform* f)
{
    memset(f->samples, 0, f->block * sizeof(float));
    memset(f->positions, 0xff, f->block * sizeof(size_t));
    f->samples[1] = 1;
    transform(f);
    bool holds = true;
    for (size_t position = 0; position < f->block; ++position) {
        const double complex value = get(f->kernels, f->spectrum, position);
        const double bin = -carg(value) / (2 * M_PI) * (double)f->block - 0.25;
        const size_t m = (size_t)(lround(bin) + (long)f->block) % f->block;
        holds &= cabs(value - basis(f->block, m, 1)) < 4 * f->tolerance;
        holds &= f->positions[m] == SIZE_MAX;
        f->positions[m] = position;
    }
    expect(holds, f->kernels, "each bin is there once, with its own root of unity", f->block);
    return holds;
}

static double complex by_definition(const Transform* f, size_t m)
{
    double complex sum = 0;
    double complex phasor = 1;
    const double complex step = basis(f->block, m, 1);
    for (size_t t = 0; t < f->block; ++t) {
        sum += f->samples[t] * phasor;
        phasor *= step;
    }
    return sum;
}

static void check_tone(Transform* f, Random* random)
{
    // Away from both ends, where a real tone's mirror image would lie next to it.
    const size_t m = f->block / 8 + random_below(random, (uint32_t)f->block / 4);
    const double complex amplitude = cexp((double complex)I * 3 * random_sample(random));
    for (size_t t = 0; t < f->block; ++t) {
        f->samples[t] = (float)creal(amplitude * conj(basis(f->block, m, t)));
    }
    transform(f);
    const double complex found = get(f->kernels, f->spectrum, f->positions[m]);
    const double half = (double)f->block / 2;
    expect(cabs(found - half * amplitude) < 1, f->kernels, "a tone has its phase", f->block);
    expect(cabs(found - by_definition(f, m)) < half * f->tolerance, f->kernels,
           "a tone lands in its bin", f->block);
}

static void check_noise(Transform* f, Random* random)
{
    for (size_t t = 0; t < f->block; ++t) {
        f->samples[t] = random_sample(random);
    }
    transform(f);
    const size_t count = f->block <= 1024 ? f->block : SPOT_CHECKS;
    double error = 0;
    for (size_t k = 0; k < count; ++k) {
        const size_t m = count == f->block ? k : random_below(random, (uint32_t)f->block);
        error += pow(cabs(get(f->kernels, f->spectrum, f->positions[m]) - by_definition(f, m)), 2);
    }
    const double bin_energy = (double)f->block / 3;
    expect(sqrt(error / (double)count / bin_energy) < f->tolerance, f->kernels,
           "noise has the spectrum of the definition", f->block);
}

// After a transform.
static void check_streams(Transform* f)
{
    const size_t floats = 2 * f->block;
    const BfStrides strides = {BF_LINE_FLOATS, floats / BF_TILE_LINES};
    float* split = guarded(floats);
    f->kernels->forward(&f->twiddles, f->samples, f->scratch, split, strides);
    bool holds = true;
    for (size_t at = 0; at < floats; ++at) {
        holds &= split[bf_spread(strides, at)] == f->spectrum[at];
    }
    expect(holds, f->kernels, "a spectrum is the same in streams", f->block);
    release(split, floats, f->kernels);
}

// The spectrum is written from the definition, for one tap in each half of the result.
// Returns the energy of the error over that of the taps.
static double inverse_error(Transform* f, Random* random)
{
    const size_t early = random_below(random, (uint32_t)f->block);
    const size_t late = random_below(random, (uint32_t)f->block);
    for (size_t m = 0; m < f->block; ++m) {
        const double complex value =
            0.5 * basis(f->block, m, early) - 0.25 * basis(f->block, m, f->block + late);
        put(f->kernels, f->spectrum, f->positions[m], value / (double)f->block);
        f->scratch[m] = m == late ? 0.125F : 0.0F;
    }
    f->kernels->inverse(&f->twiddles, f->spectrum, f->scratch, f->samples, f->tail);
    double error = 0;
    for (size_t t = 0; t < f->block; ++t) {
        error += pow(f->samples[t] - (t == early ? 0.5 : 0) - f->scratch[t], 2);
        error += pow(f->tail[t] - (t == late ? -0.25 : 0), 2);
    }
    return error / (0.5 * 0.5 + 0.25 * 0.25);
}

// The tolerance is for a mean, and one small transform has too few roundings to show that.
static void check_inverse(Transform* f, Random* random)
{
    const int trials = f->block <= 4096 ? 16 : 1;
    double error = 0;
    for (int trial = 0; trial < trials; ++trial) {
        error += inverse_error(f, random) / trials;
    }
    expect(sqrt(error) < f->tolerance, f->kernels, "the inverse gives the signal", f->block);
}

static void check_transforms(const BfKernels* kernels, uint32_t block, Random* random)
{
    Transform f = {kernels,
                   block,
                   .samples = guarded(block),
                   .tail = guarded(block),
                   .scratch = guarded(2 * block),
                   .spectrum = guarded(2 * block),
                   .positions = malloc(block * sizeof(size_t)),
                   .tolerance = FLT_EPSILON / 2 * sqrt(log2(block))};
    BfArena arena = {0};
    if (!f.positions || !bf_twiddles_init(&f.twiddles, block, kernels->lanes, &arena)) {
        abort();
    }
    if (find_bins(&f)) {
        check_tone(&f, random);
        check_noise(&f, random);
        check_streams(&f);
        check_inverse(&f, random);
    }
    bf_arena_free(&arena);
    release(f.samples, block, kernels);
    release(f.tail, block, kernels);
    release(f.scratch, 2 * block, kernels);
    release(f.spectrum, 2 * block, kernels);
    free(f.positions);
}

enum {
    DEPTH = 40,
    SPECTRA = 64,
};

// Small whole numbers, so that every sum is exact and all tables must agree to the bit.
static float* whole_numbers(const BfKernels* kernels, size_t tiles, uint64_t salt)
{
    Random random = random_new(salt);
    float* values = guarded(tiles * BF_TILE_FLOATS);
    for (size_t position = 0; position < tiles * BF_TILE_BINS; ++position) {
        const double re = random_below(&random, 65) - 32.0;
        put(kernels, values, position, re + (double complex)I * (random_below(&random, 65) - 32.0));
    }
    return values;
}

// The same numbers, with each line of a tile in a stream of its own.
static float* in_streams(const float* filters)
{
    float* split = guarded(SPECTRA * BF_TILE_FLOATS);
    for (size_t at = 0; at < SPECTRA * BF_TILE_FLOATS; ++at) {
        split[bf_spread((BfStrides){BF_LINE_FLOATS, SPECTRA * BF_LINE_FLOATS}, at)] = filters[at];
    }
    return split;
}

// Output 0 has all the runs, in three stints, and output 1 all but the first two.
static void check_multiply(const BfKernels* kernels, uint32_t newest, uint32_t history,
                           uint32_t steps)
{
    static const BfRun runs[] = {{0, 0, 32, 0},  {0, 32, 8, 32}, {1, 5, 1, 63},
                                 {1, 9, 23, 40}, {0, 3, 2, 7},   {1, 3, 2, 9}};
    static const BfStint stints[] = {{0, 32, 1, 0, false, true, false},
                                     {2, 32, 2, 1, false, true, false},
                                     {1, 40, 3, 0, true, false, false},
                                     {4, 5, 2, 0, true, true, true},
                                     {4, 5, 2, 1, true, false, true}};
    const bool is_split = newest % 2;
    const bool awake[] = {history % 5 != 1, true};
    const size_t floats = 2 * steps * BF_TILE_FLOATS;
    float* filters = whole_numbers(kernels, SPECTRA, 1);
    float* split = in_streams(filters);
    float* delays = whole_numbers(kernels, 2 * DEPTH, 2);
    float* tile = guarded(floats);
    kernels->multiply(&(BfProducts){is_split ? split : filters, delays, runs, stints, awake, 5,
                                    DEPTH, newest, history, steps, 0, 0, BF_TILE_FLOATS, floats / 2,
                                    (is_split ? SPECTRA : 1) * BF_LINE_FLOATS, newest % 2},
                      tile);
    bool holds = true;
    for (size_t position = 0; position < floats / 2; ++position) {
        const size_t output = position / BF_TILE_BINS / steps;
        const size_t step = position / BF_TILE_BINS % steps;
        const size_t bin = position % BF_TILE_BINS;
        double complex sum = 0;
        for (const BfRun* run = runs + 2 * output; run < runs + 6; ++run) {
            for (size_t k = 0;
                 awake[run->input] && k < run->count && run->partition + k <= history + step; ++k) {
                const size_t slot =
                    run->input * DEPTH + (DEPTH + newest - step + run->partition + k) % DEPTH;
                sum += get(kernels, delays, slot * BF_TILE_BINS + bin) *
                       get(kernels, filters, (run->spectrum + k) * BF_TILE_BINS + bin);
            }
        }
        holds &= get(kernels, tile, position) == sum;
    }
    expect(holds, kernels, "the products sum as complex numbers do", history);
    free(filters);
    free(split);
    free(delays);
    release(tile, floats, kernels);
}

static void check_samples(const BfKernels* kernels, uint32_t frames, Random* random)
{
    const BfKernels* plain = bf_kernels_at(0);
    const float odd[] = {NAN, INFINITY, -INFINITY, 1e-40F, -0.0F, FLT_MAX, FLT_MIN};
    float from[160] = {0};
    float expected[160];
    float* to = guarded(frames + 1);
    const size_t bytes = frames * sizeof(float);
    for (size_t k = 0; frames && k < sizeof odd / sizeof *odd; ++k) {
        const size_t at = 1 + random_below(random, frames);
        from[at] = odd[k];
        const BfAdmitted admitted = kernels->admit(to + 1, from + 1, frames);
        plain->admit(expected, from + 1, frames);
        expect(admitted.bad == !isfinite(odd[k]) && admitted.loud == (isnormal(odd[k]) != 0) &&
                   to[at] == (isfinite(odd[k]) ? odd[k] : 0) &&
                   memcmp(to + 1, expected, bytes) == 0,
               kernels, "only finite samples are admitted", frames);
        expect(kernels->is_quiet(from + 1, frames) == (fabsf(odd[k]) < FLT_MIN), kernels,
               "only zeros and denormals are quiet", frames);
        from[at] = 0;
    }
    for (size_t t = 0; t < 160; ++t) {
        from[t] = random_sample(random);
    }
    const float* const sources[] = {from + 1, from + 2, from + 7};
    kernels->mix(to + 1, sources, 3, frames);
    plain->mix(expected, sources, 3, frames);
    bool holds = memcmp(to + 1, expected, bytes) == 0;
    for (size_t t = 0; t < frames; ++t) {
        holds &= to[t + 1] == from[t + 1] + from[t + 2] + from[t + 7];
    }
    expect(holds, kernels, "the mix is the sum", frames);
    release(to, frames + 1, kernels);
}

// With a name as argument, checks only that table, and fails if it is not there.
int main(int argc, char** argv)
{
    printf("BINFOLD_SEED=%" PRIu64 "\n", test_seed());
    for (uint32_t level = 0; bf_kernels_at(level); ++level) {
        const BfKernels* kernels = bf_kernels_at(level);
        if (argc > 1 && strcmp(argv[1], kernels->name) != 0) {
            continue;
        }
        printf("Checking %s\n", kernels->name);
        Random random = random_new(level);
        for (uint32_t block = BF_MIN_BLOCK; block <= BF_MAX_BLOCK; block *= 2) {
            check_transforms(kernels, block, &random);
        }
        for (uint32_t history = 0; history <= DEPTH; ++history) {
            for (uint32_t steps = 1; steps <= 8; steps += steps < 4 ? 1 : 4) {
                check_multiply(kernels, random_below(&random, DEPTH), history, steps);
            }
        }
        for (uint32_t frames = 0; frames <= 150; ++frames) {
            check_samples(kernels, frames, &random);
        }
    }
    printf("%d passed, %d failed\n", passed, failed);
    return failed || !passed ? EXIT_FAILURE : EXIT_SUCCESS;
}
