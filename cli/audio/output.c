#include "cli/audio/output.h"

#include "cli/audio/core_audio.h"
#include "cli/audio/id3.h"
#include "cli/audio/samples.h"
#include "cli/audio/tag_reader.h"
#include "dsp/base/sound_file.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    HEADER_ROOM = 1 << 17, // more than libsndfile's largest header
    HISTORY_BYTES = 16384, // of a broadcast chunk
    SAMPLES_AT_ONCE = 8192,
};

// What a container with 32-bit sizes holds.
#define MOST_SHORT_BYTES ((uint64_t)UINT32_MAX - HEADER_ROOM)

static void put_word(unsigned char* bytes, uint64_t word)
{
    for (int i = 0; i < 4; ++i) {
        bytes[i] = (unsigned char)(word >> 8 * i);
    }
}

// Where in a WAV or RF64 header the mask stands, or 0. libsndfile cannot be told to write none: it
// guesses one from the count of channels.
static size_t find_mask(const void* header, size_t size)
{
    static const char extensible[] = "fmt \x28\0\0\0\xFE\xFF";
    const size_t mask_offset = 28;
    const char* chunk = memmem(header, size, extensible, sizeof extensible - 1);
    const size_t at = chunk ? (size_t)(chunk - (const char*)header) + mask_offset : size;
    return at + sizeof(uint32_t) <= size ? at : 0;
}

// libsndfile writes through these.

static sf_count_t stream_size(void* output)
{
    return ((CliOutput*)output)->sink.size - ((CliOutput*)output)->start;
}

static sf_count_t stream_tell(void* output)
{
    return ((CliOutput*)output)->sink.position - ((CliOutput*)output)->start;
}

static sf_count_t stream_seek(sf_count_t offset, int whence, void* output)
{
    offset += whence == SEEK_CUR   ? stream_tell(output)
              : whence == SEEK_END ? stream_size(output)
                                   : 0;
    cli_sink_seek(&((CliOutput*)output)->sink, ((CliOutput*)output)->start + offset);
    return offset;
}

static sf_count_t stream_write(const void* bytes, sf_count_t count, void* context)
{
    CliOutput* output = context;
    const bool is_header = output->sets_mask && output->sink.position == 0;
    size_t done = is_header ? find_mask(bytes, (size_t)count) : 0;
    if (done) {
        unsigned char mask[4];
        put_word(mask, output->request.speakers.mask);
        cli_sink_write(&output->sink, bytes, done);
        cli_sink_write(&output->sink, mask, sizeof mask);
        done += sizeof mask;
    }
    cli_sink_write(&output->sink, (const char*)bytes + done, (size_t)count - done);
    return count;
}

uint64_t cli_output_bytes(const CliOutputRequest* request, uint64_t frames)
{
    return frames * request->channels * cli_sample_bytes(request->format.encoding);
}

static void describe(const CliOutput* output, SNDFILE* file, const SF_INFO* info, SNDFILE* source)
{
    const CliSpeakers speakers = output->request.speakers;
    // Keeping a PEAK chunk costs more than the convolution. Turning it off twice turns it on.
    double peak = 0;
    if (sf_command(file, SFC_GET_SIGNAL_MAX, &peak, sizeof peak)) {
        sf_command(file, SFC_SET_ADD_PEAK_CHUNK, NULL, SF_FALSE);
    }
    for (int tag = SF_STR_FIRST; !output->start && tag <= SF_STR_LAST; ++tag) {
        if (output->tags.texts[tag]) {
            sf_set_string(file, tag, output->tags.texts[tag]);
        }
    }
    SF_BROADCAST_INFO_VAR(HISTORY_BYTES) broadcast = {0};
    if (source && sf_command(source, SFC_GET_BROADCAST_INFO, &broadcast, sizeof broadcast)) {
        // libsndfile refuses a struct as large as the one that it fills.
        sf_command(file, SFC_SET_BROADCAST_INFO, &broadcast, (int)sizeof broadcast - 1);
    }
    if (output->request.packed_inputs) {
        char list[16] = "INFOIKEY\4";
        snprintf(list + 12, 4, "%u", output->request.packed_inputs % 1000);
        sf_set_chunk(file, &(SF_CHUNK_INFO){"LIST", 4, sizeof list, list});
    }
    // A WAV file's mask is left to stream_write().
    if (cli_has_core_audio_layout(info)) {
        cli_core_audio_write(file, info, speakers);
    } else if (speakers.is_b_format) {
        sf_command(file, SFC_WAVEX_SET_AMBISONIC, NULL, SF_AMBISONIC_B_FORMAT);
    }
}

