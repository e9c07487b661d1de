#include "cli/audio/tags.h"

#include "cli/message.h"
#include "dsp/base/text.h"

#include <argz.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/param.h>

#define BIT CLI_TAG_BIT
#define ALL_TEXTS (BIT(SF_STR_LAST + 1) - 1)

enum {
    SOFTWARE_BYTES = 100, // libsndfile adds its own name, and cuts the two at 127
    MOST_FURTHER_BYTES = 1 << 20,
};

static const char* const names[CLI_TAG_COUNT] = {
    [SF_STR_TITLE] = "title",
    [SF_STR_COPYRIGHT] = "copyright",
    [SF_STR_SOFTWARE] = "software",
    [SF_STR_ARTIST] = "artist",
    [SF_STR_COMMENT] = "comment",
    [SF_STR_DATE] = "date",
    [SF_STR_ALBUM] = "album",
    [SF_STR_LICENSE] = "license",
    [SF_STR_TRACKNUMBER] = "tracknumber",
    [SF_STR_GENRE] = "genre",
    [CLI_TAG_BROADCAST] = "broadcast chunk",
    [CLI_TAG_PICTURE] = "pictures",
    [CLI_TAG_CUE_SHEET] = "cue sheet",
    [CLI_TAG_MARKERS] = "markers",
    [CLI_TAG_OTHER] = "others",
    [CLI_TAG_UNSEEN] = "any that an Ogg pipe does not show",
};

// FFmpeg's and Apple's names, and the usual ones.
static const char* const aliases[][2] = {
    {"description", "comment"},      {"comments", "comment"}, {"track", "tracknumber"},
    {"track number", "tracknumber"}, {"disc", "discnumber"},  {"album_artist", "albumartist"},
};

typedef struct {
    int container;
    uint32_t tags;
    size_t most_bytes; // in one text
    size_t most_in_all;
    bool takes_further;
} Room;

// The sizes are those that libsndfile both writes and reads back. Past them it drops later tags,
// refuses the file, or writes a broken header.
static const Room rooms[] = {
    {SF_FORMAT_WAV, (ALL_TEXTS & ~BIT(SF_STR_LICENSE)) | BIT(CLI_TAG_BROADCAST), 2045, SIZE_MAX,
     false},
    {SF_FORMAT_AIFF,
     BIT(SF_STR_TITLE) | BIT(SF_STR_COPYRIGHT) | BIT(SF_STR_SOFTWARE) | BIT(SF_STR_ARTIST) |
         BIT(SF_STR_COMMENT),
     8186, SIZE_MAX, false},
    {SF_FORMAT_CAF, ALL_TEXTS, 16000, 16000, false},
    {SF_FORMAT_OGG, ALL_TEXTS, 30000, 30000, true},
#ifdef BF_SNDFILE_HAS_MPEG
    {SF_FORMAT_MPEG, ALL_TEXTS, 30000, 30000, true},
#endif
    {SF_FORMAT_FLAC, ALL_TEXTS, 1 << 20, SIZE_MAX, true},
};

const char* cli_tag_name(int tag)
{
    return names[tag];
}

bool cli_tag_still_holds(const char* name)
{
    static const char* const starts[] = {"REPLAYGAIN_", "R128_", "iTunNORM", "iTunSMPB",
                                         "WAVEFORMATEXTENSIBLE_CHANNEL_MASK"};
    for (size_t s = 0; s < sizeof starts / sizeof *starts; ++s) {
        if (strncasecmp(name, starts[s], strlen(starts[s])) == 0) {
            return false;
        }
    }
    return true;
}

void cli_tags_fill(CliTags* tags, int tag, const char* text, size_t length)
{
    if (!tags->texts[tag] && length && *text) {
        tags->texts[tag] = strndup(text, length);
        tags->is_out_of_memory |= !tags->texts[tag];
    }
}

// As Vorbis comments allow.
static bool is_name(const char* name)
{
    const char* at = name;
    while (*at >= ' ' && *at <= '}' && *at != '=') {
        ++at;
    }
    return at != name && !*at;
}

