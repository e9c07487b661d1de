// The kernels for every x86-64 processor.

#include <emmintrin.h>

#define LANES 4
#define REGISTERS 16

typedef __m128 Vector;

static inline Vector splat(float x)
{
    return _mm_set1_ps(x);
}

static inline void transpose(Vector v[4])
{
    _MM_TRANSPOSE4_PS(v[0], v[1], v[2], v[3]);
}

#include "dsp/cpu/simd/unfused.h"

#include "dsp/cpu/simd/table.h"

const BfKernels bf_kernels_sse2 = KERNEL_TABLE("SSE2");
