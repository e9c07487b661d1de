// The start of the program. The host defines GROUP_BITS: every kernel has that one work-group size,
// and takes its other sizes as arguments, so a driver compiles each kernel once.

#define KERNEL kernel __attribute__((reqd_work_group_size(1 << GROUP_BITS, 1, 1)))
#define INLINE static inline __attribute__((always_inline))

// In memory, a float4 is a pair of bins.
#define STRIP_PAIRS (BF_STRIP_BINS / 2)

// In place of clEnqueueFillBuffer, whose zeros Oclgrind takes for uninitialised values.
KERNEL void clear(global float4* target, uint first, uint count)
{
    if (get_global_id(0) < count) {
        target[first + get_global_id(0)] = (float4)(0.0F);
    }
}

// The yardstick for the multiply: as fast as a kernel can move memory.
KERNEL void copy(global const float4* restrict source, global float4* restrict target)
{
    target[get_global_id(0)] = source[get_global_id(0)];
}
