// The transform of dsp/plan/executor.h, and its inverse.
//
// The bins are a block's polynomial at the roots of z^B + i. A level of butterflies splits each
// factor z^2n - w^2 into z^n - w and z^n + w, so the factors form a binary tree with one twiddle w
// at each node. That needs no twist before it, no twiddles between passes and no reordering, and
// one table serves every size. Node 1 is the root, and node n has the children 2n and 2n + 1.
//
// A work-item holds eight complex points and does up to three levels on them: a
// round. Between rounds, the items of a group trade points through a tile in local memory.

#define TILE_BITS (GROUP_BITS + 3)
#define TILE_POINTS (1 << TILE_BITS)

// Four complex numbers.
typedef struct {
    float4 re;
    float4 im;
} Four;

// Every level pairs `low` with `high`.
typedef struct {
    Four low;
    Four high;
} Points;

INLINE Four four(float4 re, float4 im)
{
    const Four result = {re, im};
    return result;
}

INLINE Points points_of(Four low, Four high)
{
    const Points result = {low, high};
    return result;
}

INLINE Points split(Points p, Four w)
{
    const float4 re = p.high.re * w.re - p.high.im * w.im;
    const float4 im = p.high.re * w.im + p.high.im * w.re;
    return points_of(four(p.low.re + re, p.low.im + im), four(p.low.re - re, p.low.im - im));
}

INLINE Points join(Points p, Four w)
{
    const float4 re = p.low.re - p.high.re;
    const float4 im = p.low.im - p.high.im;
    return points_of(four(p.low.re + p.high.re, p.low.im + p.high.im),
                     four(re * w.re + im * w.im, im * w.re - re * w.im));
}

// These cost a GPU nothing: they only rename registers.
#define ZIP_LOW(a, b) (float4)((a).x, (b).x, (a).y, (b).y)
#define ZIP_HIGH(a, b) (float4)((a).z, (b).z, (a).w, (b).w)
#define EVENS(a, b) (float4)((a).x, (a).z, (b).x, (b).z)
#define ODDS(a, b) (float4)((a).y, (a).w, (b).y, (b).w)

// Rotates the three bits of each point's place, ready for the next level.
INLINE Points interleave(Points p)
{
    return points_of(four(ZIP_LOW(p.low.re, p.high.re), ZIP_LOW(p.low.im, p.high.im)),
                     four(ZIP_HIGH(p.low.re, p.high.re), ZIP_HIGH(p.low.im, p.high.im)));
}

INLINE Points deinterleave(Points p)
{
    return points_of(four(EVENS(p.low.re, p.high.re), EVENS(p.low.im, p.high.im)),
                     four(ODDS(p.low.re, p.high.re), ODDS(p.low.im, p.high.im)));
}

// From two pairs that each lie as in memory: real, imaginary, real, imaginary.
INLINE Four from_pairs(float4 first, float4 second)
{
    return four(EVENS(first, second), ODDS(first, second));
}

// The twiddles of a node, of its children and of its grandchildren.
INLINE Four first_twiddles(global const float4* twiddles, uint node)
{
    const float2 own = ((global const float2*)twiddles)[node];
    return four((float4)(own.x), (float4)(own.y));
}

INLINE Four second_twiddles(global const float4* twiddles, uint node)
{
    return from_pairs(twiddles[node], twiddles[node]);
}

INLINE Four third_twiddles(global const float4* twiddles, uint node)
{
    return from_pairs(twiddles[2 * node], twiddles[2 * node + 1]);
}

// The last `levels` of the three levels from `node` down.
INLINE Points forward_round(Points points, global const float4* twiddles, uint node, uint levels)
{
    if (levels > 2) {
        points = split(points, first_twiddles(twiddles, node));
    }
    points = interleave(points);
    if (levels > 1) {
        points = split(points, second_twiddles(twiddles, node));
    }
    return interleave(split(interleave(points), third_twiddles(twiddles, node)));
}

INLINE Points inverse_round(Points points, global const float4* twiddles, uint node, uint levels)
{
    points = deinterleave(join(deinterleave(points), third_twiddles(twiddles, node)));
    if (levels > 1) {
        points = join(points, second_twiddles(twiddles, node));
    }
    points = deinterleave(points);
    if (levels > 2) {
        points = join(points, first_twiddles(twiddles, node));
    }
    return points;
}