static SF_INFO info_for(const CliOutputRequest* request, uint32_t rate, int container)
{
    const bool is_extensible =
        container == SF_FORMAT_WAV && cli_needs_mask(request->speakers, request->channels);
    return (SF_INFO){.samplerate = (int)rate,
                     .channels = (int)request->channels,
                     .format =
                         (is_extensible ? SF_FORMAT_WAVEX : container) | request->format.encoding};
}

static bool fits_plain_wav(const CliOutputRequest* request)
{
    return request->frames && cli_output_bytes(request, request->frames) <= MOST_SHORT_BYTES;
}

// libsndfile will not stream WAV. So it writes an empty file in memory, and that header goes out
// with the sizes to come, or with the largest that there are, which readers take for "unknown".
static void write_stream_header(CliOutput* output, const CliInput* input)
{
    const CliOutputRequest* request = &output->request;
    SF_INFO info = info_for(request, input->rate, SF_FORMAT_WAV);
    const int memory = memfd_create("header", MFD_CLOEXEC);
    SNDFILE* empty = NULL;
    bf_sndfile_open(memory, SFM_WRITE, &info, &empty, NULL);
    unsigned char* header = malloc(HEADER_ROOM);
    ssize_t size = 0;
    if (empty) {
        describe(output, empty, &info, input->header);
        sf_close(empty);
        size = header ? pread(memory, header, HEADER_ROOM, 0) : 0;
    }
    if (size > 8) {
        const bool is_known = request->frames_are_sure && fits_plain_wav(request);
        const uint64_t data = cli_output_bytes(request, request->frames);
        put_word(header + 4, is_known ? (uint64_t)size - 8 + data : UINT32_MAX);
        put_word(header + size - 4, is_known ? data : UINT32_MAX);
        stream_write(header, size, output);
        output->sink.position = output->sink.size = 0;
        output->sets_mask = false;
    } else {
        cli_sink_fail(&output->sink);
    }
    free(header);
    close(memory);
}

// A message gives the cause alone.
static BfStatus start_encoder(CliOutput* output, const CliInput* input, int container,
                              BfError* error)
{
    const CliOutputRequest* request = &output->request;
    SF_INFO info = info_for(request, input->rate, container);
    if (!sf_format_check(&info)) {
        return BF_FAIL(error, BF_BAD_FILE, "it holds fewer channels; .wav has room");
    }
    if (container == SF_FORMAT_FLAC) {
        const CliFlacRequest flac = {
            .rate = input->rate,
            .channels = request->channels,
            .bits = 8 * cli_sample_bytes(request->format.encoding),
            .mask = request->speakers.mask,
            .frames = request->frames,
            .metadata = input->flac,
            .tags = &output->tags,
        };
        return cli_flac_open(&output->flac, &flac, &output->sink, error);
    }
    if (container == SF_FORMAT_OGG) {
        return cli_ogg_open(&output->ogg, &info, &output->tags, &output->sink, error);
    }
    SF_VIRTUAL_IO stream = {stream_size, stream_seek, NULL, stream_write, stream_tell};
    bf_sndfile_write_to(&stream, output, &info, &output->file, error);
    if (!output->file) {
        return BF_BAD_FILE;
    }
    if (container == SF_FORMAT_RF64 && request->format.container == SF_FORMAT_WAV) {
        sf_command(output->file, SFC_RF64_AUTO_DOWNGRADE, NULL, SF_TRUE);
    }
    describe(output, output->file, &info, input->header);
    return BF_OK;
}

