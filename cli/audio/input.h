// The audio that goes through the filter: a sound file, a pipe, or test noise.
#pragma once

#include "cli/audio/channel_map.h"
#include "cli/audio/flac.h"
#include "cli/audio/tags.h"
#include "dsp/base/flac_reader.h"
#include "dsp/base/status.h"

#include <sndfile.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    const char* name; // for messages
    uint32_t rate;
    uint32_t channels;
    CliSpeakers speakers;
    uint64_t frames;      // expected; 0 if it does not say
    bool frames_are_sure; // the file is seen to hold them all
    bool can_rewind;
    bool is_ambix; // it says so, as only Opus can

    uint64_t frames_read;
    uint64_t bad_samples; // NaNs and infinities, which were read as 0
    bool is_cut_short;    // it holds less than its header says
    bool is_unfinished;   // its header says that it is empty
    bool has_strange_map; // one that WAV's speakers cannot describe

    SNDFILE* header;            // has the tags; null for noise and under `decoder`
    SNDFILE* samples;           // the same, or a headerless view that runs to the end of the stream
    FLAC__Metadata_Chain* flac; // null for other formats
    BfFlacReader* decoder;      // likewise
    int container;              // libsndfile's major format
    int file;
    off_t start; // of the sound in the file
    bool is_lossy;
    bool has_16_bits;
    CliOrder order;
} CliInput;

// `path` may be "-", and must outlive the input. With `will_rewind` a pipe is first copied.
BfStatus cli_input_open(CliInput* input, const char* path, bool will_rewind, BfError* error);

// Makes it as it was when it was opened.
BfStatus cli_input_rewind(CliInput* input, BfError* error);

// White noise, the same on every run.
CliInput cli_input_noise(uint32_t rate, uint32_t channels, uint64_t frames);

// Reads interleaved, finite samples in WAV's order: `*frames` frames, and fewer only at the end.
BfStatus cli_input_read(CliInput* input, float* samples, size_t* frames, BfError* error);

// Says on standard error what was wrong with the audio that has been read.
void cli_input_warn(const CliInput* input);

// Leaves the description and the counts. Accepts a zeroed, failed or closed input.
void cli_input_close(CliInput* input);
