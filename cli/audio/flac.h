// FLAC's metadata, and its encoder, through libFLAC. libsndfile knows ten tags and no picture.
#pragma once

#include "cli/audio/tags.h"
#include "cli/audio/target.h"

#include <FLAC/metadata.h>
#include <FLAC/stream_encoder.h>

// Leaves the file's position as it is. Null if the metadata cannot be read.
FLAC__Metadata_Chain* cli_flac_read_metadata(int file);

// The speakers that a comment names, or else those of FLAC's count of channels. Accepts null.
uint32_t cli_flac_mask(FLAC__Metadata_Chain* metadata, uint32_t channels);

// For an output that is not FLAC.
void cli_flac_read_tags(FLAC__Metadata_Chain* metadata, CliTags* tags);

typedef struct {
    uint32_t rate;
    uint32_t channels;
    uint32_t bits;
    uint32_t mask;
    uint64_t frames;                // expected, or 0
    FLAC__Metadata_Chain* metadata; // of a FLAC input, or null
    const CliTags* tags;            // of any other
} CliFlacRequest;

typedef struct {
    FLAC__StreamEncoder* encoder;
    FLAC__StreamMetadata** blocks; // the comments first
    uint32_t block_count;
} CliFlacWriter;

// Keeps nothing of the request. A message gives the cause alone.
BfStatus cli_flac_open(CliFlacWriter* writer, const CliFlacRequest* request, CliSink* sink,
                       BfError* error);

// `words` are interleaved, with the samples at their top, and are changed. Returns a failure's
// cause, or null.
const char* cli_flac_write(CliFlacWriter* writer, int32_t* words, size_t frames);
const char* cli_flac_finish(CliFlacWriter* writer);

// Accepts a zeroed or failed writer.
void cli_flac_close(CliFlacWriter* writer);
