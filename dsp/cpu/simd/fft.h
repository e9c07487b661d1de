// The transforms: walks of the tree in twiddles.h, depth first so that a node stays in cache.
#pragma once

#include "dsp/cpu/kernels.h"
#include "dsp/cpu/simd/butterflies.h"
#include "dsp/plan/plan.h"

enum {
    LEAF = 4 * GROUP,     // floats
    TILES_AHEAD = 32,     // of a spectrum that is being written
    LEAVES_TOGETHER = 16, // that are taken level by level
    LARGE_BLOCK = 8192,   // its sums have left the near caches by the time that they are inverted
    // A leaf's splits are a chain too long for the processor to overlap with the next leaf's. So
    // two leaves go side by side if the registers hold them, and else the first split is apart.
    ABREAST = REGISTERS >= 32 ? 2 : 1,
    FIRST_SPLIT_APART = ABREAST == 1,
    HAS_LONE_LEAF = LEAF == 2 * BF_MIN_BLOCK,
};

typedef struct {
    BfTwiddles twiddles;
    float* spectrum;
    BfStrides strides;
    size_t prefetch; // bytes: the tiles lie too far apart for the processor to foresee
} Forward;

INLINE void store_leaf(const Forward* walk, Four f, size_t node)
{
    const size_t at = (node - walk->twiddles.first_leaf) * LEAF;
    float* leaf = walk->spectrum + bf_spread(walk->strides, at);
    UNROLLED
    for (size_t k = 0; k < LEAF / LANES; ++k) {
        float* to = leaf + bf_spread(walk->strides, k * LANES);
        if (k * LANES % BF_LINE_FLOATS == 0) {
            request_line((uintptr_t)to + walk->prefetch);
        }
        store(to, k % 2 ? f.z[k / 2].im : f.z[k / 2].re);
    }
}

INLINE const float* leaf_roots(const BfTwiddles* twiddles, size_t node)
{
    return twiddles->leaves + (node - twiddles->first_leaf) * BF_LEAF_FLOATS(LANES);
}

INLINE void forward_leaves(const Forward* walk, const float* data, size_t node)
{
    Four f[ABREAST];
    UNROLLED
    for (size_t k = 0; k < ABREAST; ++k) {
        f[k] = load_four(data + k * LEAF, GROUP);
        if (!FIRST_SPLIT_APART) {
            f[k] = split(f[k], node_roots(walk->twiddles.nodes, node + k));
        }
    }
    UNROLLED
    for (size_t k = 0; k < ABREAST; ++k) {
        f[k] = split_groups(f[k], leaf_roots(&walk->twiddles, node + k));
    }
    UNROLLED
    for (size_t k = 0; k < ABREAST; ++k) {
        store_leaf(walk, split_lanes(f[k], leaf_roots(&walk->twiddles, node + k)), node + k);
    }
}

INLINE void inverse_leaves(const BfTwiddles* twiddles, float* data, size_t node)
{
    Four f[ABREAST];
    UNROLLED
    for (size_t k = 0; k < ABREAST; ++k) {
        f[k] = merge_lanes(load_four(data + k * LEAF, GROUP), leaf_roots(twiddles, node + k));
    }
    UNROLLED
    for (size_t k = 0; k < ABREAST; ++k) {
        f[k] = merge_groups(f[k], leaf_roots(twiddles, node + k));
    }
    UNROLLED
    for (size_t k = 0; k < ABREAST; ++k) {
        if (!FIRST_SPLIT_APART) {
            f[k] = merge(f[k], node_roots(twiddles->nodes, node + k));
        }
        store_four(data + k * LEAF, GROUP, f[k]);
    }
}

// Transforms `count` neighbouring nodes of `size` floats each.
BF_HOT static void forward_nodes(const Forward* shared, float* data, size_t size, size_t node,
                                 size_t count)
{
    const Forward walk = *shared; // a copy, which stores to the data cannot alias
    if (size == LEAF) {
        for (size_t k = 0; FIRST_SPLIT_APART && k < count; ++k) {
            float* at = data + k * LEAF;
            store_four(at, GROUP,
                       split(load_four(at, GROUP), node_roots(walk.twiddles.nodes, node + k)));
        }
        for (size_t k = 0; k < count; k += ABREAST) {
            forward_leaves(&walk, data + k * LEAF, node + k);
        }
        return;
    }
    const size_t quarter = size / 4;
    const bool together = size <= LEAVES_TOGETHER * LEAF;
    for (size_t k = 0; k < count; ++k) {
        float* first = data + k * size;
        const Roots roots = node_roots(walk.twiddles.nodes, node + k);
        for (float* at = first; at < first + quarter; at += GROUP) {
            store_four(at, quarter, split(load_four(at, quarter), roots));
        }
        if (!together) {
            forward_nodes(shared, first, quarter, 4 * (node + k), 4);
        }
    }
    if (together) {
        forward_nodes(shared, data, quarter, 4 * node, 4 * count);
    }
}

