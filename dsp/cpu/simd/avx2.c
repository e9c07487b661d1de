// The kernels for x86-64 with AVX2 and FMA. Only this file is compiled with those enabled.

#include <immintrin.h>

#define LANES 8
#define REGISTERS 16

typedef __m256 Vector;

static inline Vector splat(float x)
{
    return _mm256_set1_ps(x);
}

static inline Vector multiply_add(Vector a, Vector b, Vector c)
{
    return _mm256_fmadd_ps(a, b, c);
}

static inline Vector multiply_subtract(Vector a, Vector b, Vector c)
{
    return _mm256_fnmadd_ps(a, b, c);
}

static inline void transpose(Vector v[4])
{
    const Vector low01 = _mm256_shuffle_ps(v[0], v[1], 0x44);
    const Vector high01 = _mm256_shuffle_ps(v[0], v[1], 0xee);
    const Vector low23 = _mm256_shuffle_ps(v[2], v[3], 0x44);
    const Vector high23 = _mm256_shuffle_ps(v[2], v[3], 0xee);
    v[0] = _mm256_shuffle_ps(low01, low23, 0x88);
    v[1] = _mm256_shuffle_ps(low01, low23, 0xdd);
    v[2] = _mm256_shuffle_ps(high01, high23, 0x88);
    v[3] = _mm256_shuffle_ps(high01, high23, 0xdd);
}

static inline void trade_halves(Vector* a, Vector* b)
{
    const Vector lower = _mm256_insertf128_ps(*a, _mm256_castps256_ps128(*b), 1);
    *b = _mm256_permute2f128_ps(*a, *b, 0x31);
    *a = lower;
}

#include "dsp/cpu/simd/table.h"

const BfKernels bf_kernels_avx2 = KERNEL_TABLE("AVX2");
