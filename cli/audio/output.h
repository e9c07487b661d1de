// A sound file being written: format, tags, dither and peak.
#pragma once

#include "cli/audio/container.h"
#include "cli/audio/input.h"
#include "cli/audio/target.h"

#include <sndfile.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    const char* path; // may be "-"; must outlive the output
    CliFileFormat format;
    uint32_t channels;
    uint64_t frames;       // expected, or 0; as sure as the input's
    size_t most_frames;    // in one write
    const CliInput* input; // gives the rate and the tags
} CliOutputRequest;

// It must not move while it is open.
typedef struct {
    uint64_t frames;
    float peak;       // before any clipping
    uint64_t clipped; // samples

    CliOutputRequest request;
    CliTarget target;
    SNDFILE* file;
    int32_t* words;      // for integer formats
    sf_count_t position; // in bytes
    sf_count_t size;
    int failure; // the first errno of a write; libsndfile loses some
} CliOutput;

BfStatus cli_output_open(CliOutput* output, const CliOutputRequest* request, BfError* error);

// `samples` are interleaved, and may be reordered.
BfStatus cli_output_write(CliOutput* output, float* samples, size_t frames, BfError* error);

// Puts the file in place.
BfStatus cli_output_finish(CliOutput* output, BfError* error);

// Leaves nothing of a file that was not finished. Accepts a zeroed or failed output.
void cli_output_close(CliOutput* output);
