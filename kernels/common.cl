// The start of the program. The host defines GROUP_BITS: every kernel has that one work-group size,
// and takes its other sizes as arguments, so a driver compiles each kernel once.

#define KERNEL kernel __attribute__((reqd_work_group_size(1 << GROUP_BITS, 1, 1)))

// The yardstick for the multiply: as fast as a kernel can move memory.
KERNEL void copy(global const float4* restrict source, global float4* restrict target)
{
    target[get_global_id(0)] = source[get_global_id(0)];
}
