// A real FFT in double precision with its bins in natural order, for designing and measuring
// filters. The engine's FFTs are faster, but single precision and in an order of their own.
#pragma once

#include "dsp/base/status.h"

#include <stddef.h>

typedef struct {
    double re;
    double im;
} BfComplex;

static inline BfComplex bf_complex_product(BfComplex a, BfComplex b)
{
    return (BfComplex){a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

static inline double bf_complex_power(BfComplex a)
{
    return a.re * a.re + a.im * a.im;
}

// A transform with its buffers. Each direction fills one buffer from the other, and spoils that.
typedef struct {
    size_t size;      // a power of two
    size_t bin_count; // size / 2 + 1: from 0 Hz to half the rate
    double* samples;
    BfComplex* bins;
    BfComplex* kept;     // as many bins again, which only the caller touches
    BfComplex* twiddles; // private
    BfComplex* scratch;  // private
} BfDft;

// The smallest transform of at least `least` samples. Its buffers start as zeros.
BfStatus bf_dft_new(size_t least, BfDft** dft, BfError* error);

// Accepts null.
void bf_dft_free(BfDft* dft);

// bins[k] = sum over t of samples[t] e^(-2 pi i k t / size).
void bf_dft_forward(BfDft* dft);

// The forward transform of `count` taps, padded with zeros. Taps that outlast it are wrapped
// around, which still gives the exact response at its bins.
void bf_dft_forward_taps(BfDft* dft, const float* taps, size_t count);

// Copies the bins to `kept`.
void bf_dft_keep(BfDft* dft);

// Undoes the forward transform, with its 1 / size.
void bf_dft_inverse(BfDft* dft);
