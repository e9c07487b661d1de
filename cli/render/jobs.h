// Which file is rendered to which: the operands, or the lines of a list, one job at a time.
#pragma once

#include "cli/render/clashes.h"
#include "cli/render/options.h"

#include <stdio.h>

typedef struct {
    const char* name;  // for messages
    uint64_t line;     // the number of the last one read
    char* text;        // of that line, with no line end, no quotes and no tabs at its end
    const char* fault; // why it cannot be used, or null
    bool can_rewind;

    FILE* stream;
    off_t start;
    bool is_after_return;
} CliLines;

typedef struct {
    uint64_t number; // of the line, or of the operand
    char* input;
    char* output;  // null if the line gives none
    char* filters; // the line's files, with tabs between them; or null
    bool is_lone;  // the only operand, whose filter has had no survey
    // What is wrong with the line, or later with its render.
    BfStatus status;
    BfError error;
} CliJob;

typedef struct {
    uint64_t count; // 0 for a list from a pipe, which is not read ahead
    CliLines lines; // zeroed for operands

    const CliRenderOptions* options;
    CliArguments operands;
    size_t operands_taken;
    CliRegistry registry;
} CliJobs;

// The operands are IN OUT, IN... with --out-dir, or none with --batch. A clash among operands fails
// here, before anything is written, and one in a list fails its own job. A filter with no rate that
// would meet two fails here too, unless the list is a pipe.
BfStatus cli_jobs_open(CliJobs* jobs, const CliRenderOptions* options, CliArguments operands,
                       BfError* error);

// At the end `job->number` is 0. A failure is the list's, and a bad line only sets `job->status`.
BfStatus cli_jobs_next(CliJobs* jobs, CliJob* job, BfError* error);

// These accept what is zeroed or has failed.
void cli_job_destroy(CliJob* job);
void cli_jobs_close(CliJobs* jobs);
