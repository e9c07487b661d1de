// The transform of dsp/engine/executor.h, and its inverse.
//
// The bins are a block's polynomial at the roots of z^B + i. A level of butterflies splits each
// factor z^2n - w^2 into z^n - w and z^n + w, so the factors form a binary tree with one twiddle w
// at each node. That needs no twist before it, no twiddles between passes and no reordering, and
// one table serves every size. Node 1 is the root, and node n has the children 2n and 2n + 1.
//
// A work-item holds eight complex points in a float16 and does up to three levels on them: a
// round. Between rounds, the items of a group trade points through a tile in local memory.

#define TILE_BITS (GROUP_BITS + 3)

static float8 turn(float8 a, float8 w)
{
    return a * w.s00224466 + a.s10325476 * (w.s11335577 * (float8)(-1, 1, -1, 1, -1, 1, -1, 1));
}

static float8 turn_back(float8 a, float8 w)
{
    return a * w.s00224466 + a.s10325476 * (w.s11335577 * (float8)(1, -1, 1, -1, 1, -1, 1, -1));
}

static float16 split(float16 points, float8 w)
{
    const float8 turned = turn(points.hi, w);
    return (float16)(points.lo + turned, points.lo - turned);
}

static float16 join(float16 points, float8 w)
{
    return (float16)(points.lo + points.hi, turn_back(points.lo - points.hi, w));
}

// These rotate the three bits of each point's place, so that every level pairs `lo` with `hi`.
// They cost a GPU nothing: they only rename registers.
static float16 interleave(float16 points)
{
    return points.s018923ab45cd67ef;
}

static float16 deinterleave(float16 points)
{
    return points.s014589cd2367abef;
}

// The twiddles of a node, of its children and of its grandchildren.
static float8 first_twiddles(global const float2* twiddles, uint node)
{
    return twiddles[node].s01010101;
}

static float8 second_twiddles(global const float2* twiddles, uint node)
{
    return ((global const float4*)twiddles)[node].s01230123;
}

static float8 third_twiddles(global const float2* twiddles, uint node)
{
    return ((global const float8*)twiddles)[node];
}

// The last `levels` of the three levels from `node` down.
static float16 forward_round(float16 points, global const float2* twiddles, uint node, uint levels)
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

static float16 inverse_round(float16 points, global const float2* twiddles, uint node, uint levels)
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
static uint open_gap(uint index, uint at, uint gap)
{
    return (index >> at << (at + gap)) | (index & ((1U << at) - 1));
}

// In the round with `shift`, an item's points lie 2^shift apart in the tile. This is the first.
static uint tile_index(uint shift)
{
    return open_gap((uint)get_local_id(0), shift, 3);
}

// The same point, counted through the whole batch of transforms.
static uint batch_index(BfPass pass, uint shift)
{
    const uint gap = pass.low - pass.column_bits;
    const uint group = open_gap((uint)get_group_id(0), gap, TILE_BITS - pass.column_bits);
    return group << pass.column_bits | open_gap(tile_index(shift), pass.column_bits, gap);
}

static uint batch_shift(BfPass pass, uint shift)
{
    return shift + pass.low - pass.column_bits;
}

static uint node_of(BfPass pass, uint shift)
{
    const uint size = 1U << pass.bits;
    return (size | (batch_index(pass, shift) & (size - 1))) >> (batch_shift(pass, shift) + 3);
}

// Small transforms share a group, and the last group may have items to spare.
static bool has_work(BfPass pass)
{
    return batch_index(pass, pass.column_bits) >> pass.bits < pass.count;
}

// Where the tile keeps a point: with any shift, 16 neighbouring items then use 16 pairs of banks.
// It distributes over exclusive or.
static uint banked(uint index)
{
    return index ^ (index >> 3 & 15);
}

#define EIGHT(each) each(0), each(1), each(2), each(3), each(4), each(5), each(6), each(7)
#define SCATTER(place, points)                                                                     \
    (place(0) = points.s01, place(1) = points.s23, place(2) = points.s45, place(3) = points.s67,   \
     place(4) = points.s89, place(5) = points.sab, place(6) = points.scd, place(7) = points.sef)

#define IN_TILE(j) tile[first ^ banked(j##U << shift)]
#define IN_BATCH(j) first[j##U << shift]

static float16 read_tile(local const float2* tile, uint shift)
{
    const uint first = banked(tile_index(shift));
    return (float16)(EIGHT(IN_TILE));
}

// An item writes only the places that it last read, so a round needs one barrier and not two.
static void write_tile(local float2* tile, uint shift, float16 points)
{
    const uint first = banked(tile_index(shift));
    SCATTER(IN_TILE, points);
}

static float16 read_points(global const float2* first, uint shift)
{
    return (float16)(EIGHT(IN_BATCH));
}

