// A sound file being written: format, tags, dither and peak.
#pragma once

#include "cli/audio/container.h"
#include "cli/audio/input.h"
#include "cli/audio/ogg_writer.h"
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
    size_t most_frames;     // in one write
    bool only_measures;     // its peak: no file is made
    bool can_give_up;       // and only measure, once a sample is past full scale
    uint32_t packed_inputs; // for mcfx's tag, in a WAV file with no other; or 0
} CliOutputRequest;

// It must not move while it is open.
typedef struct {
    uint64_t frames;
    float peak;
    float decoded_peak; // of a lossy file, once it is finished
    uint64_t clipped;   // samples past full scale, also once they are decoded

    CliOutputRequest request;
    const char* input_name;
    CliSink sink;
    SNDFILE* file;
    CliFlacWriter flac; // in place of `file`
    CliOggWriter* ogg;  // likewise
    CliOrder order;
    CliTags tags;
    int64_t start;  // of what libsndfile writes, in bytes
    bool sets_mask; // in each header that libsndfile writes
    int32_t* words; // for integer formats
} CliOutput;

// That the samples of `frames` take; 0 if that varies.
uint64_t cli_output_bytes(const CliOutputRequest* request, uint64_t frames);

// Raises `*peak` to that of the samples. Fails if they are not finite, blaming the input `name`.
BfStatus cli_follow_peak(float* peak, const float* samples, size_t count, const char* name,
                         BfError* error);

// `input` gives the rate and the tags. Only its name must outlive this call.
BfStatus cli_output_open(CliOutput* output, const CliOutputRequest* request, const CliInput* input,
                         BfError* error);

// `samples` are interleaved, and may be changed.
BfStatus cli_output_write(CliOutput* output, float* samples, size_t frames, BfError* error);

// Ends the sound.
BfStatus cli_output_finish(CliOutput* output, BfError* error);

// Puts a finished file in place. It must not be one that only measured.
BfStatus cli_output_commit(CliOutput* output, BfError* error);

// Leaves nothing of a file that was not committed. Accepts a zeroed or failed output.
void cli_output_close(CliOutput* output);
