// Which files a run reads and writes, under whatever names, so that no job spoils another's.
#pragma once

#include "cli/render/registry.h"
#include "dsp/base/status.h"

// `job` counts from 1. A path may be "-". Devices and pipes never clash.

void cli_note_read(CliRegistry* registry, const char* path, uint64_t job);
void cli_note_filter(CliRegistry* registry, const char* path, uint64_t job); // and what it names
void cli_note_written(CliRegistry* registry, const char* path, uint64_t job);

// The first job that was noted as reading the file that `output` would replace, or 0.
uint64_t cli_reader_of(CliRegistry* registry, const char* output);

// The job that was noted as writing this file, or 0.
uint64_t cli_writer_of(CliRegistry* registry, const char* path);

// Fails if the output is a file that the filter was read from.
BfStatus cli_check_filter_is_spared(const char* output, const BinfoldFilter* filter,
                                    BfError* error);
