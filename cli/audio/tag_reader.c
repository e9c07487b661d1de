#include "cli/audio/tag_reader.h"

#include "cli/audio/id3.h"

#include <endian.h>
#include <ogg/ogg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#define BIT CLI_TAG_BIT

enum {
    MOST_BYTES = 1 << 26, // of one chunk or header
    PAGE_BYTES = 1 << 12,
};

static size_t word_at(const uint8_t* bytes)
{
    uint32_t word = 0;
    memcpy(&word, bytes, sizeof word);
    return le32toh(word);
}

static bool has_bytes(const CliInput* input, off_t at, const char* bytes, size_t count)
{
    char found[8];
    return pread(input->file, found, count, at) == (ssize_t)count && !memcmp(found, bytes, count);
}

// --- Chunks, which libsndfile finds.

static const struct {
    const char* id;
    int tag;
} info_kinds[] = {
    {"INAM", SF_STR_TITLE},  {"ICOP", SF_STR_COPYRIGHT},   {"ISFT", SF_STR_SOFTWARE},
    {"IART", SF_STR_ARTIST}, {"ICMT", SF_STR_COMMENT},     {"ICRD", SF_STR_DATE},
    {"IPRD", SF_STR_ALBUM},  {"ITRK", SF_STR_TRACKNUMBER}, {"IPRT", SF_STR_TRACKNUMBER},
    {"IGNR", SF_STR_GENRE},
};

static void read_info_text(CliTags* tags, const char* id, const char* text, size_t length)
{
    for (size_t k = 0; k < sizeof info_kinds / sizeof *info_kinds; ++k) {
        if (strcmp(id, info_kinds[k].id) == 0) {
            cli_tags_fill(tags, info_kinds[k].tag, text, length);
            return;
        }
    }
    if (length && *text) {
        cli_tags_lose(tags, id);
    }
}

static void read_wav_list(CliTags* tags, uint8_t* list, size_t size)
{
    if (size < 4 || memcmp(list, "INFO", 4) != 0) {
        tags->others |= size > 4 ? BIT(CLI_TAG_MARKERS) : 0;
        return;
    }
    for (size_t at = 4, length = 0; at + 8 <= size; at += 8 + length + length % 2) {
        length = word_at(list + at + 4);
        if (length > size - at - 8) {
            tags->others |= BIT(CLI_TAG_OTHER);
            return;
        }
        char id[5] = "";
        read_info_text(tags, memcpy(id, list + at, 4), (const char*)list + at + 8, length);
    }
}

// A count, and then names and texts in turn.
static void read_caf_info(CliTags* tags, uint8_t* bytes, size_t size)
{
    for (size_t at = 4; at < size;) {
        const char* name = (const char*)bytes + at;
        at = MIN(at + strlen(name) + 1, size);
        const char* text = (const char*)bytes + at;
        at += strlen(text) + 1;
        cli_tags_add_named(tags, name, text, strlen(text));
    }
}

// libsndfile gives this one with a dot for each byte that is not ASCII.
static void read_aiff_copyright(CliTags* tags, uint8_t* bytes, size_t size)
{
    cli_tags_fill(tags, SF_STR_COPYRIGHT, (const char*)bytes, size);
}

// Of two that give a tag, the first wins: only ID3 names its encoding.
static const struct {
    const char* id;
    void (*read)(CliTags* tags, uint8_t* bytes, size_t size); // a zero follows the bytes
    int lost;                                                 // if it is not read; or 0 for its id
} chunk_kinds[] = {
    {"id3 ", cli_id3_read, CLI_TAG_OTHER},
    {"ID3 ", cli_id3_read, CLI_TAG_OTHER},
    {"LIST", read_wav_list, CLI_TAG_OTHER},
    {"info", read_caf_info, CLI_TAG_OTHER},
    {"(c) ", read_aiff_copyright, SF_STR_COPYRIGHT},
    {"cue ", NULL, CLI_TAG_MARKERS},
    {"MARK", NULL, CLI_TAG_MARKERS},
    {"mark", NULL, CLI_TAG_MARKERS},
    {"smpl", NULL, 0},
    {"inst", NULL, 0},
    {"INST", NULL, 0},
    {"acid", NULL, 0},
    {"cart", NULL, 0},
    {"iXML", NULL, 0},
    {"axml", NULL, 0},
    {"_PMX", NULL, 0},
    {"COMT", NULL, 0},
};

