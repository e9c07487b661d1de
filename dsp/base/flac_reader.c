#include "dsp/base/flac_reader.h"

#include <FLAC/stream_decoder.h>
#include <errno.h>
#include <math.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#define DAMAGED "a block of FLAC is damaged"

struct BfFlacReader {
    FLAC__StreamDecoder* decoder;
    int descriptor;
    off_t position;
    bool has_ended; // the decoder has asked for more than the file holds
    bool has_erred;
    const char* damage;
    FLAC__StreamMetadata_StreamInfo stream;
    uint64_t decoded; // frames

    float* block; // the latest, interleaved
    size_t block_frames;
    size_t taken;
};

static FLAC__StreamDecoderReadStatus read_bytes(const FLAC__StreamDecoder* decoder,
                                                FLAC__byte* bytes, size_t* count, void* context)
{
    (void)decoder;
    BfFlacReader* reader = context;
    const ssize_t got = pread(reader->descriptor, bytes, *count, reader->position);
    if (got < 0) {
        reader->damage = strerror(errno);
    }
    *count = got > 0 ? (size_t)got : 0;
    reader->position += (off_t)*count;
    reader->has_ended = !got;
    return reader->damage ? FLAC__STREAM_DECODER_READ_STATUS_ABORT
           : got          ? FLAC__STREAM_DECODER_READ_STATUS_CONTINUE
                          : FLAC__STREAM_DECODER_READ_STATUS_END_OF_STREAM;
}

static void take_stream_info(const FLAC__StreamDecoder* decoder, const FLAC__StreamMetadata* block,
                             void* context)
{
    (void)decoder;
    BfFlacReader* reader = context;
    if (!reader->block) {
        reader->stream = block->data.stream_info;
    }
}

static void take_error(const FLAC__StreamDecoder* decoder, FLAC__StreamDecoderErrorStatus status,
                       void* context)
{
    (void)decoder, (void)status;
    BfFlacReader* reader = context;
    reader->has_erred = true;
    if (!reader->has_ended) {
        reader->damage = DAMAGED;
    }
}

static FLAC__StreamDecoderWriteStatus take_block(const FLAC__StreamDecoder* decoder,
                                                 const FLAC__Frame* frame,
                                                 const FLAC__int32* const* planes, void* context)
{
    (void)decoder;
    BfFlacReader* reader = context;
    const uint32_t channels = reader->stream.channels;
    const size_t frames = frame->header.blocksize;
    // An error at the end of the file was no cut if the decoder finds more blocks behind it.
    if (reader->has_erred || frame->header.channels != channels || frames > FLAC__MAX_BLOCK_SIZE) {
        reader->damage = DAMAGED;
    }
    if (reader->damage || !reader->block) {
        return FLAC__STREAM_DECODER_WRITE_STATUS_ABORT;
    }
    const float step = ldexpf(1, 1 - (int)frame->header.bits_per_sample);
    for (uint32_t c = 0; c < channels; ++c) {
        for (size_t f = 0; f < frames; ++f) {
            reader->block[f * channels + c] = (float)planes[c][f] * step;
        }
    }
    reader->block_frames = frames;
    reader->taken = 0;
    reader->decoded += frames;
    return FLAC__STREAM_DECODER_WRITE_STATUS_CONTINUE;
}

static int encoding_for(uint32_t bits)
{
    return bits <= 8    ? SF_FORMAT_PCM_S8
           : bits <= 16 ? SF_FORMAT_PCM_16
           : bits <= 24 ? SF_FORMAT_PCM_24
                        : SF_FORMAT_PCM_32;
}

BfFlacReader* bf_flac_open(int descriptor, SF_INFO* info)
{
    BfFlacReader* reader = calloc(1, sizeof *reader);
    if (!reader) {
        return NULL;
    }
    reader->descriptor = descriptor;
    reader->decoder = FLAC__stream_decoder_new();
    const FLAC__StreamMetadata_StreamInfo* stream = &reader->stream;
    if (reader->decoder &&
        FLAC__stream_decoder_init_stream(reader->decoder, read_bytes, NULL, NULL, NULL, NULL,
                                         take_block, take_stream_info, take_error,
                                         reader) == FLAC__STREAM_DECODER_INIT_STATUS_OK &&
        FLAC__stream_decoder_process_until_end_of_metadata(reader->decoder) && !reader->damage &&
        stream->channels) {
        reader->block = malloc(sizeof(float) * FLAC__MAX_BLOCK_SIZE * stream->channels);
    }
    if (!reader->block) {
        bf_flac_close(reader);
        return NULL;
    }
    *info = (SF_INFO){
        .frames = stream->total_samples ? (sf_count_t)stream->total_samples : SF_COUNT_MAX,
        .samplerate = (int)stream->sample_rate,
        .channels = (int)stream->channels,
        .format = SF_FORMAT_FLAC | encoding_for(stream->bits_per_sample),
    };
    return reader;
}

// It stops at the declared length, since taggers append what is no block.
static bool has_more(BfFlacReader* reader)
{
    const uint64_t declared = reader->stream.total_samples;
    while (reader->taken == reader->block_frames) {
        if (reader->damage || (declared && reader->decoded >= declared) ||
            FLAC__stream_decoder_get_state(reader->decoder) == FLAC__STREAM_DECODER_END_OF_STREAM) {
            return false;
        }
        if (!FLAC__stream_decoder_process_single(reader->decoder) && !reader->damage &&
            FLAC__stream_decoder_get_state(reader->decoder) != FLAC__STREAM_DECODER_END_OF_STREAM) {
            reader->damage = FLAC__stream_decoder_get_resolved_state_string(reader->decoder);
        }
    }
    return true;
}

const char* bf_flac_read(BfFlacReader* reader, float* samples, size_t* frames)
{
    const size_t channels = reader->stream.channels;
    size_t done = 0;
    while (done < *frames && has_more(reader)) {
        const size_t count = MIN(*frames - done, reader->block_frames - reader->taken);
        memcpy(samples + done * channels, reader->block + reader->taken * channels,
               count * channels * sizeof *samples);
        reader->taken += count;
        done += count;
    }
    *frames = done;
    return reader->damage;
}

void bf_flac_close(BfFlacReader* reader)
{
    if (reader) {
        if (reader->decoder) {
            FLAC__stream_decoder_delete(reader->decoder);
        }
        free(reader->block);
        free(reader);
    }
}
