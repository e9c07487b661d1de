#include "dsp/base/forecast.h"

#define LENGTH_MASK ((UINT64_C(1) << BF_SPAN_BITS) - 1)

// A processor may drop a request while its queue is full. So the list is gone through again, but
// for the lines that each pass has surely got in.
enum {
    PASSES = 2,
    SURE_LINES = 128,
};

void bf_forecast_add(BfForecast* forecast, const void* start, size_t bytes)
{
    if (bytes == 0 || bf_forecast_is_full(forecast)) {
        return;
    }
    const uint64_t first = (uintptr_t)start / BF_CACHE_LINE;
    const uint64_t wanted = ((uintptr_t)start + bytes - 1) / BF_CACHE_LINE + 1 - first;
    const uint32_t room = BF_FORECAST_LINES - forecast->lines;
    const uint32_t lines = wanted < room ? (uint32_t)wanted : room;
    const uint64_t last = forecast->count ? forecast->spans[forecast->count - 1] : 0;
    if (last && (last >> BF_SPAN_BITS) + (last & LENGTH_MASK) == first) {
        forecast->spans[forecast->count - 1] += lines;
    } else {
        forecast->spans[forecast->count++] = first << BF_SPAN_BITS | lines;
    }
    forecast->lines += lines;
}

BF_HOT void bf_forecast_fetch(const BfForecast* forecast)
{
    const uint64_t* const end = forecast->spans + forecast->count;
    const uint64_t* first = forecast->spans;
    for (int pass = 0; pass < PASSES; ++pass) {
        uint64_t asked = 0;
        for (const uint64_t* span = first; span < end; ++span) {
            const uint64_t lines = *span & LENGTH_MASK;
            for (uint64_t line = 0; line < lines; ++line) {
                bf_fetch_line((uintptr_t)((*span >> BF_SPAN_BITS) + line) * BF_CACHE_LINE);
            }
            asked += lines;
            first += asked <= SURE_LINES;
        }
    }
}