// A pipe's chunks have gone by. What libsndfile took from one is all of it if the sizes agree.
static bool was_passed_on(SNDFILE* source, const SF_CHUNK_INFO* chunk)
{
    if (strcmp(chunk->id, "(c) ") == 0) {
        const char* text = sf_get_string(source, SF_STR_COPYRIGHT);
        return text && !strchr(text, '.');
    }
    size_t size = 4;
    for (int tag = SF_STR_FIRST; tag <= SF_STR_LAST; ++tag) {
        const char* text = cli_tag_name(tag) ? sf_get_string(source, tag) : NULL;
        size += text ? 8 + (strlen(text) + 2) / 2 * 2 : 0;
    }
    return strcmp(chunk->id, "LIST") == 0 && chunk->datalen <= size;
}

static void read_chunks(CliTags* tags, const CliInput* input, size_t kind)
{
    SF_CHUNK_INFO chunk = {.id_size = 4};
    memcpy(chunk.id, chunk_kinds[kind].id, 4);
    const int lost = chunk_kinds[kind].lost;
    for (SF_CHUNK_ITERATOR* found = sf_get_chunk_iterator(input->header, &chunk); found;
         found = sf_next_chunk_iterator(found)) {
        sf_get_chunk_size(found, &chunk);
        const bool can_read =
            chunk_kinds[kind].read && input->can_rewind && chunk.datalen <= MOST_BYTES;
        chunk.data = can_read ? calloc(chunk.datalen + 1, 1) : NULL;
        if (chunk.data && sf_get_chunk_data(found, &chunk) == SF_ERR_NO_ERROR) {
            chunk_kinds[kind].read(tags, chunk.data, chunk.datalen);
        } else if (!lost) {
            cli_tags_lose(tags, chunk_kinds[kind].id);
        } else if (chunk.datalen > (lost == CLI_TAG_MARKERS ? 4 : 0) &&
                   !was_passed_on(input->header, &chunk)) {
            tags->losses.left_out |= BIT(lost);
        }
        free(chunk.data);
    }
}

// --- Ogg, whose second packet has the comments.

// After a signature come the encoder's name, a count, and the comments. Each text has its length.
static bool read_comments(CliTags* tags, const uint8_t* bytes, size_t size)
{
    size_t at = size && bytes[0] == 'O' ? strlen("OpusTags") : strlen("\3vorbis");
    at += at + 4 <= size ? 4 + word_at(bytes + at) : 0;
    if (at + 4 > size) {
        return false;
    }
    size_t count = word_at(bytes + at);
    for (at += 4; count && at + 4 <= size && word_at(bytes + at) <= size - at - 4; --count) {
        cli_tags_add_comment(tags, (const char*)bytes + at + 4, word_at(bytes + at));
        at += 4 + word_at(bytes + at);
    }
    return !count;
}

static bool next_page(const CliInput* input, ogg_sync_state* sync, off_t* done, ogg_page* page)
{
    while (ogg_sync_pageout(sync, page) != 1) {
        char* buffer = *done < MOST_BYTES ? ogg_sync_buffer(sync, PAGE_BYTES) : NULL;
        const ssize_t got =
            buffer ? pread(input->file, buffer, PAGE_BYTES, input->start + *done) : 0;
        if (got <= 0) {
            return false;
        }
        ogg_sync_wrote(sync, got);
        *done += got;
    }
    return true;
}

