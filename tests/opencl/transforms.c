#include "tests/opencl/transforms.h"

#include "helpers/opencl/transform.h"
#include "tests/support/signals.h"
#include "tests/support/suite.h"

#include <complex.h>
#include <math.h>
#include <stdlib.h>

// A batch is a tone, then noise. The definition gives all of the tone's values in closed form, and
// is summed term by term for some of the noise's.
enum {
    TONE,
    NOISE,
    BATCH
};
#define SUMMED_TERMS (1U << 20)

// Each of up to 18 levels adds about 2^-24 of relative error, which comes to -132 dB.
#define TRANSFORM_DB (-131.0)

typedef struct {
    double error;
    double signal;
} Residual;

typedef struct {
    uint32_t block;
    uint32_t bin; // the tone's
    double phase;
    double complex* turns; // e^(-2 pi i k / 4B), for k below 4B
    float* samples;
    float complex* spectra;
    Random random;
} Case;

static Case case_new(uint32_t block)
{
    Case self = {
        .block = block,
        .turns = malloc((size_t)4 * block * sizeof(double complex)),
        .samples = calloc((size_t)BATCH * block, sizeof(float)),
        .spectra = calloc((size_t)BATCH * block, sizeof(float complex)),
        .random = random_new(block),
    };
    ck_assert(self.turns && self.samples && self.spectra);
    self.bin = random_below(&self.random, block);
    self.phase = 1 + random_sample(&self.random) / 2; // well clear of its own negative
    for (uint32_t k = 0; k < 4 * block; ++k) {
        self.turns[k] = k < block ? cexp(-M_PI / 2 * k / block * I) : self.turns[k - block] * -I;
    }
    return self;
}

static void case_free(Case* self)
{
    free(self->turns);
    free(self->samples);
    free(self->spectra);
}

// e^(-2 pi i (2m + 1/2) t / 2B)
static double complex basis(const Case* self, uint32_t m, uint32_t t)
{
    return self->turns[(4 * m + 1) * t & (4 * self->block - 1)];
}

// Bins are in bit-reversed order, and then dealt out within each strip as kernels/fft.cl says.
static uint32_t place_of(const Case* self, uint32_t m)
{
    uint32_t reversed = 0;
    for (uint32_t bit = 1; bit < self->block; bit *= 2) {
        reversed = reversed * 2 + ((m & bit) != 0);
    }
    const uint32_t item = reversed / 8 % 8;
    const uint32_t pair = reversed / 2 % 4;
    return reversed / BF_STRIP_BINS * BF_STRIP_BINS + pair * 16 + item * 2 + reversed % 2;
}

static void add_difference(Residual* residual, double complex actual, double complex exact)
{
    residual->error += creal((actual - exact) * conj(actual - exact));
    residual->signal += creal(exact * conj(exact));
}

static void assert_small(Residual residual, const char* what, uint32_t block)
{
    const double db = 10 * log10(residual.error / residual.signal);
    ck_assert_msg(db <= TRANSFORM_DB, "%s, %u points: %.1f dB", what, block, db);
}

// Every index, or an odd stride of them where that would be slow.
static uint32_t summed_stride(uint32_t block)
{
    const uint64_t stride = (uint64_t)block * block / SUMMED_TERMS;
    return (uint32_t)(stride < block / 32 ? stride : block / 32) | 1;
}

static void transform(BfDevice* device, Case* self, bool forward)
{
    const size_t sample_bytes = (size_t)BATCH * self->block * sizeof(float);
    BfCommands commands;
    bf_commands_init(&commands, bf_cl_device(device));
    cl_mem samples = bf_commands_buffer(&commands, sample_bytes, self->samples);
    cl_mem spectra = bf_commands_buffer(&commands, 2 * sample_bytes, self->spectra);
    const BfBatch batch = bf_batch_new(&commands, self->block, BATCH);
    if (forward) {
        const BfRings rings = {
            .strips = self->block / BF_STRIP_BINS, .rings = BATCH, .slots = 1, .steps = 1};
        bf_forward_begin(&commands, batch, samples);
        bf_forward_finish(&commands, batch, samples, spectra, rings);
        bf_commands_read(&commands, spectra, 2 * sample_bytes, self->spectra);
    } else {
        bf_inverse(&commands, batch, spectra, samples);
        bf_commands_read(&commands, samples, sample_bytes, self->samples);
    }
    BfError error;
    assert_ok(bf_commands_status(&commands, &error), error);
    bf_buffer_free(batch.between);
    bf_buffer_free(spectra);
    bf_buffer_free(samples);
    bf_commands_destroy(&commands);
}

// The forward transform leaves its spectra's strips interleaved.
static float complex forward_bin(const Case* self, uint32_t which, uint32_t m)
{
    const uint32_t place = place_of(self, m);
    return self
        ->spectra[(place / BF_STRIP_BINS * BATCH + which) * BF_STRIP_BINS + place % BF_STRIP_BINS];
}

void check_forward(BfDevice* device, uint32_t block)
{
    Case self = case_new(block);
    const double complex amplitude = cexp(self.phase * I);
    float* noise = self.samples + (size_t)NOISE * block;
    for (uint32_t t = 0; t < block; ++t) {
        self.samples[t] = (float)creal(amplitude * conj(basis(&self, self.bin, t)));
        noise[t] = random_sample(&self.random);
    }
    transform(device, &self, true);

    // The tone lands in its bin with its phase. Its negative frequency lies between bins, and adds
    // a geometric series to each.
    Residual tone = {0};
    for (uint32_t m = 0; m < block; ++m) {
        const double complex ratio = basis(&self, m, 1) * basis(&self, self.bin, 1);
        add_difference(&tone, forward_bin(&self, TONE, m),
                       (m == self.bin) * amplitude * block / 2 + conj(amplitude) / (1 - ratio));
    }
    assert_small(tone, "a tone's spectrum", block);

    Residual summed = {0};
    for (uint32_t m = 0; m < block; m += summed_stride(block)) {
        double complex exact = 0;
        for (uint32_t t = 0; t < block; ++t) {
            exact += noise[t] * basis(&self, m, t);
        }
        add_difference(&summed, forward_bin(&self, NOISE, m), exact);
    }
    assert_small(summed, "the spectrum of noise", block);
    case_free(&self);
}

void check_inverse(BfDevice* device, uint32_t block)
{
    Case self = case_new(block);
    const float complex amplitude = cexpf((float)self.phase * I);
    float complex* noise = malloc(block * sizeof *noise);
    ck_assert(noise);
    self.spectra[place_of(&self, self.bin)] = amplitude;
    for (uint32_t m = 0; m < block; ++m) {
        const float real = random_sample(&self.random);
        noise[m] = real + random_sample(&self.random) * I;
        self.spectra[NOISE * block + place_of(&self, m)] = noise[m];
    }
    transform(device, &self, false);

    Residual tone = {0};
    for (uint32_t t = 0; t < block; ++t) {
        add_difference(&tone, self.samples[t], creal(amplitude * conj(basis(&self, self.bin, t))));
    }
    assert_small(tone, "the tone of one bin", block);

    Residual summed = {0};
    for (uint32_t t = 0; t < block; t += summed_stride(block)) {
        double exact = 0;
        for (uint32_t m = 0; m < block; ++m) {
            const double complex turn = basis(&self, m, t);
            exact += crealf(noise[m]) * creal(turn) + cimagf(noise[m]) * cimag(turn);
        }
        add_difference(&summed, self.samples[NOISE * block + t], exact);
    }
    assert_small(summed, "the samples of a spectrum of noise", block);
    free(noise);
    case_free(&self);
}
