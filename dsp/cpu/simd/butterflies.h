// The splits of the tree in twiddles.h, and the merges that undo them but for a factor of the
// radix.
#pragma once

#include "dsp/cpu/simd/vector.h"
#include "dsp/cpu/twiddles.h"

typedef struct {
    Complex w1;
    Complex w2;
    Complex w3;
} Roots;

INLINE Roots node_roots(const float* nodes, size_t node)
{
    const float* from = nodes + node * BF_NODE_FLOATS;
    return (Roots){splat_complex(from), splat_complex(from + 2), splat_complex(from + 4)};
}

INLINE Four dft(Complex a, Complex b, Complex c, Complex d)
{
    const Complex even_sum = add(a, c);
    const Complex even_difference = subtract(a, c);
    const Complex odd_sum = add(b, d);
    const Complex odd_difference = subtract(b, d);
    return (Four){{add(even_sum, odd_sum), subtract_i(even_difference, odd_difference),
                   subtract(even_sum, odd_sum), add_i(even_difference, odd_difference)}};
}

INLINE Four split(Four f, Roots r)
{
    return dft(f.z[0], times(f.z[1], r.w1), times(f.z[2], r.w2), times(f.z[3], r.w3));
}

// The inverse DFT is the forward one with its results in reverse.
INLINE Four merge(Four f, Roots r)
{
    const Four d = dft(f.z[0], f.z[1], f.z[2], f.z[3]);
    return (Four){{d.z[0], times_conjugate(d.z[3], r.w1), times_conjugate(d.z[2], r.w2),
                   times_conjugate(d.z[1], r.w3)}};
}

#if LANES >= 4

INLINE Roots lane_roots(const float* leaf)
{
    const float* from = leaf + BF_LEAF_FLOATS(LANES) - 3 * GROUP;
    return (Roots){load_complex(from), load_complex(from + GROUP), load_complex(from + 2 * GROUP)};
}

INLINE Four shuffled(Four f, void (*shuffle)(Vector[4]))
{
    Vector re[4] = {f.z[0].re, f.z[1].re, f.z[2].re, f.z[3].re};
    Vector im[4] = {f.z[0].im, f.z[1].im, f.z[2].im, f.z[3].im};
    shuffle(re);
    shuffle(im);
    return (Four){{{re[0], im[0]}, {re[1], im[1]}, {re[2], im[2]}, {re[3], im[3]}}};
}

#endif

#if LANES == 16

INLINE Roots quarter_roots(const float* leaf)
{
    const float* quarters = leaf + BF_LEAF_QUARTERS;
    return (Roots){{splat_quarters(leaf, quarters), splat_quarters(leaf + 4, quarters)},
                   {splat_quarters(leaf + 8, quarters), splat_quarters(leaf + 12, quarters)},
                   {splat_quarters(leaf + 16, quarters), splat_quarters(leaf + 20, quarters)}};
}

#endif

#if LANES == 8

INLINE Four halves_traded(Four f)
{
    trade_halves(&f.z[0].re, &f.z[1].re);
    trade_halves(&f.z[0].im, &f.z[1].im);
    trade_halves(&f.z[2].re, &f.z[3].re);
    trade_halves(&f.z[2].im, &f.z[3].im);
    return f;
}

// Splits each vector's 8 lanes in two. The root of the second pair of vectors is -i w.
INLINE Four split_halves(Four whole, Complex w)
{
    const Four f = halves_traded(whole);
    const Complex first = times(f.z[1], w);
    const Complex second = times(f.z[3], w);
    return (Four){{add(f.z[0], first), subtract(f.z[0], first), subtract_i(f.z[2], second),
                   add_i(f.z[2], second)}};
}

INLINE Four merge_halves(Four f, Complex w)
{
    const Complex first = subtract(f.z[0], f.z[1]);
    const Complex second_times_i = {f.z[3].im - f.z[2].im, f.z[2].re - f.z[3].re};
    return halves_traded((Four){{add(f.z[0], f.z[1]), times_conjugate(first, w),
                                 add(f.z[2], f.z[3]), times_conjugate(second_times_i, w)}});
}

#endif

// Inside a leaf, whose roots are at `leaf`: first between its vectors' groups of 4 lanes, and then
// within them. Narrow vectors have nothing to split.

INLINE Four split_groups(Four f, const float* leaf)
{
#if LANES == 16
    return split(shuffled(f, transpose_quarters), quarter_roots(leaf));
#elif LANES == 8
    return split_halves(f, load_complex(leaf));
#else
    return (void)leaf, f;
#endif
}

INLINE Four merge_groups(Four f, const float* leaf)
{
#if LANES == 16
    return shuffled(merge(f, quarter_roots(leaf)), transpose_quarters);
#elif LANES == 8
    return merge_halves(f, load_complex(leaf));
#else
    return (void)leaf, f;
#endif
}

INLINE Four split_lanes(Four f, const float* leaf)
{
#if LANES >= 4
    return split(shuffled(f, transpose), lane_roots(leaf));
#else
    return (void)leaf, f;
#endif
}

INLINE Four merge_lanes(Four f, const float* leaf)
{
#if LANES >= 4
    return shuffled(merge(f, lane_roots(leaf)), transpose);
#else
    return (void)leaf, f;
#endif
}
