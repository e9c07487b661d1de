// The sums of products between the two transforms.
//
// A work-item has one pair of bins, as a float4, and one slice of the terms of one band of outputs.
// Slices keep a wide device busy when bins and outputs are few. `overlap_add` then adds them in a
// fixed order, so the same input always gives the same output.

typedef struct {
    uint band;
    uint slice;
    uint task; // the two together
    uint first_step;
    uint pair;          // within a whole spectrum
    uint in_delay_line; // where that pair of the buffer's first spectrum is
    uint in_filters;
} Place;

// Shifts and masks, because GPUs have no instruction that divides.
INLINE Place place_of(BfRings rings, BfSums shape)
{
    const uint item = shape.first_item + (uint)get_global_id(0);
    const uint strips = item / STRIP_PAIRS >> popcount(shape.windows - 1);
    const uint strip = strips & (rings.strips - 1);
    const uint lane = item % STRIP_PAIRS;
    Place at;
    at.band = (uint)get_global_id(1);
    at.slice = strips >> popcount(rings.strips - 1);
    at.task = at.band * shape.slices + at.slice;
    at.first_step = (item / STRIP_PAIRS & (shape.windows - 1)) * BF_BAND_STEPS;
    at.pair = (rings.first_strip + strip) * STRIP_PAIRS + lane;
    at.in_delay_line = (shape.delay_strip + strip) * rings.rings * rings.slots * STRIP_PAIRS + lane;
    at.in_filters = strip * shape.filter_spectra * STRIP_PAIRS + lane;
    return at;
}

INLINE float4 times_i(float4 pair)
{
    return (float4)(-pair.y, pair.x, -pair.w, pair.z);
}

INLINE float4 add_product(float4 sum, float4 a, float4 b)
{
    return sum + b * a.xxzz + times_i(b) * a.yyww;
}

// The slot of the step that is `age` before the job's first. It is less than a ring's length away.
INLINE uint slot_of(BfRings rings, int age)
{
    const int slots = (int)rings.slots;
    const int slot = (int)rings.head - age;
    return (uint)(slot < 0 ? slot + slots : slot < slots ? slot : slot - slots);
}

// Where a pair of bins of one partial sum lies, in float4s.
INLINE uint sum_index(BfSums shape, uint slice, uint output, uint nth, uint pair)
{
    return ((slice * shape.outputs + output) * shape.steps + nth) * (shape.block / 2) + pair;
}

// For jobs of one step. Each input spectrum that is read serves a band of four outputs, so a dense
// matrix moves a quarter more than its filters' bytes, and not twice as many.
KERNEL void multiply_step(global const float4* restrict delay_line,
                          global const float4* restrict filters, global float4* restrict sums,
                          global const BfProduct* restrict terms,
                          global const uint* restrict first_term, BfRings rings, BfSums shape)
{
    const Place at = place_of(rings, shape);
    if (at.slice >= shape.slices) {
        return;
    }
    delay_line += at.in_delay_line;
    filters += at.in_filters;

    float4 total[BF_BAND_OUTPUTS];
    float4 sum[BF_BAND_OUTPUTS];
#pragma unroll
    for (uint j = 0; j < BF_BAND_OUTPUTS; ++j) {
        total[j] = sum[j] = (float4)(0.0F);
    }

    const uint end = first_term[at.task + 1];
    for (uint t = first_term[at.task]; t < end; ++t) {
        const BfProduct term = terms[t];
        const int count = min((int)term.count, (int)shape.history + 1 - (int)term.partition);
        uint slot = slot_of(rings, (int)term.partition);
        for (int k = 0; k < count; ++k) {
            const float4 input = delay_line[(term.input * rings.slots + slot) * STRIP_PAIRS];
            slot = (slot == 0 ? rings.slots : slot) - 1;
            // All loads are under way before the first is waited for.
            float4 filter[BF_BAND_OUTPUTS];
#pragma unroll
            for (uint j = 0; j < BF_BAND_OUTPUTS; ++j) {
                filter[j] = term.spectra[j] != BF_NO_SPECTRUM
                                ? filters[(term.spectra[j] + (uint)k) * STRIP_PAIRS]
                                : (float4)(0.0F);
            }
#pragma unroll
            for (uint j = 0; j < BF_BAND_OUTPUTS; ++j) {
                if (term.spectra[j] != BF_NO_SPECTRUM) {
                    sum[j] = add_product(sum[j], filter[j], input);
                }
            }
        }
        if (term.ends_sum) {
#pragma unroll
            for (uint j = 0; j < BF_BAND_OUTPUTS; ++j) {
                total[j] += sum[j];
                sum[j] = (float4)(0.0F);
            }
        }
    }

#pragma unroll
    for (uint j = 0; j < BF_BAND_OUTPUTS; ++j) {
        const uint output = at.band * BF_BAND_OUTPUTS + j;
        if (output < shape.outputs) {
            sums[sum_index(shape, at.slice, output, 0, at.pair)] = total[j];
        }
    }
}