static void write_points(global float2* first, uint shift, float16 points)
{
    SCATTER(IN_BATCH, points);
}

static float16 read_samples(global const float* first, uint shift)
{
#define AS_COMPLEX(j) IN_BATCH(j), 0.0F
    return (float16)(EIGHT(AS_COMPLEX));
}

static void write_samples(global float* first, uint shift, float16 points)
{
    IN_BATCH(0) = points.s0;
    IN_BATCH(1) = points.s2;
    IN_BATCH(2) = points.s4;
    IN_BATCH(3) = points.s6;
    IN_BATCH(4) = points.s8;
    IN_BATCH(5) = points.sa;
    IN_BATCH(6) = points.sc;
    IN_BATCH(7) = points.se;
}

// A strip is the bins of eight items, dealt out in pairs so that neighbours touch neighbours.
static float16 read_bins(global const float2* strip)
{
    global const float4* first = (global const float4*)strip + (get_local_id(0) & 7);
    return (float16)(first[0], first[8], first[16], first[24]);
}

static void write_bins(global float2* strip, float16 points)
{
    global float4* first = (global float4*)strip + (get_local_id(0) & 7);
    first[0] = points.s0123;
    first[8] = points.s4567;
    first[16] = points.s89ab;
    first[24] = points.scdef;
}

static void write_to_rings(global float2* spectra, BfRings rings, uint bits, uint index,
                           float16 points)
{
    const uint strip = (index & ((1U << bits) - 1)) / BF_STRIP_BINS - rings.first_strip;
    const uint ring = (index >> bits) / rings.steps;
    const uint ahead = rings.head + (index >> bits) - ring * rings.steps;
    const uint slot = ahead < rings.slots ? ahead : ahead - rings.slots;
    if (strip < rings.strips) {
        const uint place = (strip * rings.rings + ring) * rings.slots + slot;
        write_bins(spectra + place * BF_STRIP_BINS, points);
    }
}

// The pass with the highest bits reads samples and the one with the lowest writes to `rings`.
// Between two passes, the points are complex and in their natural order.
KERNEL void forward(global const float2* restrict source, global float2* restrict target,
                    global const float2* restrict twiddles, BfPass pass, BfRings rings)
{
    local float2 tile[1 << TILE_BITS];
    const uint bottom = pass.column_bits;
    const uint top = bottom + pass.levels - 3;

    if (has_work(pass)) {
        const uint index = batch_index(pass, top);
        const uint apart = batch_shift(pass, top);
        const float16 points = pass.low + pass.levels == pass.bits
                                   ? read_samples((global const float*)source + index, apart)
                                   : read_points(source + index, apart);
        write_tile(tile, top, forward_round(points, twiddles, node_of(pass, top), 3));
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    for (int shift = (int)top - 3; shift > (int)bottom; shift -= 3) {
        if (has_work(pass)) {
            const float16 points = read_tile(tile, shift);
            write_tile(tile, shift, forward_round(points, twiddles, node_of(pass, shift), 3));
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }

    if (has_work(pass)) {
        const uint index = batch_index(pass, bottom);
        const float16 points = forward_round(read_tile(tile, bottom), twiddles,
                                             node_of(pass, bottom), (pass.levels - 1) % 3 + 1);
        if (pass.low == 0) {
            write_to_rings(target, rings, pass.bits, index, points);
        } else {
            write_points(target + index, pass.low, points);
        }
    }
}

// The same passes backwards, from whole spectra to the real part of the samples, times the size.
KERNEL void inverse(global const float2* restrict source, global float2* restrict target,
                    global const float2* restrict twiddles, BfPass pass)
{
    local float2 tile[1 << TILE_BITS];
    const uint bottom = pass.column_bits;
    const uint top = bottom + pass.levels - 3;
    const uint odd_levels = (pass.levels - 1) % 3 + 1;

    if (has_work(pass)) {
        const uint index = batch_index(pass, bottom);
        const float16 points = pass.low == 0 ? read_bins(source + (index & ~(BF_STRIP_BINS - 1)))
                                             : read_points(source + index, pass.low);
        write_tile(tile, bottom,
                   inverse_round(points, twiddles, node_of(pass, bottom), odd_levels));
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    for (uint shift = bottom + odd_levels; shift < top; shift += 3) {
        if (has_work(pass)) {
            const float16 points = read_tile(tile, shift);
            write_tile(tile, shift, inverse_round(points, twiddles, node_of(pass, shift), 3));
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }

    if (has_work(pass)) {
        const uint index = batch_index(pass, top);
        const uint apart = batch_shift(pass, top);
        const float16 points = inverse_round(read_tile(tile, top), twiddles, node_of(pass, top), 3);
        if (pass.low + pass.levels == pass.bits) {
            write_samples((global float*)target + index, apart, points);
        } else {
            write_points(target + index, apart, points);
        }
    }
}
