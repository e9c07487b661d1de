// What render says of each file, and of a batch at its end.
#pragma once

#include "cli/render/render.h"

// Start with `options` and `list_name`, and the rest zero.
typedef struct {
    const CliRenderOptions* options;
    const char* list_name; // or null
    uint64_t files;
    uint64_t written;
    uint64_t skipped;
    uint64_t failed;
    bool must_stop;
    int exit_status; // of the last failure
} CliReport;

void cli_report_track(CliReport* report, const CliTrack* track);

// Returns the exit status.
int cli_report_end(const CliReport* report);