void cli_tags_lose(CliTags* tags, const char* name)
{
    char* list = tags->losses.names;
    const size_t length = strlen(name);
    for (const char* at = list; (at = strstr(at, ", ")); at += 2) {
        if (strncasecmp(at + 2, name, length) == 0 && strchr(",", at[2 + length])) {
            return;
        }
    }
    if (is_name(name) && strlen(list) + length + sizeof ", " <= sizeof tags->losses.names) {
        stpcpy(stpcpy(list + strlen(list), ", "), name);
    } else {
        tags->losses.left_out |= BIT(CLI_TAG_OTHER);
    }
}

static void add_further(CliTags* tags, const char* name, const char* text, size_t length)
{
    if (!is_name(name) || tags->further_bytes + strlen(name) + length > MOST_FURTHER_BYTES) {
        cli_tags_lose(tags, name);
        return;
    }
    tags->is_out_of_memory |= argz_add(&tags->further, &tags->further_bytes, name) ||
                              argz_append(&tags->further, &tags->further_bytes, text, length) ||
                              argz_add(&tags->further, &tags->further_bytes, "");
}

// 0 if there is none.
static int tag_of(const char* name)
{
    int tag = SF_STR_LAST;
    while (tag && !(names[tag] && strcasecmp(name, names[tag]) == 0)) {
        --tag;
    }
    return tag;
}

void cli_tags_add_named(CliTags* tags, const char* name, const char* text, size_t length)
{
    length = strnlen(text, length);
    if (!length || !cli_tag_still_holds(name) || strcasecmp(name, "encoder") == 0) {
        return;
    }
    for (size_t a = 0; a < sizeof aliases / sizeof *aliases; ++a) {
        name = strcasecmp(name, aliases[a][0]) == 0 ? aliases[a][1] : name;
    }
    const int tag = tag_of(name);
    const char* first = tags->texts[tag];
    if (strcasecmp(name, "METADATA_BLOCK_PICTURE") == 0 || strcasecmp(name, "COVERART") == 0) {
        tags->others |= BIT(CLI_TAG_PICTURE);
    } else if (tag && !first) {
        cli_tags_fill(tags, tag, text, length);
    } else if (!first || strncmp(first, text, length) != 0 || first[length]) {
        add_further(tags, name, text, length);
    }
}

void cli_tags_add_comment(CliTags* tags, const char* comment, size_t length)
{
    const char* sign = memchr(comment, '=', length);
    char* name = sign ? strndup(comment, (size_t)(sign - comment)) : NULL;
    if (name) {
        cli_tags_add_named(tags, name, sign + 1, length - (size_t)(sign + 1 - comment));
    } else if (length) {
        tags->others |= BIT(CLI_TAG_OTHER);
    }
    free(name);
}

bool cli_tags_next(const CliTags* tags, CliTagView* view)
{
    while (++view->tag <= SF_STR_LAST) {
        if (tags->texts[view->tag]) {
            *view = (CliTagView){names[view->tag], tags->texts[view->tag], view->tag};
            return true;
        }
    }
    const char* last = view->tag > SF_STR_LAST + 1 ? view->text : NULL;
    view->name = argz_next(tags->further, tags->further_bytes, last);
    view->text = view->name ? view->name + strlen(view->name) + 1 : NULL;
    return view->name;
}

static int family_of(int container)
{
    return container == SF_FORMAT_WAVEX || container == SF_FORMAT_RF64 ? SF_FORMAT_WAV : container;
}

static Room room_in(int container)
{
    for (size_t r = 0; r < sizeof rooms / sizeof *rooms; ++r) {
        if (rooms[r].container == family_of(container)) {
            return rooms[r];
        }
    }
    return (Room){0};
}

bool cli_is_utf_8(const char* text)
{
    while (*text) {
        const BfCodePoint point = bf_code_point(text);
        if (point.kind == BF_CODE_INVALID) {
            return false;
        }
        text += point.bytes;
    }
    return true;
}