// Steps that are forgotten, or that lie past the job's end, are silence.
INLINE float4 past_input(global const float4* ring, BfRings rings, uint history, int age)
{
    const bool counts = age <= (int)history && -age < (int)rings.steps;
    return counts ? ring[slot_of(rings, age) * STRIP_PAIRS] : (float4)(0.0F);
}

// For jobs of several steps. A band is one output, and each filter spectrum that is read serves
// eight steps, whose inputs slide through a window in registers. The items for a job's other steps
// come next in the group, and find that spectrum in the cache.
KERNEL void multiply_steps(global const float4* restrict delay_line,
                           global const float4* restrict filters, global float4* restrict sums,
                           global const BfProduct* restrict terms,
                           global const uint* restrict first_term, BfRings rings, BfSums shape)
{
    const Place at = place_of(rings, shape);
    if (at.slice >= shape.slices || at.first_step >= shape.steps) {
        return;
    }
    delay_line += at.in_delay_line;
    filters += at.in_filters;

    float4 total[BF_BAND_STEPS];
    float4 sum[BF_BAND_STEPS];
#pragma unroll
    for (uint j = 0; j < BF_BAND_STEPS; ++j) {
        total[j] = sum[j] = (float4)(0.0F);
    }

    const uint end = first_term[at.task + 1];
    for (uint t = first_term[at.task]; t < end; ++t) {
        const BfProduct term = terms[t];
        global const float4* ring = delay_line + term.input * rings.slots * STRIP_PAIRS;
        const int age = (int)term.partition - (int)at.first_step;
        float4 window[BF_BAND_STEPS];
#pragma unroll
        for (int j = 1; j < (int)BF_BAND_STEPS; ++j) {
            window[j] = past_input(ring, rings, shape.history, age - j);
        }
        for (uint k = 0; k < term.count; ++k) {
            const float4 filter = filters[(term.spectra[0] + k) * STRIP_PAIRS];
            window[0] = past_input(ring, rings, shape.history, age + (int)k);
#pragma unroll
            for (uint j = 0; j < BF_BAND_STEPS; ++j) {
                sum[j] = add_product(sum[j], window[j], filter);
            }
#pragma unroll
            for (uint j = BF_BAND_STEPS - 1; j > 0; --j) {
                window[j] = window[j - 1];
            }
        }
        if (term.ends_sum) {
#pragma unroll
            for (uint j = 0; j < BF_BAND_STEPS; ++j) {
                total[j] += sum[j];
                sum[j] = (float4)(0.0F);
            }
        }
    }

#pragma unroll
    for (uint j = 0; j < BF_BAND_STEPS; ++j) {
        if (at.first_step + j < shape.steps) {
            sums[sum_index(shape, at.slice, at.band, at.first_step + j, at.pair)] = total[j];
        }
    }
}

INLINE float4 add_slices(global const float4* sums, BfSums shape, uint index)
{
    const uint apart = sum_index(shape, 1, 0, 0, 0);
    float4 total = (float4)(0.0F);
    for (uint slice = 0; slice < shape.slices; ++slice) {
        total += sums[slice * apart + index];
    }
    return total;
}

// Adds up the slices, and adds the overlap. That is minus the imaginary part of the step before,
// which is the real part of i times it. So it can be added while it is still a spectrum, and the
// inverse transforms of a job's steps need not wait for each other.
KERNEL void overlap_add(global const float4* restrict sums, global float4* restrict spectra,
                        global const float4* restrict overlap, global float4* restrict next_overlap,
                        BfSums shape)
{
    const uint item = (uint)get_global_id(0);
    const uint pairs = shape.block / 2;
    const uint nth = item >> popcount(pairs - 1);
    const uint output = (uint)get_global_id(1);
    if (nth >= shape.steps) {
        return;
    }
    const uint kept = output * pairs + (item & (pairs - 1));
    const uint index = sum_index(shape, 0, output, 0, item);
    const float4 total = add_slices(sums, shape, index);
    const float4 before = nth > 0             ? add_slices(sums, shape, index - pairs)
                          : shape.history > 0 ? overlap[kept]
                                              : (float4)(0.0F);
    spectra[index] = total + times_i(before);
    if (nth == shape.steps - 1) {
        next_overlap[kept] = total;
    }
}

// Mixes the output of the set that a job fades from into that of the set it fades to, with the
// weights of bf_fade_weight().
KERNEL void fade(global float* restrict to, global const float* restrict from, BfFade at)
{
    const uint frame = (uint)get_global_id(0);
    const uint done = (uint)max(at.faded + (int)frame + 1, 0);
    if (frame < at.span && done < at.fade_frames) {
        const uint index = (uint)get_global_id(1) * at.span + frame;
        const float x = (float)done / (float)at.fade_frames;
        to[index] += (1 - x * x * (3 - 2 * x)) * (from[index] - to[index]);
    }
}
