// A job, and what came of it.
#pragma once

#include "cli/render/jobs.h"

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
    double gain_db;    // of --keep-loudness
    double lowered_db; // after that, so that nothing clips
    double seconds;
} CliTrack;
