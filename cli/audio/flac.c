#include "cli/audio/flac.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define MASK_FIELD "WAVEFORMATEXTENSIBLE_CHANNEL_MASK"

enum {
    CD_SECTOR_FRAMES = 588
};

typedef struct {
    int file;
    int64_t position;
} Reader;

static size_t read_at(void* bytes, size_t size, size_t count, FLAC__IOHandle handle)
{
    Reader* reader = handle;
    const ssize_t got = pread(reader->file, bytes, size * count, reader->position);
    reader->position += got > 0 ? got : 0;
    return got > 0 ? (size_t)got / size : 0;
}

static int seek_to(FLAC__IOHandle handle, FLAC__int64 offset, int whence)
{
    Reader* reader = handle;
    reader->position = offset + (whence == SEEK_CUR ? reader->position : 0);
    return whence == SEEK_END ? -1 : 0;
}

static FLAC__int64 tell(FLAC__IOHandle handle)
{
    return ((Reader*)handle)->position;
}

FLAC__Metadata_Chain* cli_flac_read_metadata(int file)
{
    Reader reader = {.file = file};
    const FLAC__IOCallbacks callbacks = {.read = read_at, .seek = seek_to, .tell = tell};
    FLAC__Metadata_Chain* chain = FLAC__metadata_chain_new();
    if (chain && !FLAC__metadata_chain_read_with_callbacks(chain, &reader, callbacks)) {
        FLAC__metadata_chain_delete(chain);
        return NULL;
    }
    return chain;
}

// Stops at the first block for which `visit` is false. False then, and when out of memory.
static bool visit_blocks(FLAC__Metadata_Chain* chain,
                         bool (*visit)(const FLAC__StreamMetadata* block, void* context),
                         void* context)
{
    FLAC__Metadata_Iterator* iterator = FLAC__metadata_iterator_new();
    if (!iterator) {
        return false;
    }
    FLAC__metadata_iterator_init(iterator, chain);
    bool goes_on = true;
    do {
        goes_on = visit(FLAC__metadata_iterator_get_block(iterator), context);
    } while (goes_on && FLAC__metadata_iterator_next(iterator));
    FLAC__metadata_iterator_delete(iterator);
    return goes_on;
}

static uint32_t usual_mask(uint32_t channels)
{
    static const uint32_t masks[] = {0, 0x4, 0x3, 0x7, 0x33, 0x607, 0x60F, 0x70F, 0x63F};
    return channels < sizeof masks / sizeof *masks ? masks[channels] : 0;
}

static bool find_mask(const FLAC__StreamMetadata* block, void* mask)
{
    const int at = block->type == FLAC__METADATA_TYPE_VORBIS_COMMENT
                       ? FLAC__metadata_object_vorbiscomment_find_entry_from(block, 0, MASK_FIELD)
                       : -1;
    if (at >= 0) {
        const char* entry = (const char*)block->data.vorbis_comment.comments[at].entry;
        *(uint32_t*)mask = (uint32_t)strtoul(entry + sizeof MASK_FIELD, NULL, 16);
    }
    return at < 0;
}

uint32_t cli_flac_mask(FLAC__Metadata_Chain* metadata, uint32_t channels)
{
    uint32_t mask = usual_mask(channels);
    if (metadata) {
        visit_blocks(metadata, find_mask, &mask);
    }
    return mask;
}

// Adds any bytes, where libFLAC's own call refuses the Latin-1 that old taggers wrote.
static bool add_comment(FLAC__StreamMetadata* block, const char* name, const void* text,
                        size_t length)
{
    const size_t name_length = strlen(name);
    FLAC__StreamMetadata_VorbisComment* comments = &block->data.vorbis_comment;
    const FLAC__StreamMetadata_VorbisComment_Entry blank = {2, (FLAC__byte[]){"x="}};
    FLAC__byte* bytes = calloc(name_length + length + 1, 1);
    if (!bytes || !FLAC__metadata_object_vorbiscomment_append_comment(block, blank, true)) {
        free(bytes);
        return false;
    }
    memcpy(mempcpy(bytes, name, name_length), text, length);
    FLAC__StreamMetadata_VorbisComment_Entry* entry =
        &comments->comments[comments->num_comments - 1];
    free(entry->entry);
    *entry = (FLAC__StreamMetadata_VorbisComment_Entry){(uint32_t)(name_length + length), bytes};
    block->length += entry->length - blank.length;
    return true;
}

