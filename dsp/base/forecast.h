// The memory that a call will touch. Between two callbacks the core sleeps or runs other programs,
// so a call finds its data in no cache, and would wait for one line after another. With a list, it
// asks for all of them at once. A list that is wrong or stale costs only time.
#pragma once

#include "dsp/base/memory.h"
#include "dsp/base/realtime.h"

#include <stdbool.h>

#define BF_FORECAST_SPANS 127U
#define BF_FORECAST_LINES 1536U // work on more than this runs long enough to ask ahead for itself
#define BF_SPAN_BITS 16U        // for a span's length

// All zeros is an empty list.
typedef struct {
    uint32_t count;
    uint32_t lines;
    uint64_t spans[BF_FORECAST_SPANS]; // in cache lines: the number of the first, above the length
} BfForecast;

// Asks for a cache line that will be wanted soon. The address need not be valid. It goes to the
// second cache, which can wait for several times as many lines at once as the first.
BF_REALTIME static inline void bf_fetch_line(uintptr_t address)
{
    __builtin_prefetch((const void*)address, 0, 2); // NOLINT(performance-no-int-to-ptr): see above
}

BF_REALTIME static inline void bf_fetch(const void* start, size_t bytes)
{
    const uintptr_t end = (uintptr_t)start + bytes;
    for (uintptr_t at = (uintptr_t)start & ~(BF_CACHE_LINE - 1); at < end; at += BF_CACHE_LINE) {
        bf_fetch_line(at);
    }
}

BF_REALTIME static inline void bf_forecast_clear(BfForecast* forecast)
{
    forecast->count = forecast->lines = 0;
}

BF_REALTIME static inline bool bf_forecast_is_full(const BfForecast* forecast)
{
    return forecast->count == BF_FORECAST_SPANS || forecast->lines == BF_FORECAST_LINES;
}

// What does not fit is left out.
BF_REALTIME void bf_forecast_add(BfForecast* forecast, const void* start, size_t bytes);

BF_REALTIME void bf_forecast_fetch(const BfForecast* forecast);
