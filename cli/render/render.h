// Renders one signal through one filter: a file, or the files of a gapless batch.
#pragma once

#include "cli/render/cache.h"
#include "cli/render/jobs.h"

// A job, and what came of it.
typedef struct {
    CliJob job;
    bool is_skipped; // its output was there already
    bool is_written;
    bool must_stop;         // the failure would happen with any input
    atomic_bool is_watched; // its progress is the one to show

    CliInput input; // closed by the time it is reported
    CliFileFormat format;
    CliPassFacts facts;
    uint64_t frames;
    float peak;
    uint64_t clipped; // samples
    uint64_t limited; // frames, by the ceiling
    CliTagLosses lost_tags;
    double gain_db; // of --keep-loudness
    double seconds;
} CliTrack;

// One for each thread.
typedef struct {
    const CliRenderOptions* options;
    CliCache* cache;
    uint32_t threads; // for each engine
} CliRenderer;

// The tracks are zeroed but for `job` and `is_watched`. The first failure ends the render and goes
// into its track's job. Says nothing but the filter's and the engine's notes.
void cli_render(const CliRenderer* renderer, CliTrack* tracks, size_t count);
