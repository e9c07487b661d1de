// Early requests to memory. Between two callbacks the core sleeps or runs other programs, so a call
// finds its data in no near cache, and would wait for one line after another.
#pragma once

#include "dsp/base/memory.h"
#include "dsp/base/realtime.h"

// Asks for a cache line that will be wanted soon, into the first cache.
BF_REALTIME static inline void bf_fetch_line(uintptr_t address)
{
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the address need not be valid
    __builtin_prefetch((const void*)address);
}

BF_REALTIME static inline void bf_fetch(const void* start, size_t bytes)
{
    const uintptr_t end = (uintptr_t)start + bytes;
    for (uintptr_t at = (uintptr_t)start & ~(BF_CACHE_LINE - 1); at < end; at += BF_CACHE_LINE) {
        bf_fetch_line(at);
    }
}
