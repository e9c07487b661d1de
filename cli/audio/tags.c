#include "cli/audio/tags.h"

#include "cli/message.h"
#include "dsp/base/text.h"

#include <endian.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define BIT CLI_TAG_BIT
#define ALL_TEXTS (BIT(SF_STR_LAST + 1) - 1)

enum {
    SOFTWARE_BYTES = 100, // libsndfile adds its own name, and cuts the two at 127
    MOST_LIST_BYTES = 1 << 24,
    ID3_HEADER_BYTES = 10,
    ID3_UTF_8 = 3,
};

// An ID3 frame's text may follow a language or a description, which a zero ends.
static const struct {
    const char* name;
    const char* chunk; // in WAV's INFO list
    const char* frame;
    const char* description;
} kinds[CLI_TAG_COUNT] = {
    [SF_STR_TITLE] = {"title", "INAM", "TIT2", NULL},
    [SF_STR_COPYRIGHT] = {"copyright", "ICOP", "TCOP", NULL},
    [SF_STR_SOFTWARE] = {"software", "ISFT", "TSSE", NULL},
    [SF_STR_ARTIST] = {"artist", "IART", "TPE1", NULL},
    [SF_STR_COMMENT] = {"comment", "ICMT", "COMM", "XXX"},
    [SF_STR_DATE] = {"date", "ICRD", "TDRC", NULL},
    [SF_STR_ALBUM] = {"album", "IPRD", "TALB", NULL},
    [SF_STR_LICENSE] = {"license", NULL, "TXXX", "license"},
    [SF_STR_TRACKNUMBER] = {"tracknumber", "ITRK", "TRCK", NULL},
    [SF_STR_GENRE] = {"genre", "IGNR", "TCON", NULL},
    [CLI_TAG_BROADCAST] = {.name = "broadcast chunk"},
    [CLI_TAG_PICTURE] = {.name = "pictures"},
    [CLI_TAG_CUE_SHEET] = {.name = "cue sheet"},
    [CLI_TAG_OTHER] = {.name = "other comments"},
};

typedef struct {
    int container;
    uint32_t tags;
    size_t most_bytes; // in one text
    size_t most_in_all;
} Room;

// The sizes are those that libsndfile both writes and reads back. Past them it drops later tags,
// refuses the file, or writes a broken header.
static const Room rooms[] = {
    {SF_FORMAT_WAV, (ALL_TEXTS & ~BIT(SF_STR_LICENSE)) | BIT(CLI_TAG_BROADCAST), 2045, SIZE_MAX},
    {SF_FORMAT_AIFF,
     BIT(SF_STR_TITLE) | BIT(SF_STR_COPYRIGHT) | BIT(SF_STR_SOFTWARE) | BIT(SF_STR_ARTIST) |
         BIT(SF_STR_COMMENT),
     8186, SIZE_MAX},
    {SF_FORMAT_CAF, ALL_TEXTS, 16000, 16000},
    {SF_FORMAT_OGG, ALL_TEXTS, 30000, 30000},
#ifdef BF_SNDFILE_HAS_MPEG
    {SF_FORMAT_MPEG, ALL_TEXTS, 30000, 30000},
#endif
    {SF_FORMAT_FLAC, ALL_TEXTS, 1 << 20, SIZE_MAX},
};

const char* cli_tag_name(int tag)
{
    return kinds[tag].name;
}

void cli_tags_add(CliTags* tags, int tag, const char* text, size_t length)
{
    if (tags->texts[tag]) {
        tags->others |= BIT(CLI_TAG_OTHER);
    } else if (length && *text) {
        tags->texts[tag] = strndup(text, length);
        tags->is_out_of_memory |= !tags->texts[tag];
    }
}

// libsndfile gives this one with a dot for each byte that is not ASCII. Only a file can be asked
// for the chunk itself.
static void read_aiff_copyright(CliTags* tags, SNDFILE* source, bool can_seek)
{
    char text[1 << 13] = "";
    SF_CHUNK_INFO chunk = {.id = "(c) ", .id_size = 4, .datalen = sizeof text - 1, .data = text};
    const SF_CHUNK_ITERATOR* found = can_seek ? sf_get_chunk_iterator(source, &chunk) : NULL;
    if (found && sf_get_chunk_data(found, &chunk) == SF_ERR_NO_ERROR) {
        cli_tags_add(tags, SF_STR_COPYRIGHT, text, strlen(text));
    } else {
        tags->losses.left_out |= BIT(SF_STR_COPYRIGHT);
    }
}

static int family_of(int container)
{
    return container == SF_FORMAT_WAVEX || container == SF_FORMAT_RF64 ? SF_FORMAT_WAV : container;
}

static void read_info(CliTags* tags, const char* list, size_t size)
{
    uint32_t length = 0;
    for (size_t at = 4; at + 8 <= size; at += 8 + (size_t)length + length % 2) {
        memcpy(&length, list + at + 4, sizeof length);
        length = le32toh(length);
        if (length > size - at - 8) {
            return;
        }
        for (int tag = SF_STR_FIRST; tag <= SF_STR_LAST; ++tag) {
            if (!tags->texts[tag] && kinds[tag].chunk && !memcmp(list + at, kinds[tag].chunk, 4)) {
                cli_tags_add(tags, tag, list + at + 8, length);
            }
        }
    }
}

