// The AVX-512 kernels for a core whose first cache can wait for as many lines as its second. They
// ask for spectra straight into the first. On a Zen 4 that would slow a matrix by a fifth.

#define REQUEST_LOCALITY 3

#include "dsp/cpu/simd/avx512.h"
#include "dsp/cpu/simd/table.h"

const BfKernels bf_kernels_zen5 = KERNEL_TABLE("AVX-512");
