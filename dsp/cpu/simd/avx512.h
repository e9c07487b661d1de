// The vectors of AVX-512. Only the files that include this one are compiled with it enabled.
#pragma once

#include <immintrin.h>

#define LANES 16
#define REGISTERS 32

typedef __m512 Vector;

static inline Vector splat(float x)
{
    return _mm512_set1_ps(x);
}

static inline Vector multiply_add(Vector a, Vector b, Vector c)
{
    return _mm512_fmadd_ps(a, b, c);
}

static inline Vector multiply_subtract(Vector a, Vector b, Vector c)
{
    return _mm512_fnmadd_ps(a, b, c);
}

static inline void transpose(Vector v[4])
{
    const Vector low01 = _mm512_shuffle_ps(v[0], v[1], 0x44);
    const Vector high01 = _mm512_shuffle_ps(v[0], v[1], 0xee);
    const Vector low23 = _mm512_shuffle_ps(v[2], v[3], 0x44);
    const Vector high23 = _mm512_shuffle_ps(v[2], v[3], 0xee);
    v[0] = _mm512_shuffle_ps(low01, low23, 0x88);
    v[1] = _mm512_shuffle_ps(low01, low23, 0xdd);
    v[2] = _mm512_shuffle_ps(high01, high23, 0x88);
    v[3] = _mm512_shuffle_ps(high01, high23, 0xdd);
}

static inline void transpose_quarters(Vector v[4])
{
    const Vector low01 = _mm512_shuffle_f32x4(v[0], v[1], 0x44);
    const Vector high01 = _mm512_shuffle_f32x4(v[0], v[1], 0xee);
    const Vector low23 = _mm512_shuffle_f32x4(v[2], v[3], 0x44);
    const Vector high23 = _mm512_shuffle_f32x4(v[2], v[3], 0xee);
    v[0] = _mm512_shuffle_f32x4(low01, low23, 0x88);
    v[1] = _mm512_shuffle_f32x4(low01, low23, 0xdd);
    v[2] = _mm512_shuffle_f32x4(high01, high23, 0x88);
    v[3] = _mm512_shuffle_f32x4(high01, high23, 0xdd);
}

static inline Vector splat_quarters(const float* four, const float* quarters)
{
    const __m512i lanes = _mm512_cvtepu8_epi32(_mm_load_si128((const __m128i*)quarters));
    return _mm512_permutexvar_ps(lanes, _mm512_broadcast_f32x4(_mm_load_ps(four)));
}
