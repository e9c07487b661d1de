#include "cli/audio/ogg_writer.h"

#include "dsp/base/clock.h"
#include "dsp/base/ogg.h"

#include <opusenc.h>
#include <stdlib.h>
#include <sys/param.h>
#include <vorbis/vorbisenc.h>

#define VORBIS_QUALITY 0.4F

enum {
    OPUS_RATE = 48000,
    OPUS_DISCRETE = 255,   // the mapping family for channels that are no speakers
    FRAMES_AT_ONCE = 4096, // libvorbis copies what it is first given to the stack
};

struct CliOggWriter {
    CliSink* sink;
    OggOpusEnc* opus; // or else the rest

    vorbis_info info;
    vorbis_dsp_state state;
    vorbis_block block;
    ogg_stream_state stream;
};

// Files that are joined end to end must differ in it.
static int serial_number(void)
{
    return (int)(bf_now() & INT32_MAX);
}

static int write_opus_page(void* sink, const unsigned char* bytes, opus_int32 count)
{
    cli_sink_write(sink, bytes, (size_t)count);
    return 0;
}

static int leave_open(void* sink)
{
    (void)sink;
    return 0;
}

static BfStatus open_opus(CliOggWriter* writer, const SF_INFO* info, const CliTags* tags,
                          BfError* error)
{
    // At any other rate, the file would be read back with another length.
    const int rate = info->samplerate;
    if (rate != 8000 && rate != 12000 && rate != 16000 && rate != 24000 && rate != OPUS_RATE) {
        return BF_FAIL(error, BF_BAD_FILE, "Opus takes 8000, 12000, 16000, 24000 or 48000 Hz");
    }
    OggOpusComments* comments = ope_comments_create();
    int code = comments ? OPE_OK : OPE_ALLOC_FAIL;
    for (CliTagView tag = {0}; code == OPE_OK && cli_tags_next(tags, &tag);) {
        code = ope_comments_add(comments, tag.name, tag.text);
    }
    const int family = info->channels <= 2   ? BF_OPUS_STEREO
                       : info->channels <= 8 ? BF_OPUS_SURROUND
                                             : OPUS_DISCRETE;
    if (code == OPE_OK) {
        writer->opus = ope_encoder_create_callbacks(
            &(OpusEncCallbacks){write_opus_page, leave_open}, writer->sink, comments, rate,
            info->channels, family, &code);
    }
    if (comments) {
        ope_comments_destroy(comments);
    }
    if (writer->opus) {
        code = ope_encoder_ctl(writer->opus, OPE_SET_SERIALNO_REQUEST, serial_number());
    }
    // This is the default, but version 0.2.1 ends a stream by a value that it never set.
    if (code == OPE_OK) {
        code = ope_encoder_ctl(writer->opus, OPUS_SET_EXPERT_FRAME_DURATION_REQUEST,
                               OPUS_FRAMESIZE_20_MS);
    }
    return code == OPE_OK ? BF_OK : BF_FAIL(error, BF_BAD_FILE, "%s", ope_strerror(code));
}

static void write_pages(CliOggWriter* writer, int (*take)(ogg_stream_state*, ogg_page*))
{
    for (ogg_page page; take(&writer->stream, &page);) {
        cli_sink_write(writer->sink, page.header, (size_t)page.header_len);
        cli_sink_write(writer->sink, page.body, (size_t)page.body_len);
    }
}

static BfStatus open_vorbis(CliOggWriter* writer, const SF_INFO* info, const CliTags* tags,
                            BfError* error)
{
    vorbis_info_init(&writer->info);
    if (vorbis_encode_init_vbr(&writer->info, info->channels, info->samplerate, VORBIS_QUALITY)) {
        return BF_FAIL(error, BF_BAD_FILE, "Vorbis has no mode for that");
    }
    if (vorbis_analysis_init(&writer->state, &writer->info) ||
        vorbis_block_init(&writer->state, &writer->block) ||
        ogg_stream_init(&writer->stream, serial_number())) {
        return BF_FAIL_MEMORY(error);
    }
    vorbis_comment comments;
    vorbis_comment_init(&comments);
    for (CliTagView tag = {0}; cli_tags_next(tags, &tag);) {
        vorbis_comment_add_tag(&comments, tag.name, tag.text);
    }
    ogg_packet headers[3];
    int code =
        vorbis_analysis_headerout(&writer->state, &comments, headers, headers + 1, headers + 2);
    for (int h = 0; !code && h < 3; ++h) {
        code = ogg_stream_packetin(&writer->stream, &headers[h]);
    }
    vorbis_comment_clear(&comments);
    write_pages(writer, ogg_stream_flush); // the sound must start on a page of its own
    return code ? BF_FAIL_MEMORY(error) : BF_OK;
}

BfStatus cli_ogg_open(CliOggWriter** writer, const SF_INFO* info, const CliTags* tags,
                      CliSink* sink, BfError* error)
{
    *writer = calloc(1, sizeof **writer);
    if (!*writer) {
        return BF_FAIL_MEMORY(error);
    }
    (*writer)->sink = sink;
    return (info->format & SF_FORMAT_SUBMASK) == SF_FORMAT_VORBIS
               ? open_vorbis(*writer, info, tags, error)
               : open_opus(*writer, info, tags, error);
}

// No frames end the stream.
static const char* encode_vorbis(CliOggWriter* writer, const float* samples, int frames)
{
    const int channels = writer->info.channels;
    float** planes = vorbis_analysis_buffer(&writer->state, frames);
    for (int i = 0; i < frames * channels; ++i) {
        planes[i % channels][i / channels] = samples[i];
    }
    int code = vorbis_analysis_wrote(&writer->state, frames);
    while (!code && vorbis_analysis_blockout(&writer->state, &writer->block) == 1) {
        ogg_packet packet;
        code = vorbis_analysis(&writer->block, &packet);
        code = code ? code : ogg_stream_packetin(&writer->stream, &packet);
        write_pages(writer, ogg_stream_pageout);
    }
    return code ? "the Vorbis encoder failed" : NULL;
}

static const char* opus_cause(int code)
{
    return code == OPE_OK ? NULL : ope_strerror(code);
}

const char* cli_ogg_write(CliOggWriter* writer, const float* samples, size_t frames)
{
    if (writer->opus) {
        return opus_cause(ope_encoder_write_float(writer->opus, samples, (int)frames));
    }
    const char* cause = NULL;
    for (size_t done = 0; !cause && done < frames; done += FRAMES_AT_ONCE) {
        cause = encode_vorbis(writer, samples + done * (size_t)writer->info.channels,
                              (int)MIN(frames - done, (size_t)FRAMES_AT_ONCE));
    }
    return cause;
}

const char* cli_ogg_finish(CliOggWriter* writer)
{
    return writer->opus ? opus_cause(ope_encoder_drain(writer->opus))
                        : encode_vorbis(writer, NULL, 0);
}

void cli_ogg_close(CliOggWriter* writer)
{
    if (!writer) {
        return;
    }
    if (writer->opus) {
        ope_encoder_destroy(writer->opus);
    }
    ogg_stream_clear(&writer->stream);
    vorbis_block_clear(&writer->block);
    vorbis_dsp_clear(&writer->state);
    vorbis_info_clear(&writer->info);
    free(writer);
}
