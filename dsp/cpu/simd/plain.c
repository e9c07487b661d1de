// The kernels in plain C, for any processor.

#define LANES 1
#define REGISTERS 16

typedef float Vector;

static inline Vector splat(float x)
{
    return x;
}

#include "dsp/cpu/simd/unfused.h"

#include "dsp/cpu/simd/table.h"

const BfKernels bf_kernels_plain = KERNEL_TABLE("plain C");
