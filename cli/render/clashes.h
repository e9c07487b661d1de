// Which files a run reads and writes, under whatever names, so that no job spoils another's.
#pragma once

#include "dsp/base/status.h"

#include <stdbool.h>
#include <stdint.h>

// Start with an empty `file`, and the rest zero.
typedef struct {
    int file;
    uint32_t level; // of the table that is being filled
    uint64_t filled;
    int failure; // the first errno; from then on nothing is found
} CliRegistry;

// These add to a hash.
uint64_t cli_mix(uint64_t hash, uint64_t value);
uint64_t cli_mix_text(uint64_t hash, const char* text);

// `key` is such a hash, and `number` is not 0. A key that is there keeps its number.
void cli_remember(CliRegistry* registry, uint64_t key, uint64_t number);

// 0 if the key is not there.
uint64_t cli_recall(CliRegistry* registry, uint64_t key);

// `job` counts from 1. A path may be "-". Devices and pipes never clash.

void cli_note_read(CliRegistry* registry, const char* path, uint64_t job);
void cli_note_sought(CliRegistry* registry, const char* path, uint64_t job); // there or not
void cli_note_written(CliRegistry* registry, const char* path, uint64_t job);

// The first job that was noted as reading the file that `output` would replace, or 0.
uint64_t cli_reader_of(CliRegistry* registry, const char* output);

// The job that was noted as writing this file, or 0.
uint64_t cli_writer_of(CliRegistry* registry, const char* path);

// Fails if the registry has. `place` is where it is kept, for the message.
BfStatus cli_check_registry(const CliRegistry* registry, const char* place, BfError* error);

// The failure for an output that would replace one of the filter's files.
BfStatus cli_refuse_filter_file(const char* output, BfError* error);

// Fails if the output is a file that the filter was read from.
BfStatus cli_check_filter_is_spared(const char* output, const BinfoldFilter* filter,
                                    BfError* error);
