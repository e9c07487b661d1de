// The kernels for 64-bit Arm.

#include <arm_neon.h>

#define LANES 4
#define REGISTERS 32

typedef float32x4_t Vector;

static inline Vector splat(float x)
{
    return vdupq_n_f32(x);
}

static inline Vector multiply_add(Vector a, Vector b, Vector c)
{
    return vfmaq_f32(c, a, b);
}

static inline Vector multiply_subtract(Vector a, Vector b, Vector c)
{
    return vfmsq_f32(c, a, b);
}

static inline void transpose(Vector v[4])
{
    const Vector low02 = vzip1q_f32(v[0], v[2]);
    const Vector high02 = vzip2q_f32(v[0], v[2]);
    const Vector low13 = vzip1q_f32(v[1], v[3]);
    const Vector high13 = vzip2q_f32(v[1], v[3]);
    v[0] = vzip1q_f32(low02, low13);
    v[1] = vzip2q_f32(low02, low13);
    v[2] = vzip1q_f32(high02, high13);
    v[3] = vzip2q_f32(high02, high13);
}

#include "dsp/cpu/simd/table.h"

const BfKernels bf_kernels_neon = KERNEL_TABLE("NEON");
