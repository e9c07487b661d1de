// Which file is rendered to which, and the clashes that are refused before any is written.
#pragma once

#include "cli/options.h"
#include "dsp/load/load.h"

typedef struct {
    const char* input;
    char* output;
} CliJob;

typedef struct {
    CliJob* items;
    size_t count;
} CliJobs;

// The operands are IN OUT, or with a `folder`, IN... Fails with BF_BAD_ARGUMENT if an output is
// also an input, or if two would be one file.
BfStatus cli_jobs_init(CliJobs* jobs, CliArguments operands, const char* folder, BfError* error);

// Accepts zeroed or failed jobs.
void cli_jobs_destroy(CliJobs* jobs);

// Fails if the output is a file that the filter was read from.
BfStatus cli_check_filter_is_spared(const char* output, const BfLoaded* loaded, BfError* error);

// Makes the folder, and those above it, where they are missing.
BfStatus cli_make_folder(const char* path, BfError* error);
