// Renders one signal through one filter: a file, or the files of a gapless batch.
#pragma once

#include "cli/render/cache.h"
#include "cli/render/track.h"

// One for each thread.
typedef struct {
    const CliRenderOptions* options;
    CliCache* cache;
    uint32_t threads; // for each engine
} CliRenderer;

// The tracks are zeroed but for `job` and `is_watched`. The first failure ends the render and goes
// into its track's job. Says nothing but the filter's and the engine's notes.
void cli_render(const CliRenderer* renderer, CliTrack* tracks, size_t count);
