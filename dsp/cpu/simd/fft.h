// The transforms: walks of the tree in twiddles.h, depth first so that a node stays in cache.
#pragma once

#include "dsp/cpu/kernels.h"
#include "dsp/cpu/simd/butterflies.h"

enum {
    LEAF = 4 * GROUP, // floats
    TILES_AHEAD = 32, // of a spectrum that is being written
};

typedef struct {
    BfTwiddles twiddles;
    float* spectrum;
    size_t tile_stride;
    size_t prefetch; // bytes: the tiles lie too far apart for the processor to foresee
} Forward;

// The splits across lanes. They have a loop apart from the leaf's first split: together the chain
// of dependent operations is too long for the processor to overlap one leaf with the next.
INLINE void forward_leaf(const Forward* walk, const float* data, size_t node)
{
    const size_t leaf = node - walk->twiddles.first_leaf;
    Four f = load_four(data, GROUP);
#if LANES >= 4
    const float* roots = walk->twiddles.leaves + leaf * BF_LEAF_FLOATS(LANES);
#if LANES == 8
    f = split_halves(f, load_complex(roots));
#elif LANES == 16
    f = split(shuffled(f, transpose_quarters), quarter_roots(roots));
#endif
    f = split(shuffled(f, transpose), lane_roots(roots));
#endif
    const size_t at = leaf * LEAF;
    float* to = walk->spectrum + at / BF_TILE_FLOATS * walk->tile_stride + at % BF_TILE_FLOATS;
    UNROLLED
    for (size_t j = 0; j < 4; ++j) {
        float* vector = to + j / TILE_VECTORS * walk->tile_stride + j % TILE_VECTORS * GROUP;
        if (j * sizeof(Complex) % 64 == 0) {
            request_vectors((uintptr_t)vector + walk->prefetch, 1);
        }
        store_complex(vector, f.z[j]);
    }
}

INLINE void inverse_leaf(const BfTwiddles* twiddles, float* data, size_t node)
{
#if LANES >= 4
    Four f = load_four(data, GROUP);
    const float* roots = twiddles->leaves + (node - twiddles->first_leaf) * BF_LEAF_FLOATS(LANES);
    f = shuffled(merge(f, lane_roots(roots)), transpose);
#if LANES == 8
    f = merge_halves(f, load_complex(roots));
#elif LANES == 16
    f = shuffled(merge(f, quarter_roots(roots)), transpose_quarters);
#endif
    store_four(data, GROUP, f);
#else
    (void)twiddles, (void)data, (void)node;
#endif
}

// Transforms `count` neighbouring nodes of `size` floats each.
BF_HOT static void forward_nodes(const Forward* shared, float* data, size_t size, size_t node,
                                 size_t count)
{
    const Forward walk = *shared; // a copy, which stores to the data cannot alias
    if (size == LEAF) {
        for (size_t k = 0; k < count; ++k) {
            float* at = data + k * LEAF;
            store_four(at, GROUP,
                       split(load_four(at, GROUP), node_roots(walk.twiddles.nodes, node + k)));
        }
        for (size_t k = 0; k < count; ++k) {
            forward_leaf(&walk, data + k * LEAF, node + k);
        }
        return;
    }
    const size_t quarter = size / 4;
    const bool together = size <= 16 * LEAF;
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
        for (size_t k = 0; k < count; ++k) {
            inverse_leaf(&twiddles, data + k * LEAF, node + k);
        }
        for (size_t k = 0; k < count; ++k) {
            float* at = data + k * LEAF;
            store_four(at, GROUP,
                       merge(load_four(at, GROUP), node_roots(twiddles.nodes, node + k)));
        }
        return;
    }
    const size_t quarter = size / 4;
    const bool together = size <= 16 * LEAF;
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

// The first split reads the samples. The padding would be their imaginary parts: it costs nothing.
BF_HOT static void forward(const BfTwiddles* twiddles, const float* samples, float* scratch,
                           float* spectrum, size_t tile_stride)
{
    const size_t radix = twiddles->radix;
    const size_t part = twiddles->block >> radix / 2;
    const size_t tiles = twiddles->block / BF_TILE_BINS;
    for (size_t tile = 0; tile < tiles && tile < TILES_AHEAD; ++tile) {
        request_vectors((uintptr_t)(spectrum + tile * tile_stride), TILE_VECTORS);
    }
    const Roots roots = node_roots(twiddles->nodes, 0);
    if (radix == 1) {
        for (size_t t = 0; t < part; t += LANES) {
            store_complex(scratch + 2 * t, (Complex){load(samples + t), splat(0)});
        }
    } else if (radix == 2) {
        for (size_t t = 0; t < part; t += LANES) {
            const Vector a = load(samples + t);
            const Complex b = real_times(samples + part + t, roots.w1);
            store_complex(scratch + 2 * t, (Complex){a + b.re, b.im});
            store_complex(scratch + 2 * (part + t), (Complex){a - b.re, splat(0) - b.im});
        }
    } else {
        for (size_t t = 0; t < part; t += LANES) {
            const float* at = samples + t;
            store_four(scratch + 2 * t, 2 * part,
                       dft((Complex){load(at), splat(0)}, real_times(at + part, roots.w1),
                           real_times(at + 2 * part, roots.w2),
                           real_times(at + 3 * part, roots.w3)));
        }
    }
    const size_t tiles_ahead = tiles > TILES_AHEAD ? TILES_AHEAD : 0;
    const Forward walk = {*twiddles, spectrum, tile_stride,
                          tiles_ahead * tile_stride * sizeof *spectrum};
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

// The last merge writes the samples, and adds the overlap on the way.
BF_HOT static void inverse(const BfTwiddles* twiddles, float* spectrum, const float* overlap,
                           float* samples, float* tail)
{
    const size_t radix = twiddles->radix;
    const size_t part = twiddles->block >> radix / 2;
    inverse_nodes(twiddles, spectrum, 2 * part, radix, radix);
    const Roots roots = node_roots(twiddles->nodes, 0);
    if (radix == 1) {
        for (size_t t = 0; t < part; t += LANES) {
            emit(load_complex(spectrum + 2 * t), t, overlap, samples, tail);
        }
    } else if (radix == 2) {
        for (size_t t = 0; t < part; t += LANES) {
            const Complex a = load_complex(spectrum + 2 * t);
            const Complex b = load_complex(spectrum + 2 * (part + t));
            emit(add(a, b), t, overlap, samples, tail);
            emit(times_conjugate(subtract(a, b), roots.w1), part + t, overlap, samples, tail);
        }
    } else {
        for (size_t t = 0; t < part; t += LANES) {
            const Four f = merge(load_four(spectrum + 2 * t, 2 * part), roots);
            UNROLLED
            for (size_t j = 0; j < 4; ++j) {
                emit(f.z[j], j * part + t, overlap, samples, tail);
            }
        }
    }
}