// The length to which the longest texts must be cut, so that all fit.
static size_t most_bytes_each(const CliTags* tags, Room room)
{
    for (size_t most = room.most_bytes;;) {
        size_t sum = 0;
        for (int tag = SF_STR_FIRST; tag <= SF_STR_LAST; ++tag) {
            sum += tags->texts[tag] ? strnlen(tags->texts[tag], most) : 0;
        }
        if (sum <= room.most_in_all) {
            return most;
        }
        most -= MAX((sum - room.most_in_all) / SF_STR_LAST, 1U);
    }
}

// Between characters. False if it was short enough.
static bool shorten(char* text, size_t most)
{
    size_t length = 0;
    while (text[length] && length + bf_code_point(text + length).bytes <= most) {
        length += bf_code_point(text + length).bytes;
    }
    const bool is_cut = text[length];
    text[length] = '\0';
    return is_cut;
}

static void fit_further(CliTags* tags, Room room, bool takes_any_bytes)
{
    const CliTags before = *tags;
    tags->further = NULL;
    tags->further_bytes = 0;
    for (CliTagView view = {.tag = SF_STR_LAST};
         !tags->is_out_of_memory && cli_tags_next(&before, &view);) {
        if (room.takes_further && (takes_any_bytes || cli_is_utf_8(view.text))) {
            add_further(tags, view.name, view.text, strlen(view.text));
        } else if (tag_of(view.name)) {
            char name[sizeof "a second tracknumber"];
            stpcpy(stpcpy(name, "a second "), names[tag_of(view.name)]);
            cli_tags_lose(tags, name);
        } else {
            cli_tags_lose(tags, view.name);
        }
    }
    free(before.further);
}

void cli_tags_fit(CliTags* tags, int container)
{
    const Room room = room_in(container);
    // Text in an encoding that nothing names is the same letters only in the same kind of file.
    const bool takes_any_bytes = room.container == family_of(tags->container);
    CliTagLosses* losses = &tags->losses;
    losses->left_out |= tags->others & ~room.tags;
    for (int tag = SF_STR_FIRST; tag <= SF_STR_LAST; ++tag) {
        char** text = &tags->texts[tag];
        if (*text && (!(room.tags & BIT(tag)) || !(takes_any_bytes || cli_is_utf_8(*text)))) {
            losses->left_out |= BIT(tag);
            free(*text);
            *text = NULL;
        }
    }
    fit_further(tags, room, takes_any_bytes);
    const size_t most = most_bytes_each(tags, room);
    for (int tag = SF_STR_FIRST; tag <= SF_STR_LAST; ++tag) {
        if (tags->texts[tag] &&
            shorten(tags->texts[tag], tag == SF_STR_SOFTWARE ? SOFTWARE_BYTES : most)) {
            losses->shortened |= BIT(tag);
        }
    }
    // The program that wrote the input did not write the output.
    losses->left_out &= ~BIT(SF_STR_SOFTWARE);
    losses->shortened &= ~BIT(SF_STR_SOFTWARE);
}

static void warn_of(uint32_t set, const char* further, const char* name, const char* what)
{
    char list[CLI_TAG_COUNT * sizeof ", broadcast chunk" + sizeof(CliTagLosses)] = "";
    char* end = list;
    for (int tag = SF_STR_FIRST; tag < CLI_TAG_COUNT; ++tag) {
        end = stpcpy(end, tag == CLI_TAG_OTHER ? further : "");
        if (set & BIT(tag)) {
            end = stpcpy(stpcpy(end, ", "), names[tag]);
        }
    }
    if (*list) {
        cli_warn("%s: these tags of the input were %s: %s", name, what, list + strlen(", "));
    }
}

void cli_tags_warn(const CliTagLosses* losses, const char* name)
{
    warn_of(losses->shortened, "", name, "shortened");
    warn_of(losses->left_out, losses->names, name, "left out");
}

void cli_tags_destroy(CliTags* tags)
{
    for (int tag = SF_STR_FIRST; tag <= SF_STR_LAST; ++tag) {
        free(tags->texts[tag]);
        tags->texts[tag] = NULL;
    }
    free(tags->further);
    tags->further = NULL;
    tags->further_bytes = 0;
}