static BfStatus start_file(CliOutput* output, const CliInput* input, BfError* error)
{
    const CliOutputRequest* request = &output->request;
    const int asked = request->format.container;
    output->sets_mask = (asked == SF_FORMAT_WAV || asked == SF_FORMAT_RF64) &&
                        cli_needs_mask(request->speakers, request->channels);
    int container = asked;
    if (!output->sink.target.is_seekable) {
        container = SF_FORMAT_RAW | SF_ENDIAN_LITTLE;
        if (asked == SF_FORMAT_WAV) {
            write_stream_header(output, input);
        } else if (asked != container) {
            return BF_FAIL(error, BF_BAD_FILE, "%s: a pipe or a device takes only .wav or .raw",
                           output->sink.target.name);
        }
    } else if (asked == SF_FORMAT_WAV && !fits_plain_wav(request)) {
        container = SF_FORMAT_RF64;
    } else if (asked == SF_FORMAT_OGG) {
        cli_ogg_speakers(request->channels, &output->order);
    } else if (strcmp(request->format.extension, "mp3") == 0) {
        cli_id3_write(&output->tags, &output->sink);
        output->start = output->sink.position;
    }
    const BfStatus status = start_encoder(output, input, container, error);
    if (status != BF_OK) {
        return BF_FAIL(error, status, "%s: cannot write %u channels at %u Hz as .%s: %s",
                       output->sink.target.name, request->channels, input->rate,
                       request->format.extension, error->message);
    }
    return cli_sink_check(&output->sink, NULL, error);
}

static BfStatus check_size(const CliOutput* output, uint64_t frames, BfError* error)
{
    const int container = output->request.format.container;
    const bool is_short = container == SF_FORMAT_AIFF ||
                          (container == SF_FORMAT_WAV && output->sink.target.is_seekable &&
                           fits_plain_wav(&output->request));
    if (is_short && cli_output_bytes(&output->request, frames) > MOST_SHORT_BYTES) {
        return BF_FAIL(error, BF_OVER_LIMIT, "%s: would pass 4 GiB; use .rf64, .w64 or .caf",
                       output->sink.target.name);
    }
    return BF_OK;
}

static bool is_b_format_count(uint32_t channels)
{
    return channels <= 9 || channels == 11 || channels == 16;
}

BfStatus cli_output_open(CliOutput* output, const CliOutputRequest* request, const CliInput* input,
                         BfError* error)
{
    *output = (CliOutput){.request = *request, .input_name = input->name};
    if (strcmp(request->format.extension, "amb") == 0) {
        if (!is_b_format_count(request->channels)) {
            return BF_FAIL(error, BF_BAD_FILE, "%s: B-format never has %u channels", request->path,
                           request->channels);
        }
        output->request.speakers = (CliSpeakers){.is_b_format = true};
    }
    // Opus would also keep only the bass of what it takes for the LFE.
    if (request->format.container == SF_FORMAT_OGG &&
        !cli_suits_ogg(request->speakers, request->channels)) {
        return BF_FAIL(error, BF_BAD_FILE,
                       "%s: Ogg gives %u channels fixed speakers, which these are not; write .wav "
                       "or .flac",
                       request->path, request->channels);
    }
    if (request->only_measures) {
        return BF_OK;
    }
    if (!input->flac || request->format.container != SF_FORMAT_FLAC) {
        output->tags = cli_read_tags(input);
        cli_tags_fit(&output->tags, request->format.container);
        BF_TRY(output->tags.is_out_of_memory ? BF_FAIL_MEMORY(error) : BF_OK);
    }
    if (cli_can_clip(request->format) && !cli_is_lossy(request->format)) {
        output->words = calloc(request->most_frames * request->channels, sizeof *output->words);
        if (!output->words) {
            return BF_FAIL_MEMORY(error);
        }
    }
    BF_TRY(cli_target_open(&output->sink.target, request->path, error));
    if (isatty(fileno(output->sink.target.stream))) {
        return BF_FAIL(error, BF_BAD_ARGUMENT, "%s: is a terminal, which takes no sound",
                       output->sink.target.name);
    }
    if (request->frames_are_sure) {
        BF_TRY(check_size(output, request->frames, error));
        if (request->format.container != SF_FORMAT_FLAC) {
            cli_target_reserve(&output->sink.target, cli_output_bytes(request, request->frames));
        }
    }
    return start_file(output, input, error);
}

