// The text tags that go from an input to its output, as far as the output's container holds them.
#pragma once

#include <sndfile.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// A tag is one of libsndfile's SF_STR_*. The sets of tags below also have a bit for each of these.
enum {
    CLI_TAG_BROADCAST = SF_STR_LAST + 1,
    CLI_TAG_PICTURE,
    CLI_TAG_CUE_SHEET,
    CLI_TAG_MARKERS,
    CLI_TAG_OTHER,  // some that cannot be named
    CLI_TAG_UNSEEN, // there may be more, which a pipe does not show
    CLI_TAG_COUNT,
};

#define CLI_TAG_BIT(tag) (1U << (tag))

typedef struct {
    uint32_t shortened;
    uint32_t left_out;
    char names[160]; // of further ones that were left out, each after ", "
} CliTagLosses;

// Start with `container`, and the rest zero.
typedef struct {
    int container; // that they came from
    char* texts[SF_STR_LAST + 1];
    char* further; // a name and a text for each tag beyond those, as an argz vector
    size_t further_bytes;
    uint32_t others; // what the input has beside those
    bool is_out_of_memory;
    CliTagLosses losses;
} CliTags;

// A tag's name in Vorbis comments, or null if no tag has that number.
const char* cli_tag_name(int tag);

// False for a name, or a comment that starts with one, whose tag a render makes untrue.
bool cli_tag_still_holds(const char* name);

bool cli_is_utf_8(const char* text);

// These copy the text. The first does nothing if the tag is there already.
void cli_tags_fill(CliTags* tags, int tag, const char* text, size_t length);
void cli_tags_add_named(CliTags* tags, const char* name, const char* text, size_t length);
void cli_tags_add_comment(CliTags* tags, const char* comment, size_t length); // NAME=text

// Notes that the input has a tag of this name, and the output will not.
void cli_tags_lose(CliTags* tags, const char* name);

// Start with zeros.
typedef struct {
    const char* name; // as in Vorbis comments
    const char* text;
    int tag; // past SF_STR_LAST for the further ones
} CliTagView;

// Goes through all texts. False at the end.
bool cli_tags_next(const CliTags* tags, CliTagView* view);

// Shortens or takes out what `container` would not give back as it is, and notes that in `losses`.
void cli_tags_fit(CliTags* tags, int container);

// Says on standard error what the output of that name lacks.
void cli_tags_warn(const CliTagLosses* losses, const char* name);

void cli_tags_destroy(CliTags* tags);
