// The sound files of a measurement, whole and in memory.
#pragma once

#include "cli/audio/container.h"
#include "dsp/filter/response.h"
#include "dsp/measure/audio.h"

// Free it after a failure too.
BfStatus cli_read_audio(const char* path, BfAudio* audio, BfError* error);

// Finds out, before anything is played, that `path` can be written. It must not be one of the
// `kept` files, any of which may be null. A response takes only floats, which keep its gain.
BfStatus cli_check_result(const char* path, bool is_response, const char* const* kept, size_t count,
                          CliFileFormat* format, BfError* error);

BfStatus cli_check_writable(const char* path, BfError* error);

BfStatus cli_write_audio(const char* path, CliFileFormat format, const BfAudio* audio,
                         BfError* error);

// Whether the paths have no usual order as channels, and must be packed.
static inline bool cli_needs_packing(uint32_t inputs, uint32_t outputs)
{
    return inputs > 1 && outputs > 1 && inputs * outputs > 4;
}

// Its FIRs are all its paths, input by input.
BfStatus cli_write_response(const char* path, CliFileFormat format, const BfResponse* response,
                            BfError* error);