// libsndfile passes over a long text in a WAV file, and over all that follow it.
static void read_wav_lists(CliTags* tags, SNDFILE* source)
{
    SF_CHUNK_INFO chunk = {.id = "LIST", .id_size = 4};
    for (SF_CHUNK_ITERATOR* found = sf_get_chunk_iterator(source, &chunk); found;
         found = sf_next_chunk_iterator(found)) {
        sf_get_chunk_size(found, &chunk);
        chunk.datalen = MIN(chunk.datalen, (unsigned)MOST_LIST_BYTES);
        chunk.data = calloc(chunk.datalen + 4, 1);
        tags->is_out_of_memory |= !chunk.data;
        if (chunk.data && sf_get_chunk_data(found, &chunk) == SF_ERR_NO_ERROR &&
            memcmp(chunk.data, "INFO", 4) == 0) {
            read_info(tags, chunk.data, chunk.datalen);
        }
        free(chunk.data);
    }
}

void cli_tags_read(CliTags* tags, SNDFILE* source, bool can_seek)
{
    for (int tag = SF_STR_FIRST; tag <= SF_STR_LAST; ++tag) {
        const char* text = kinds[tag].name ? sf_get_string(source, tag) : NULL;
        if (text && tag == SF_STR_COPYRIGHT && tags->container == SF_FORMAT_AIFF &&
            strchr(text, '.')) {
            read_aiff_copyright(tags, source, can_seek);
        } else if (text) {
            cli_tags_add(tags, tag, text, strlen(text));
        }
    }
    if (can_seek && family_of(tags->container) == SF_FORMAT_WAV) {
        read_wav_lists(tags, source);
    }
    SF_BROADCAST_INFO broadcast;
    if (sf_command(source, SFC_GET_BROADCAST_INFO, &broadcast, sizeof broadcast)) {
        tags->others |= BIT(CLI_TAG_BROADCAST);
    }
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

static bool is_utf_8(const char* text)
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

void cli_tags_fit(CliTags* tags, int container)
{
    const Room room = room_in(container);
    // Text in an encoding that nothing names is the same letters only in the same kind of file.
    const bool takes_any_bytes = room.container == family_of(tags->container);
    CliTagLosses* losses = &tags->losses;
    losses->left_out |= tags->others & ~room.tags;
    for (int tag = SF_STR_FIRST; tag <= SF_STR_LAST; ++tag) {
        char** text = &tags->texts[tag];
        if (*text && (!(room.tags & BIT(tag)) || !(takes_any_bytes || is_utf_8(*text)))) {
            losses->left_out |= BIT(tag);
            free(*text);
            *text = NULL;
        }
    }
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

// ID3 keeps seven bits in each byte of a size.
static void write_id3_size(CliSink* sink, size_t size)
{
    const uint8_t bytes[] = {size >> 21 & 0x7F, size >> 14 & 0x7F, size >> 7 & 0x7F, size & 0x7F};
    cli_sink_write(sink, bytes, sizeof bytes);
}

static size_t description_bytes(int tag)
{
    return kinds[tag].description ? strlen(kinds[tag].description) + 1 : 0;
}

static size_t frame_bytes(const CliTags* tags, int tag)
{
    return 1 + description_bytes(tag) + strlen(tags->texts[tag]);
}

void cli_tags_write_id3(const CliTags* tags, CliSink* sink)
{
    size_t size = 0;
    for (int tag = SF_STR_FIRST; tag <= SF_STR_LAST; ++tag) {
        size += tags->texts[tag] ? ID3_HEADER_BYTES + frame_bytes(tags, tag) : 0;
    }
    if (size) {
        cli_sink_write(sink, "ID3\4\0\0", 6);
        write_id3_size(sink, size);
    }
    for (int tag = SF_STR_FIRST; tag <= SF_STR_LAST; ++tag) {
        const char* text = tags->texts[tag];
        if (text) {
            // What is not UTF-8 came from ID3v1, whose encoding is number 0.
            const uint8_t flags_and_encoding[] = {0, 0, is_utf_8(text) ? ID3_UTF_8 : 0};
            cli_sink_write(sink, kinds[tag].frame, 4);
            write_id3_size(sink, frame_bytes(tags, tag));
            cli_sink_write(sink, flags_and_encoding, sizeof flags_and_encoding);
            if (kinds[tag].description) {
                cli_sink_write(sink, kinds[tag].description, description_bytes(tag));
            }
            cli_sink_write(sink, text, strlen(text));
        }
    }
}

static void warn_of(uint32_t set, const char* name, const char* what)
{
    char list[CLI_TAG_COUNT * sizeof ", broadcast chunk"] = "";
    char* end = list;
    for (int tag = SF_STR_FIRST; tag < CLI_TAG_COUNT; ++tag) {
        if (set & BIT(tag)) {
            end = stpcpy(stpcpy(end, end == list ? "" : ", "), kinds[tag].name);
        }
    }
    if (set) {
        cli_warn("%s: tags that it cannot hold as they are were %s: %s", name, what, list);
    }
}

void cli_tags_warn(CliTagLosses losses, const char* name)
{
    warn_of(losses.shortened, name, "shortened");
    warn_of(losses.left_out, name, "left out");
}

void cli_tags_destroy(CliTags* tags)
{
    for (int tag = SF_STR_FIRST; tag <= SF_STR_LAST; ++tag) {
        free(tags->texts[tag]);
        tags->texts[tag] = NULL;
    }
}