// Moves the bits of `index` from bit `at` upwards by `gap`.
INLINE uint open_gap(uint index, uint at, uint gap)
{
    return (index >> at << (at + gap)) | (index & ((1U << at) - 1));
}

// In the round with `shift`, an item's points lie 2^shift apart in the tile. This is the first.
INLINE uint tile_index(uint shift)
{
    return open_gap((uint)get_local_id(0), shift, 3);
}

// The same point, counted through the whole batch of transforms.
INLINE uint batch_index(BfPass pass, uint shift)
{
    const uint gap = pass.low - pass.column_bits;
    const uint group = open_gap((uint)get_group_id(0), gap, TILE_BITS - pass.column_bits);
    return group << pass.column_bits | open_gap(tile_index(shift), pass.column_bits, gap);
}

INLINE uint batch_shift(BfPass pass, uint shift)
{
    return shift + pass.low - pass.column_bits;
}

INLINE uint node_of(BfPass pass, uint shift)
{
    const uint size = 1U << pass.bits;
    return (size | (batch_index(pass, shift) & (size - 1))) >> (batch_shift(pass, shift) + 3);
}

// Small transforms share a group, and the last group may have items to spare.
INLINE bool has_work(BfPass pass)
{
    return (uint)get_global_id(0) < pass.count << (pass.bits - 3);
}

// Where the tile keeps a point: with any shift, 32 neighbouring items then use all 32 banks.
// It distributes over exclusive or.
INLINE uint banked(uint index)
{
    return index ^ (index >> 3 & 31);
}

// One part, real or imaginary, of points j to j + 3, where `at(plane, j)` is the place of point j.
#define GATHER(at, plane, j)                                                                       \
    (float4)(at(plane, j), at(plane, j + 1), at(plane, j + 2), at(plane, j + 3))
#define SCATTER(at, plane, j, v)                                                                   \
    (at(plane, j) = (v).x, at(plane, j + 1) = (v).y, at(plane, j + 2) = (v).z,                     \
     at(plane, j + 3) = (v).w)

#define READ_POINTS(at, reals, imaginaries)                                                        \
    points_of(four(GATHER(at, reals, 0U), GATHER(at, imaginaries, 0U)),                            \
              four(GATHER(at, reals, 4U), GATHER(at, imaginaries, 4U)))
#define WRITE_PART(at, plane, points, part)                                                        \
    (SCATTER(at, plane, 0U, (points).low.part), SCATTER(at, plane, 4U, (points).high.part))

#define BANKED_BIT(j, bit) (((j) & (bit)) ? banked((bit) << shift) : 0)
#define IN_TILE(plane, j) (plane)[first ^ BANKED_BIT(j, 4U) ^ BANKED_BIT(j, 2U) ^ BANKED_BIT(j, 1U)]
#define IN_BATCH(plane, j) (plane)[(j) << shift]

// The tile, and a batch between two passes, hold all real parts and then all imaginary parts.
INLINE Points read_tile(local const float* tile, uint shift)
{
    const uint first = banked(tile_index(shift));
    return READ_POINTS(IN_TILE, tile, tile + TILE_POINTS);
}

// An item writes only the places that it last read, so a round needs one barrier and not two.
INLINE void write_tile(local float* tile, uint shift, Points points)
{
    const uint first = banked(tile_index(shift));
    WRITE_PART(IN_TILE, tile, points, re);
    WRITE_PART(IN_TILE, tile + TILE_POINTS, points, im);
}

INLINE Points read_points(global const float* first, BfPass pass, uint shift)
{
    return READ_POINTS(IN_BATCH, first, first + (pass.count << pass.bits));
}

INLINE void write_points(global float* first, BfPass pass, uint shift, Points points)
{
    WRITE_PART(IN_BATCH, first, points, re);
    WRITE_PART(IN_BATCH, first + (pass.count << pass.bits), points, im);
}

INLINE Points read_samples(global const float* first, uint shift)
{
    return points_of(four(GATHER(IN_BATCH, first, 0U), (float4)(0.0F)),
                     four(GATHER(IN_BATCH, first, 4U), (float4)(0.0F)));
}

INLINE void write_samples(global float* first, uint shift, Points points)
{
    WRITE_PART(IN_BATCH, first, points, re);
}

