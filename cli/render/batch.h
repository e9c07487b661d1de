// Runs all of a command's jobs: side by side, or gapless as one signal. They are reported in order.
#pragma once

#include "cli/render/jobs.h"

// Returns the exit status.
int cli_run_jobs(const CliRenderOptions* options, CliJobs* jobs);
