#include "dsp/cpu/kernels.h"

extern const BfKernels bf_kernels_plain;
extern const BfKernels bf_kernels_sse2;
extern const BfKernels bf_kernels_avx2;
extern const BfKernels bf_kernels_avx512;
extern const BfKernels bf_kernels_zen5;
extern const BfKernels bf_kernels_neon;

const BfKernels* bf_kernels_at(uint32_t index)
{
    if (index == 0) {
        return &bf_kernels_plain;
    }
#if defined(__x86_64__)
    if (index == 1) {
        return &bf_kernels_sse2;
    }
    if (index == 2 && __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
        return &bf_kernels_avx2;
    }
    // Processors from before VBMI2 lower the whole core's clock for AVX-512, and so a host's too.
    if (index == 3 && __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512vbmi2")) {
        return &bf_kernels_avx512;
    }
    // Of AMD's cores, those from Zen 5 on have VP2INTERSECT.
    if (index == 4 && __builtin_cpu_is("amd") && __builtin_cpu_supports("avx512vp2intersect")) {
        return &bf_kernels_zen5;
    }
#elif defined(__aarch64__)
    if (index == 1) {
        return &bf_kernels_neon;
    }
#endif
    return NULL;
}

const BfKernels* bf_kernels_best(void)
{
    uint32_t index = 0;
    while (bf_kernels_at(index + 1)) {
        ++index;
    }
    return bf_kernels_at(index);
}
