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
    CliSpeakers speakers;
    uint64_t frames; // expected, or 0
    bool frames_are_sure;
    size_t most_frames; // in one write
} CliOutputRequest;

// It must not move while it is open.
typedef struct {
    uint64_t frames;
    float peak;       // before any clipping
    uint64_t clipped; // samples

    CliOutputRequest request;
    const char* input_name;
    CliSink sink;
    SNDFILE* file;
    CliFlacWriter flac; // in place of `file`
    CliOrder order;
    CliTags tags;
    int64_t start;  // of what libsndfile writes, in bytes
    bool sets_mask; // in each header that libsndfile writes
    int32_t* words; // for integer formats
} CliOutput;

// `input` gives the rate and the tags. Only its name must outlive this call.
BfStatus cli_output_open(CliOutput* output, const CliOutputRequest* request, const CliInput* input,
                         BfError* error);

// `samples` are interleaved, and may be changed.
BfStatus cli_output_write(CliOutput* output, float* samples, size_t frames, BfError* error);

// Puts the file in place.
BfStatus cli_output_finish(CliOutput* output, BfError* error);

// Leaves nothing of a file that was not finished. Accepts a zeroed or failed output.
void cli_output_close(CliOutput* output);
