// The text tags that go from an input to its output, as far as the output's container holds them.
#pragma once

#include "cli/audio/target.h"

#include <sndfile.h>

// A tag is one of libsndfile's SF_STR_*. The sets of tags below also have a bit for each of these.
enum {
    CLI_TAG_BROADCAST = SF_STR_LAST + 1,
    CLI_TAG_PICTURE,
    CLI_TAG_CUE_SHEET,
    CLI_TAG_OTHER, // a FLAC comment that has no SF_STR_*
    CLI_TAG_COUNT,
};

#define CLI_TAG_BIT(tag) (1U << (tag))

typedef struct {
    uint32_t shortened;
    uint32_t left_out;
} CliTagLosses;

// Start with `container`, and the rest zero.
typedef struct {
    int container; // that they came from
    char* texts[SF_STR_LAST + 1];
    uint32_t others; // what the input has beside those
    bool is_out_of_memory;
    CliTagLosses losses;
} CliTags;

// A tag's name in Vorbis comments, or null if no tag has that number.
const char* cli_tag_name(int tag);

// Copies the text. Of two with one tag, the first is kept.
void cli_tags_add(CliTags* tags, int tag, const char* text, size_t length);

// Adds all that libsndfile has read.
void cli_tags_read(CliTags* tags, SNDFILE* source, bool can_seek);

// Shortens or takes out what `container` would not give back as it is, and notes that in `losses`.
void cli_tags_fit(CliTags* tags, int container);

// ID3v2.4 in UTF-8, for the start of an MP3 file. LAME would take the texts for Latin-1.
void cli_tags_write_id3(const CliTags* tags, CliSink* sink);

// Says on standard error what the output of that name lacks.
void cli_tags_warn(CliTagLosses losses, const char* name);

void cli_tags_destroy(CliTags* tags);
