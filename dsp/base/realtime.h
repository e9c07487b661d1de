// What code on the audio thread needs.
#pragma once

#include <stdint.h>

// Marks a function that the audio thread may call: it does not allocate, free, lock, log, touch
// files or call OpenCL. It may wait for late work, because samples are never dropped.
#define BF_REALTIME

// Marks the definition of a function that every steady call runs. The linker keeps these together,
// and a callback waits for each page of code that it touches.
#define BF_HOT __attribute__((hot))

// The same for a function that a steady call runs only when its status is due. Those are the
// longest calls of a short filter.
#define BF_WARM __attribute__((section("binfold_warm")))

// The calling thread's floating-point control word.
typedef uint64_t BfFloatMode;

static inline BfFloatMode bf_float_mode(void)
{
    BfFloatMode mode = 0;
#if defined(__SSE2__)
    mode = __builtin_ia32_stmxcsr();
#elif defined(__aarch64__)
    __asm__ volatile("mrs %0, fpcr" : "=r"(mode));
#endif
    return mode;
}

static inline void bf_set_float_mode(BfFloatMode mode)
{
#if defined(__SSE2__)
    __builtin_ia32_ldmxcsr((unsigned)mode);
#elif defined(__aarch64__)
    __asm__ volatile("msr fpcr, %0" : : "r"(mode));
#else
    (void)mode;
#endif
}

// Makes denormals count as zero on this thread. Returns the mode to give to bf_set_float_mode().
static inline BfFloatMode bf_flush_denormals(void)
{
#if defined(__SSE2__)
    const BfFloatMode flush = 0x8040; // FTZ and DAZ
#else
    const BfFloatMode flush = 1U << 24; // FZ
#endif
    const BfFloatMode before = bf_float_mode();
    if ((before & flush) != flush) {
        bf_set_float_mode(before | flush);
    }
    return before;
}