// A strip is the bins of eight items, dealt out in pairs so that neighbours touch neighbours.
INLINE Points read_bins(global const float* spectra, uint strip)
{
    global const float4* first =
        (global const float4*)spectra + strip * STRIP_PAIRS + (get_local_id(0) & 7);
    return points_of(from_pairs(first[0], first[8]), from_pairs(first[16], first[24]));
}

INLINE void write_bins(global float* spectra, uint strip, Points p)
{
    global float4* first = (global float4*)spectra + strip * STRIP_PAIRS + (get_local_id(0) & 7);
    first[0] = ZIP_LOW(p.low.re, p.low.im);
    first[8] = ZIP_HIGH(p.low.re, p.low.im);
    first[16] = ZIP_LOW(p.high.re, p.high.im);
    first[24] = ZIP_HIGH(p.high.re, p.high.im);
}

INLINE void write_to_rings(global float* spectra, BfRings rings, uint bits, uint index,
                           Points points)
{
    const uint strip = (index & ((1U << bits) - 1)) / BF_STRIP_BINS - rings.first_strip;
    const uint ring = (index >> bits) / rings.steps;
    const uint ahead = rings.head + (index >> bits) - ring * rings.steps;
    const uint slot = ahead < rings.slots ? ahead : ahead - rings.slots;
    if (strip < rings.strips) {
        write_bins(spectra, (strip * rings.rings + ring) * rings.slots + slot, points);
    }
}

// The pass with the highest bits reads samples and the one with the lowest writes to `rings`.
// Between two passes, the points are complex and in their natural order.
KERNEL void forward(global const float* restrict source, global float* restrict target,
                    global const float4* restrict twiddles, BfPass pass, BfRings rings)
{
    local float tile[2 * TILE_POINTS];
    const uint bottom = pass.column_bits;
    const uint top = bottom + pass.levels - 3;

    if (has_work(pass)) {
        const uint index = batch_index(pass, top);
        const uint apart = batch_shift(pass, top);
        const Points points = pass.low + pass.levels == pass.bits
                                  ? read_samples(source + index, apart)
                                  : read_points(source + index, pass, apart);
        write_tile(tile, top, forward_round(points, twiddles, node_of(pass, top), 3));
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    for (int shift = (int)top - 3; shift > (int)bottom; shift -= 3) {
        if (has_work(pass)) {
            const Points points = read_tile(tile, shift);
            write_tile(tile, shift, forward_round(points, twiddles, node_of(pass, shift), 3));
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }

    if (has_work(pass)) {
        const uint index = batch_index(pass, bottom);
        const Points points = forward_round(read_tile(tile, bottom), twiddles,
                                            node_of(pass, bottom), (pass.levels - 1) % 3 + 1);
        if (pass.low == 0) {
            write_to_rings(target, rings, pass.bits, index, points);
        } else {
            write_points(target + index, pass, pass.low, points);
        }
    }
}

// The same passes backwards, from whole spectra to the real part of the samples, times the size.
KERNEL void inverse(global const float* restrict source, global float* restrict target,
                    global const float4* restrict twiddles, BfPass pass)
{
    local float tile[2 * TILE_POINTS];
    const uint bottom = pass.column_bits;
    const uint top = bottom + pass.levels - 3;
    const uint odd_levels = (pass.levels - 1) % 3 + 1;

    if (has_work(pass)) {
        const uint index = batch_index(pass, bottom);
        const Points points = pass.low == 0 ? read_bins(source, index / BF_STRIP_BINS)
                                            : read_points(source + index, pass, pass.low);
        write_tile(tile, bottom,
                   inverse_round(points, twiddles, node_of(pass, bottom), odd_levels));
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    for (uint shift = bottom + odd_levels; shift < top; shift += 3) {
        if (has_work(pass)) {
            const Points points = read_tile(tile, shift);
            write_tile(tile, shift, inverse_round(points, twiddles, node_of(pass, shift), 3));
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }

    if (has_work(pass)) {
        const uint index = batch_index(pass, top);
        const uint apart = batch_shift(pass, top);
        const Points points = inverse_round(read_tile(tile, top), twiddles, node_of(pass, top), 3);
        if (pass.low + pass.levels == pass.bits) {
            write_samples(target + index, apart, points);
        } else {
            write_points(target + index, pass, apart, points);
        }
    }
}
