// The kernels for x86-64 with AVX-512.

#include "dsp/cpu/simd/avx512.h"
#include "dsp/cpu/simd/table.h"

const BfKernels bf_kernels_avx512 = KERNEL_TABLE("AVX-512");