static void read_ogg(CliTags* tags, const CliInput* input)
{
    ogg_sync_state sync;
    ogg_sync_init(&sync);
    ogg_stream_state stream = {0};
    ogg_page page;
    ogg_packet packet;
    int packets = 0;
    for (off_t done = 0; packets < 2 && next_page(input, &sync, &done, &page);) {
        if (ogg_stream_check(&stream)) {
            ogg_stream_init(&stream, ogg_page_serialno(&page));
        }
        ogg_stream_pagein(&stream, &page);
        while (packets < 2 && ogg_stream_packetout(&stream, &packet) == 1) {
            ++packets;
        }
    }
    if (packets < 2 || !read_comments(tags, packet.packet, (size_t)packet.bytes)) {
        tags->others |= BIT(CLI_TAG_OTHER);
    }
    ogg_stream_clear(&stream);
    ogg_sync_clear(&sync);
}

// --- What stands before or after the sound of any file.

static void read_leading_id3(CliTags* tags, const CliInput* input)
{
    uint8_t header[CLI_ID3_HEADER_BYTES] = {0};
    const size_t size =
        pread(input->file, header, sizeof header, input->start) > 0 ? cli_id3_size(header) : 0;
    uint8_t* bytes = size && size <= MOST_BYTES ? malloc(size) : NULL;
    if (bytes && pread(input->file, bytes, size, input->start) == (ssize_t)size) {
        cli_id3_read(tags, bytes, size);
    } else if (size) {
        tags->others |= BIT(CLI_TAG_OTHER);
    }
    free(bytes);
}

static void find_ape_tag(CliTags* tags, const CliInput* input)
{
    const off_t footer_bytes = 32;
    const off_t id3v1_bytes = 128;
    struct stat about;
    if (fstat(input->file, &about) == 0 &&
        (has_bytes(input, about.st_size - footer_bytes, "APETAGEX", 8) ||
         has_bytes(input, about.st_size - footer_bytes - id3v1_bytes, "APETAGEX", 8))) {
        cli_tags_lose(tags, "APE tag");
    }
}

// It fills what room there is between the header and the samples.
static void find_au_annotation(CliTags* tags, const CliInput* input)
{
    const off_t header_bytes = 24;
    if (!has_bytes(input, input->start + 4, "\0\0\0\x18", 4) &&
        !has_bytes(input, input->start + 4, "\x18\0\0\0", 4) &&
        !has_bytes(input, input->start + header_bytes, "", 1)) {
        cli_tags_lose(tags, "annotation");
    }
}

static void ask_libsndfile(CliTags* tags, SNDFILE* source)
{
    for (int tag = SF_STR_FIRST; tag <= SF_STR_LAST; ++tag) {
        const bool is_wanted = cli_tag_name(tag) && !(tags->losses.left_out & BIT(tag));
        const char* text = is_wanted ? sf_get_string(source, tag) : NULL;
        if (text) {
            cli_tags_fill(tags, tag, text, strlen(text));
        }
    }
    SF_BROADCAST_INFO broadcast;
    if (sf_command(source, SFC_GET_BROADCAST_INFO, &broadcast, sizeof broadcast)) {
        tags->others |= BIT(CLI_TAG_BROADCAST);
    }
}

CliTags cli_read_tags(const CliInput* input)
{
    CliTags tags = {.container = input->container};
    if (input->flac) {
        cli_flac_read_tags(input->flac, &tags);
        return tags;
    }
    for (size_t kind = 0; kind < sizeof chunk_kinds / sizeof *chunk_kinds; ++kind) {
        read_chunks(&tags, input, kind);
    }
    if (!input->can_rewind) {
        tags.others |= input->container == SF_FORMAT_OGG ? BIT(CLI_TAG_UNSEEN) : 0;
    } else if (input->container == SF_FORMAT_OGG) {
        read_ogg(&tags, input);
    } else if (input->container == SF_FORMAT_AU) {
        find_au_annotation(&tags, input);
    } else {
        read_leading_id3(&tags, input);
        find_ape_tag(&tags, input);
    }
    ask_libsndfile(&tags, input->header);
    return tags;
}
