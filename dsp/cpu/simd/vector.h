// Real and complex vectors for the kernels in this folder, which are written once and compiled
// for each instruction set. A set's source file defines these and then includes table.h:
//
//   LANES          1, 4, 8 or 16
//   REGISTERS      how many vectors the processor holds
//   Vector         that many floats, with the usual operators
//   splat(x)
//   multiply_add(a, b, c), multiply_subtract(a, b, c)    c + a * b and c - a * b
//   transpose(v)   with 4 lanes or more: transposes four vectors, within each group of 4 lanes
//   trade_halves(a, b)   with 8 lanes: swaps the upper half of a with the lower half of b
//   transpose_quarters(v)   with 16 lanes: transposes four vectors as if groups of 4 were lanes
//   splat_quarters(from, quarters)   with 16 lanes: each of four floats fills a group of 4
//   REQUEST_LOCALITY   optional: the cache that request_line() fills, as for __builtin_prefetch()
#pragma once

#include "dsp/base/realtime.h"
#include "dsp/cpu/kernels.h"

#include <stdint.h>
#include <string.h>

#ifndef REQUEST_LOCALITY
// The second cache, which in most cores can wait for several times as many lines as the first.
#define REQUEST_LOCALITY 2
#endif

#define INLINE static inline __attribute__((always_inline))
#define UNROLLED _Pragma("GCC unroll 8")

typedef struct {
    Vector re;
    Vector im;
} Complex;

typedef struct {
    Complex z[4];
} Four;

enum {
    GROUP = 2 * LANES,                         // floats in a Complex
    TILE_VECTORS = BF_TILE_FLOATS / GROUP,     // in a tile
    ROW = TILE_VECTORS < 4 ? TILE_VECTORS : 4, // of a tile, that a loop takes at once
};

INLINE Vector load(const float* from)
{
    Vector v;
    memcpy(&v, from, sizeof v);
#if LANES >= 8
    // Keeps it in a register. GCC would load it again for each use, and loads are the bottleneck.
    __asm__("" : "+v"(v));
#endif
    return v;
}

INLINE void store(float* to, Vector v)
{
    memcpy(to, &v, sizeof v);
}

INLINE Complex load_complex(const float* from)
{
    return (Complex){load(from), load(from + LANES)};
}

INLINE void store_complex(float* to, Complex z)
{
    store(to, z.re);
    store(to + LANES, z.im);
}

INLINE Four load_four(const float* from, size_t stride)
{
    return (Four){{load_complex(from), load_complex(from + stride), load_complex(from + 2 * stride),
                   load_complex(from + 3 * stride)}};
}

INLINE void store_four(float* to, size_t stride, Four f)
{
    store_complex(to, f.z[0]);
    store_complex(to + stride, f.z[1]);
    store_complex(to + 2 * stride, f.z[2]);
    store_complex(to + 3 * stride, f.z[3]);
}

INLINE void request_line(uintptr_t address)
{
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the address need not be valid
    __builtin_prefetch((const void*)address, 0, REQUEST_LOCALITY);
}

INLINE void request_vectors(uintptr_t address, size_t count)
{
    UNROLLED
    for (size_t at = 0; at < count * sizeof(Complex); at += 64) {
        request_line(address + at);
    }
}

INLINE void request_tile(uintptr_t address, size_t line_stride)
{
    UNROLLED
    for (size_t line = 0; line < BF_TILE_LINES; ++line) {
        request_line(address + line * line_stride * sizeof(float));
    }
}

INLINE Complex splat_complex(const float* from)
{
    return (Complex){splat(from[0]), splat(from[1])};
}

INLINE Complex add(Complex a, Complex b)
{
    return (Complex){a.re + b.re, a.im + b.im};
}

INLINE Complex subtract(Complex a, Complex b)
{
    return (Complex){a.re - b.re, a.im - b.im};
}

// a + i b
INLINE Complex add_i(Complex a, Complex b)
{
    return (Complex){a.re - b.im, a.im + b.re};
}

// a - i b
INLINE Complex subtract_i(Complex a, Complex b)
{
    return (Complex){a.re + b.im, a.im - b.re};
}

INLINE Complex times(Complex a, Complex w)
{
    return (Complex){multiply_subtract(a.im, w.im, a.re * w.re),
                     multiply_add(a.re, w.im, a.im * w.re)};
}

INLINE Complex times_conjugate(Complex a, Complex w)
{
    return (Complex){multiply_add(a.im, w.im, a.re * w.re),
                     multiply_subtract(a.re, w.im, a.im * w.re)};
}