static bool add_block(CliFlacWriter* writer, FLAC__StreamMetadata* block)
{
    FLAC__StreamMetadata** blocks =
        block ? reallocarray(writer->blocks, writer->block_count + 1, sizeof(void*)) : NULL;
    if (!blocks) {
        if (block) {
            FLAC__metadata_object_delete(block);
        }
        return false;
    }
    writer->blocks = blocks;
    blocks[writer->block_count++] = block;
    return true;
}

static bool still_holds(FLAC__StreamMetadata_VorbisComment_Entry entry)
{
    return entry.entry && cli_tag_still_holds((const char*)entry.entry);
}

static bool copy_block(const FLAC__StreamMetadata* block, void* context)
{
    CliFlacWriter* writer = context;
    if (block->type == FLAC__METADATA_TYPE_PICTURE || block->type == FLAC__METADATA_TYPE_CUESHEET) {
        return add_block(writer, FLAC__metadata_object_clone(block));
    }
    const FLAC__StreamMetadata_VorbisComment* comments = &block->data.vorbis_comment;
    for (uint32_t i = 0;
         block->type == FLAC__METADATA_TYPE_VORBIS_COMMENT && i < comments->num_comments; ++i) {
        const FLAC__StreamMetadata_VorbisComment_Entry entry = comments->comments[i];
        if (still_holds(entry) && !add_comment(writer->blocks[0], "", entry.entry, entry.length)) {
            return false;
        }
    }
    return true;
}

static bool copy_tags(FLAC__StreamMetadata* comments, const CliTags* tags)
{
    bool is_added = true;
    for (CliTagView tag = {0}; is_added && cli_tags_next(tags, &tag);) {
        char* name = NULL;
        if (asprintf(&name, "%s=", tag.name) < 0) {
            return false;
        }
        is_added = add_comment(comments, name, tag.text, strlen(tag.text));
        free(name);
    }
    return is_added;
}

static bool read_block(const FLAC__StreamMetadata* block, void* context)
{
    CliTags* tags = context;
    const FLAC__StreamMetadata_VorbisComment* comments = &block->data.vorbis_comment;
    if (block->type == FLAC__METADATA_TYPE_PICTURE) {
        tags->others |= CLI_TAG_BIT(CLI_TAG_PICTURE);
    } else if (block->type == FLAC__METADATA_TYPE_CUESHEET) {
        tags->others |= CLI_TAG_BIT(CLI_TAG_CUE_SHEET);
    } else if (block->type == FLAC__METADATA_TYPE_VORBIS_COMMENT) {
        for (uint32_t i = 0; i < comments->num_comments; ++i) {
            const FLAC__StreamMetadata_VorbisComment_Entry entry = comments->comments[i];
            if (entry.entry) {
                cli_tags_add_comment(tags, (const char*)entry.entry, entry.length);
            }
        }
    }
    return true;
}

void cli_flac_read_tags(FLAC__Metadata_Chain* metadata, CliTags* tags)
{
    tags->is_out_of_memory |= !visit_blocks(metadata, read_block, tags);
}

// The encoder refuses an icon that is not a PNG of 32 by 32, which taggers do write.
static void fit_picture(FLAC__StreamMetadata_Picture* picture)
{
    if (picture->type == FLAC__STREAM_METADATA_PICTURE_TYPE_FILE_ICON_STANDARD &&
        (strcmp(picture->mime_type, "image/png") != 0 || picture->width != 32 ||
         picture->height != 32)) {
        picture->type = FLAC__STREAM_METADATA_PICTURE_TYPE_OTHER;
    }
}

// Its last track marks the end, which the tail has moved.
static void fit_cue_sheet(FLAC__StreamMetadata_CueSheet* sheet, uint64_t frames)
{
    if (sheet->num_tracks && frames) {
        sheet->tracks[sheet->num_tracks - 1].offset = frames;
        sheet->is_cd &= frames % CD_SECTOR_FRAMES == 0;
    }
}

