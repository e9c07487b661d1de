#include "dsp/player/window.h"

#include "dsp/base/memory.h"
#include "dsp/base/planes.h"

#include <stdbool.h>
#include <string.h>

BfStatus bf_window_init(BfInputWindow* window, uint32_t channels, size_t history,
                        size_t most_frames, BfError* error)
{
    // With room for twice the history, each frame is moved at most once.
    const size_t capacity = 2 * history + most_frames;
    *window = (BfInputWindow){.channels = channels, .history = history, .capacity = capacity};
    if (bf_memory_check((uint64_t)capacity * channels * sizeof(float), "the input's history",
                        error) != BF_OK) {
        return BF_OVER_LIMIT;
    }
    window->planes = bf_planes_new(channels, capacity);
    return window->planes ? BF_OK : BF_FAIL_MEMORY(error);
}

void bf_window_destroy(BfInputWindow* window)
{
    bf_planes_free(window->planes);
    window->planes = NULL;
}

void bf_window_append(BfInputWindow* window, float* const* planes, size_t frames)
{
    const bool is_full = window->frames + frames > window->capacity;
    const size_t kept = is_full ? window->history : window->frames;
    const size_t dropped = window->frames - kept;
    for (uint32_t c = 0; c < window->channels; ++c) {
        float* plane = window->planes[c];
        if (dropped) {
            memmove(plane, plane + dropped, kept * sizeof *plane);
        }
        memcpy(plane + kept, planes[c], frames * sizeof *plane);
    }
    window->first += dropped;
    window->frames = kept + frames;
}

const float* bf_window_view(const BfInputWindow* window, uint32_t channel, uint64_t at,
                            size_t* frames)
{
    const uint64_t offset = at - window->first;
    const size_t start = offset < window->frames ? (size_t)offset : window->frames;
    *frames = *frames < window->frames - start ? *frames : window->frames - start;
    return window->planes[channel] + start;
}
