// What a job's filter will be at its input's rate, found out before the job runs.
#pragma once

#include "cli/render/clashes.h"
#include "cli/render/options.h"

#define CLI_THE_COMMAND UINT64_MAX // as the reader of its own filter

// The command's filter, with a line's `files` in place of --ir unless there are none. It cuts them
// up at their tabs, and points into them.
BfStatus cli_filter_of_line(const CliRenderOptions* options, char* files, CliFilter* filter,
                            BfError* error);

// Notes as read every file that the filter reaches, through configs and {rate} too. It fails if
// the filter has no rate and has met another, or if a job that was noted writes one of the files.
// `input` and `files` are a job's, and may be null.
BfStatus cli_survey(CliRegistry* registry, const CliRenderOptions* options, const char* input,
                    const char* files, uint64_t job, BfError* error);

// For a lone job, which is spared the survey unless its filter turns out to have {rate} in it.
// Fails if the output is one of the files that the survey notes.
BfStatus cli_check_other_rates_are_spared(const CliRenderOptions* options, const char* input,
                                          const char* output, BfError* error);