static bool make_blocks(CliFlacWriter* writer, const CliFlacRequest* request)
{
    if (!add_block(writer, FLAC__metadata_object_new(FLAC__METADATA_TYPE_VORBIS_COMMENT)) ||
        !(request->metadata ? visit_blocks(request->metadata, copy_block, writer)
                            : copy_tags(writer->blocks[0], request->tags))) {
        return false;
    }
    for (uint32_t b = 1; b < writer->block_count; ++b) {
        if (writer->blocks[b]->type == FLAC__METADATA_TYPE_PICTURE) {
            fit_picture(&writer->blocks[b]->data.picture);
        } else {
            fit_cue_sheet(&writer->blocks[b]->data.cue_sheet, request->frames);
        }
    }
    // A mask of 0 says that the channels are not the speakers that their count implies.
    if (request->mask == usual_mask(request->channels) ||
        (!request->mask && request->channels <= 2)) {
        return true;
    }
    char mask[sizeof "0x00000000"];
    snprintf(mask, sizeof mask, "0x%04X", request->mask);
    return add_comment(writer->blocks[0], MASK_FIELD "=", mask, strlen(mask));
}

static FLAC__StreamEncoderWriteStatus write_bytes(const FLAC__StreamEncoder* encoder,
                                                  const FLAC__byte* bytes, size_t count,
                                                  uint32_t frames, uint32_t number, void* sink)
{
    (void)encoder;
    (void)frames;
    (void)number;
    cli_sink_write(sink, bytes, count);
    return FLAC__STREAM_ENCODER_WRITE_STATUS_OK;
}

static FLAC__StreamEncoderSeekStatus seek_sink(const FLAC__StreamEncoder* encoder,
                                               FLAC__uint64 position, void* sink)
{
    (void)encoder;
    cli_sink_seek(sink, (int64_t)position);
    return FLAC__STREAM_ENCODER_SEEK_STATUS_OK;
}

static FLAC__StreamEncoderTellStatus tell_sink(const FLAC__StreamEncoder* encoder,
                                               FLAC__uint64* position, void* sink)
{
    (void)encoder;
    *position = (FLAC__uint64)((CliSink*)sink)->position;
    return FLAC__STREAM_ENCODER_TELL_STATUS_OK;
}

BfStatus cli_flac_open(CliFlacWriter* writer, const CliFlacRequest* request, CliSink* sink,
                       BfError* error)
{
    *writer = (CliFlacWriter){.encoder = FLAC__stream_encoder_new()};
    FLAC__StreamEncoder* encoder = writer->encoder;
    if (!encoder || !make_blocks(writer, request) ||
        !FLAC__stream_encoder_set_metadata(encoder, writer->blocks, writer->block_count)) {
        return BF_FAIL_MEMORY(error);
    }
    FLAC__stream_encoder_set_channels(encoder, request->channels);
    FLAC__stream_encoder_set_sample_rate(encoder, request->rate);
    FLAC__stream_encoder_set_bits_per_sample(encoder, request->bits);
    FLAC__stream_encoder_set_streamable_subset(encoder,
                                               FLAC__format_sample_rate_is_subset(request->rate));
    const FLAC__StreamEncoderInitStatus status =
        FLAC__stream_encoder_init_stream(encoder, write_bytes, seek_sink, tell_sink, NULL, sink);
    if (status == FLAC__STREAM_ENCODER_INIT_STATUS_INVALID_METADATA) {
        return BF_FAIL(error, BF_BAD_FILE, "a picture or the cue sheet of the input is malformed");
    }
    if (status != FLAC__STREAM_ENCODER_INIT_STATUS_OK) {
        return BF_FAIL(error, BF_BAD_FILE, "%s", FLAC__StreamEncoderInitStatusString[status]);
    }
    return BF_OK;
}

const char* cli_flac_write(CliFlacWriter* writer, int32_t* words, size_t frames)
{
    FLAC__StreamEncoder* encoder = writer->encoder;
    const size_t count = frames * FLAC__stream_encoder_get_channels(encoder);
    const int spare_bits = 32 - (int)FLAC__stream_encoder_get_bits_per_sample(encoder);
    for (size_t i = 0; i < count; ++i) {
        words[i] >>= spare_bits;
    }
    return FLAC__stream_encoder_process_interleaved(encoder, words, (uint32_t)frames)
               ? NULL
               : FLAC__stream_encoder_get_resolved_state_string(encoder);
}

const char* cli_flac_finish(CliFlacWriter* writer)
{
    return FLAC__stream_encoder_finish(writer->encoder)
               ? NULL
               : FLAC__stream_encoder_get_resolved_state_string(writer->encoder);
}

void cli_flac_close(CliFlacWriter* writer)
{
    if (writer->encoder) {
        FLAC__stream_encoder_delete(writer->encoder);
    }
    for (uint32_t b = 0; b < writer->block_count; ++b) {
        FLAC__metadata_object_delete(writer->blocks[b]);
    }
    free(writer->blocks);
    *writer = (CliFlacWriter){0};
}
