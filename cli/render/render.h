// Renders one file after another through one filter.
#pragma once

#include "cli/audio/container.h"
#include "cli/audio/pass.h"
#include "cli/render/jobs.h"

// Start with `options`, `format` and `backend`, and the rest zero.
typedef struct {
    const CliPassOptions* options;
    CliSampleFormat format;
    BfBackend* backend;
    BfLoaded* loaded; // kept while the inputs keep their rate and channels; the caller frees it
    bool must_stop;   // the last failure would happen with any input
} CliRenderer;

// Renders the job, and says how it went unless it fails.
BfStatus cli_render(CliRenderer* renderer, const CliJob* job, BfError* error);