// Returns a failure's cause, or null.
static const char* encode(CliOutput* output, const float* samples, size_t frames)
{
    const CliOutputRequest* request = &output->request;
    if (output->words) {
        cli_quantize(samples, output->words, frames * request->channels,
                     8 * cli_sample_bytes(request->format.encoding),
                     output->frames * request->channels);
    }
    if (!output->file) {
        return output->ogg ? cli_ogg_write(output->ogg, samples, frames)
                           : cli_flac_write(&output->flac, output->words, frames);
    }
    const sf_count_t count = (sf_count_t)frames;
    const sf_count_t written = output->words ? sf_writef_int(output->file, output->words, count)
                                             : sf_writef_float(output->file, samples, count);
    return written == count ? NULL : sf_strerror(output->file);
}

BfStatus cli_follow_peak(float* peak, const float* samples, size_t count, const char* name,
                         BfError* error)
{
    *peak = cli_raise_peak(*peak, samples, count);
    return isfinite(*peak) ? BF_OK
                           : BF_FAIL(error, BF_OVER_LIMIT,
                                     "%s: the result is too loud for 32-bit floats", name);
}

BfStatus cli_output_write(CliOutput* output, float* samples, size_t frames, BfError* error)
{
    CliOutputRequest* request = &output->request;
    const size_t count = frames * request->channels;
    BF_TRY(cli_follow_peak(&output->peak, samples, count, output->input_name, error));
    request->only_measures |= request->can_give_up && output->peak > CLI_FULL_SCALE;
    if (request->only_measures) {
        return BF_OK;
    }
    BF_TRY(check_size(output, output->frames + frames, error));
    if (output->peak > 1 && cli_can_clip(request->format)) {
        output->clipped += cli_clip(samples, count);
    }
    cli_order_for_file(&output->order, samples, request->channels, frames);
    const char* cause = encode(output, samples, frames);
    output->frames += frames;
    return cli_sink_check(&output->sink, cause, error);
}

// A lossy file gives back higher peaks than it was given, and a player clips them.
static BfStatus decode_again(CliOutput* output, BfError* error)
{
    CliTarget* target = &output->sink.target;
    if (fflush(target->stream) || lseek(fileno(target->stream), 0, SEEK_SET)) {
        cli_sink_fail(&output->sink);
    }
    BF_TRY(cli_sink_check(&output->sink, NULL, error));
    SF_INFO info = {0};
    SNDFILE* file = NULL;
    bf_sndfile_open(fileno(target->stream), SFM_READ, &info, &file, error);
    if (!file) {
        return BF_FAIL(error, BF_SYSTEM_FAILED, "%s: cannot be read back: %s", target->name,
                       error->message);
    }
    float samples[SAMPLES_AT_ONCE];
    for (sf_count_t frames = 0;
         (frames = sf_readf_float(file, samples, SAMPLES_AT_ONCE / info.channels)) > 0;) {
        const size_t count = (size_t)frames * (size_t)info.channels;
        output->decoded_peak = cli_raise_peak(output->decoded_peak, samples, count);
        output->clipped += output->decoded_peak > 1 ? cli_clip(samples, count) : 0;
    }
    sf_close(file);
    return BF_OK;
}

BfStatus cli_output_finish(CliOutput* output, BfError* error)
{
    if (output->request.only_measures) {
        return BF_OK;
    }
    const char* cause = NULL;
    if (output->file) {
        const int closed = sf_close(output->file);
        cause = closed ? sf_error_number(closed) : NULL;
        output->file = NULL;
    } else {
        cause = output->ogg ? cli_ogg_finish(output->ogg) : cli_flac_finish(&output->flac);
    }
    stream_seek(0, SEEK_END, output);
    BF_TRY(cli_sink_check(&output->sink, cause, error));
    const bool can_read = output->sink.target.path;
    return cli_is_lossy(output->request.format) && can_read ? decode_again(output, error) : BF_OK;
}

BfStatus cli_output_commit(CliOutput* output, BfError* error)
{
    return cli_target_commit(&output->sink.target, error);
}

void cli_output_close(CliOutput* output)
{
    if (output->file) {
        sf_close(output->file);
    }
    cli_flac_close(&output->flac);
    cli_ogg_close(output->ogg);
    cli_target_discard(&output->sink.target);
    cli_tags_destroy(&output->tags);
    free(output->words);
    output->file = NULL;
    output->ogg = NULL;
    output->words = NULL;
}
