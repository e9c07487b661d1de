// Compiles every kernel for the instruction set that the including file describes (see vector.h).
#pragma once

#include "dsp/cpu/simd/fft.h"
#include "dsp/cpu/simd/multiply.h"
#include "dsp/cpu/simd/samples.h"

#define KERNEL_TABLE(name)                                                                         \
    {                                                                                              \
        name, LANES, forward, inverse, multiply, admit, is_quiet, mix                              \
    }