BF_HOT static void inverse_nodes(const BfTwiddles* shared, float* data, size_t size, size_t node,
                                 size_t count)
{
    const BfTwiddles twiddles = *shared;
    if (size == LEAF) {
        for (size_t k = 0; k < count; k += ABREAST) {
            if (twiddles.block >= LARGE_BLOCK) {
                request_vectors((uintptr_t)data + (k + LEAVES_TOGETHER) * LEAF * sizeof *data,
                                4 * ABREAST);
            }
            inverse_leaves(&twiddles, data + k * LEAF, node + k);
        }
        for (size_t k = 0; FIRST_SPLIT_APART && k < count; ++k) {
            float* at = data + k * LEAF;
            store_four(at, GROUP,
                       merge(load_four(at, GROUP), node_roots(twiddles.nodes, node + k)));
        }
        return;
    }
    const size_t quarter = size / 4;
    const bool together = size <= LEAVES_TOGETHER * LEAF;
    if (together) {
        inverse_nodes(shared, data, quarter, 4 * node, 4 * count);
    }
    for (size_t k = 0; k < count; ++k) {
        float* first = data + k * size;
        if (!together) {
            inverse_nodes(shared, first, quarter, 4 * (node + k), 4);
        }
        const Roots roots = node_roots(twiddles.nodes, node + k);
        for (float* at = first; at < first + quarter; at += GROUP) {
            store_four(at, quarter, merge(load_four(at, quarter), roots));
        }
    }
}

INLINE Complex real_times(const float* from, Complex w)
{
    const Vector x = load(from);
    return (Complex){x * w.re, x * w.im};
}

INLINE Four split_real(const float* from, size_t stride, Roots r)
{
    return dft((Complex){load(from), splat(0)}, real_times(from + stride, r.w1),
               real_times(from + 2 * stride, r.w2), real_times(from + 3 * stride, r.w3));
}

// The first split reads the samples. The padding would be their imaginary parts: it costs nothing.
BF_HOT static void forward(const BfTwiddles* twiddles, const float* samples, float* scratch,
                           float* spectrum, BfStrides strides)
{
    const size_t radix = twiddles->radix;
    const size_t part = twiddles->block >> radix / 2;
    const size_t tiles = twiddles->block / BF_TILE_BINS;
    for (size_t tile = 0; tile < tiles && tile < TILES_AHEAD; ++tile) {
        request_tile((uintptr_t)(spectrum + tile * strides.tile), strides.line);
    }
    const size_t tiles_ahead = tiles > TILES_AHEAD ? TILES_AHEAD : 0;
    const Forward walk = {*twiddles, spectrum, strides,
                          tiles_ahead * strides.tile * sizeof *spectrum};
    if (HAS_LONE_LEAF && radix == 1) {
        const Four f = split_real(samples, LANES, node_roots(twiddles->nodes, 1));
        store_leaf(&walk, split_lanes(split_groups(f, twiddles->leaves), twiddles->leaves), 1);
        return;
    }
    const Roots roots = node_roots(twiddles->nodes, 0);
    if (radix == 2) {
        for (size_t t = 0; t < part; t += LANES) {
            const Vector a = load(samples + t);
            const Complex b = real_times(samples + part + t, roots.w1);
            store_complex(scratch + 2 * t, (Complex){a + b.re, b.im});
            store_complex(scratch + 2 * (part + t), (Complex){a - b.re, splat(0) - b.im});
        }
    } else {
        for (size_t t = 0; t < part; t += LANES) {
            store_four(scratch + 2 * t, 2 * part, split_real(samples + t, part, roots));
        }
    }
    forward_nodes(&walk, scratch, 2 * part, radix, radix);
}

INLINE void emit(Complex z, size_t t, const float* overlap, float* samples, float* tail)
{
    if (overlap) {
        z.re += load(overlap + t);
    }
    store(samples + t, z.re);
    store(tail + t, splat(0) - z.im);
}

INLINE void emit_four(Four f, size_t t, size_t stride, const float* overlap, float* samples,
                      float* tail)
{
    UNROLLED
    for (size_t j = 0; j < 4; ++j) {
        emit(f.z[j], j * stride + t, overlap, samples, tail);
    }
}

// The last merge writes the samples, and adds the overlap on the way.
BF_HOT static void inverse(const BfTwiddles* twiddles, float* spectrum, const float* overlap,
                           float* samples, float* tail)
{
    const size_t radix = twiddles->radix;
    const size_t part = twiddles->block >> radix / 2;
    if (HAS_LONE_LEAF && radix == 1) {
        const float* roots = twiddles->leaves;
        const Four f = merge_groups(merge_lanes(load_four(spectrum, GROUP), roots), roots);
        emit_four(merge(f, node_roots(twiddles->nodes, 1)), 0, LANES, overlap, samples, tail);
        return;
    }
    inverse_nodes(twiddles, spectrum, 2 * part, radix, radix);
    const Roots roots = node_roots(twiddles->nodes, 0);
    if (radix == 2) {
        for (size_t t = 0; t < part; t += LANES) {
            const Complex a = load_complex(spectrum + 2 * t);
            const Complex b = load_complex(spectrum + 2 * (part + t));
            emit(add(a, b), t, overlap, samples, tail);
            emit(times_conjugate(subtract(a, b), roots.w1), part + t, overlap, samples, tail);
        }
    } else {
        for (size_t t = 0; t < part; t += LANES) {
            const Four f = merge(load_four(spectrum + 2 * t, 2 * part), roots);
            emit_four(f, t, part, overlap, samples, tail);
        }
    }
}
