#include "dsp/filter/dft.h"

#include "dsp/base/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    SMALLEST_SIZE = 8,
    FINE_TWIDDLES = 256,
};

static BfComplex sum(BfComplex a, BfComplex b)
{
    return (BfComplex){a.re + b.re, a.im + b.im};
}

static BfComplex difference(BfComplex a, BfComplex b)
{
    return (BfComplex){a.re - b.re, a.im - b.im};
}

static BfComplex conjugate(BfComplex a)
{
    return (BfComplex){a.re, -a.im};
}

static BfComplex times_minus_i(BfComplex a)
{
    return (BfComplex){a.im, -a.re};
}

// e^(-2 pi i k / size) for the first half turn. Most are the product of two exact ones, which is
// far cheaper than a sine and as good to the last bit or two.
static void fill_twiddles(BfComplex* twiddles, size_t size)
{
    for (size_t k = 0; k < size / 2; ++k) {
        const size_t fine = k % FINE_TWIDDLES;
        if (fine == 0 || fine == k) {
            const double angle = -2 * M_PI * (double)k / (double)size;
            twiddles[k] = (BfComplex){cos(angle), sin(angle)};
        } else {
            twiddles[k] = bf_complex_product(twiddles[k - fine], twiddles[fine]);
        }
    }
}

BfStatus bf_dft_new(size_t least, BfDft** dft, BfError* error)
{
    *dft = NULL;
    BF_TRY(bf_memory_check((uint64_t)least * 8 * sizeof(double), "a transform of the whole filter",
                           error));
    size_t size = SMALLEST_SIZE;
    while (size < least) {
        size *= 2;
    }
    BfDft* made = calloc(1, sizeof *made);
    if (!made) {
        return BF_FAIL_MEMORY(error);
    }
    made->size = size;
    made->bin_count = size / 2 + 1;
    made->samples = calloc(size, sizeof *made->samples);
    made->bins = calloc(made->bin_count, sizeof *made->bins);
    made->kept = calloc(made->bin_count, sizeof *made->kept);
    made->twiddles = calloc(size / 2, sizeof *made->twiddles);
    made->scratch = calloc(size / 2, sizeof *made->scratch);
    if (!made->samples || !made->bins || !made->kept || !made->twiddles || !made->scratch) {
        bf_dft_free(made);
        return BF_FAIL_MEMORY(error);
    }
    fill_twiddles(made->twiddles, size);
    *dft = made;
    return BF_OK;
}

void bf_dft_free(BfDft* dft)
{
    if (!dft) {
        return;
    }
    free(dft->samples);
    free(dft->bins);
    free(dft->kept);
    free(dft->twiddles);
    free(dft->scratch);
    free(dft);
}

// One Stockham pass: `stride` interleaved transforms of `length` points become four times as many
// of a quarter the length.
static void radix4_pass(const BfComplex* twiddles, size_t length, size_t stride,
                        const BfComplex* restrict from, BfComplex* restrict to)
{
    const size_t quarter = length / 4 * stride;
    for (size_t p = 0; p < quarter; p += stride) {
        const BfComplex w1 = twiddles[2 * p];
        const BfComplex w2 = bf_complex_product(w1, w1);
        const BfComplex w3 = bf_complex_product(w1, w2);
        for (size_t q = 0; q < stride; ++q) {
            const BfComplex* in = from + p + q;
            BfComplex* out = to + 4 * p + q;
            const BfComplex even_sum = sum(in[0], in[2 * quarter]);
            const BfComplex even_difference = difference(in[0], in[2 * quarter]);
            const BfComplex odd_sum = sum(in[quarter], in[3 * quarter]);
            const BfComplex turned = times_minus_i(difference(in[quarter], in[3 * quarter]));
            out[0] = sum(even_sum, odd_sum);
            out[stride] = bf_complex_product(w1, sum(even_difference, turned));
            out[2 * stride] = bf_complex_product(w2, difference(even_sum, odd_sum));
            out[3 * stride] = bf_complex_product(w3, difference(even_difference, turned));
        }
    }
}

// The complex transform of the first size / 2 bins. Returns the buffer that holds the result.
static const BfComplex* transform_bins(BfDft* dft)
{
    BfComplex* from = dft->bins;
    BfComplex* to = dft->scratch;
    size_t length = dft->size / 2;
    size_t stride = 1;
    for (; length >= 4; length /= 4, stride *= 4) {
        radix4_pass(dft->twiddles, length, stride, from, to);
        BfComplex* const spent = from;
        from = to;
        to = spent;
    }
    for (size_t q = 0; length == 2 && q < stride; ++q) {
        const BfComplex first = from[q];
        from[q] = sum(first, from[q + stride]);
        from[q + stride] = difference(first, from[q + stride]);
    }
    return from;
}

// The even samples go through the complex transform as real parts and the odd ones as imaginary
// parts. This separates bins k and size / 2 - k of that into those of the real transform; with its
// inputs conjugated, it also joins them again. It doubles them, for `scale` to make up.
static void untangle(BfDft* dft, size_t k, BfComplex low, BfComplex high, double scale)
{
    const BfComplex even = sum(low, conjugate(high));
    const BfComplex odd =
        bf_complex_product(dft->twiddles[k], times_minus_i(difference(low, conjugate(high))));
    dft->bins[k] = (BfComplex){scale * (even.re + odd.re), scale * (even.im + odd.im)};
    dft->bins[dft->size / 2 - k] =
        (BfComplex){scale * (even.re - odd.re), scale * (odd.im - even.im)};
}

void bf_dft_forward(BfDft* dft)
{
    const size_t half = dft->size / 2;
    memcpy(dft->bins, dft->samples, dft->size * sizeof *dft->samples);
    const BfComplex* packed = transform_bins(dft);
    for (size_t k = 0; k <= half / 2; ++k) {
        untangle(dft, k, packed[k], packed[k ? half - k : 0], 0.5);
    }
}

void bf_dft_forward_taps(BfDft* dft, const float* taps, size_t count)
{
    for (size_t t = 0; t < dft->size; ++t) {
        dft->samples[t] = t < count ? taps[t] : 0;
    }
    for (size_t first = dft->size; first < count; first += dft->size) {
        const size_t length = count - first < dft->size ? count - first : dft->size;
        for (size_t t = 0; t < length; ++t) {
            dft->samples[t] += taps[first + t];
        }
    }
    bf_dft_forward(dft);
}

void bf_dft_keep(BfDft* dft)
{
    memcpy(dft->kept, dft->bins, dft->bin_count * sizeof *dft->bins);
}

// The inverse is the forward transform between two conjugations.
void bf_dft_inverse(BfDft* dft)
{
    const size_t half = dft->size / 2;
    const double scale = 1 / (double)dft->size;
    for (size_t k = 0; k <= half / 2; ++k) {
        untangle(dft, k, conjugate(dft->bins[k]), conjugate(dft->bins[half - k]), scale);
    }
    const BfComplex* packed = transform_bins(dft);
    for (size_t t = 0; t < half; ++t) {
        dft->samples[2 * t] = packed[t].re;
        dft->samples[2 * t + 1] = -packed[t].im;
    }
}
