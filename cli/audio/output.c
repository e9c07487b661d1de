#include "cli/audio/output.h"

#include "cli/audio/samples.h"
#include "cli/audio/speakers.h"
#include "dsp/base/limits.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    HEADER_ROOM = 1 << 17, // more than libsndfile's largest header
    HISTORY_BYTES = 16384, // of a broadcast chunk
};

// What a container with 32-bit sizes holds.
#define MOST_SHORT_BYTES ((uint64_t)UINT32_MAX - HEADER_ROOM)

// libsndfile writes through these, so that writes are buffered and every failure is seen.

static sf_count_t stream_size(void* output)
{
    return ((CliOutput*)output)->size;
}

static sf_count_t stream_tell(void* output)
{
    return ((CliOutput*)output)->position;
}

static void note_failure(CliOutput* output)
{
    output->failure = output->failure ? output->failure : errno ? errno : EIO;
}

static sf_count_t stream_seek(sf_count_t offset, int whence, void* context)
{
    CliOutput* output = context;
    offset += whence == SEEK_CUR ? output->position : whence == SEEK_END ? output->size : 0;
    if (offset != output->position && fseeko(output->target.stream, offset, SEEK_SET)) {
        note_failure(output);
    }
    output->position = offset;
    return offset;
}

static sf_count_t stream_write(const void* bytes, sf_count_t count, void* context)
{
    CliOutput* output = context;
    if (!output->failure &&
        fwrite(bytes, 1, (size_t)count, output->target.stream) != (size_t)count) {
        note_failure(output);
    }
    output->position += count;
    output->size = output->position > output->size ? output->position : output->size;
    return count;
}

static uint64_t data_bytes(const CliOutputRequest* request, uint64_t frames)
{
    return frames * request->channels * cli_sample_bytes(request->format.encoding);
}

// Whatever the output's container has no place for is left out.
static void describe(SNDFILE* file, const CliOutputRequest* request)
{
    // Keeping a PEAK chunk costs more than the convolution. Turning it off twice turns it on.
    double peak = 0;
    if (sf_command(file, SFC_GET_SIGNAL_MAX, &peak, sizeof peak)) {
        sf_command(file, SFC_SET_ADD_PEAK_CHUNK, NULL, SF_FALSE);
    }
    SNDFILE* source = request->input->header;
    for (int tag = SF_STR_FIRST; tag <= SF_STR_LAST; ++tag) {
        const char* text = sf_get_string(source, tag);
        if (text && *text) {
            sf_set_string(file, tag, text);
        }
    }
    SF_BROADCAST_INFO_VAR(HISTORY_BYTES) broadcast = {0};
    if (sf_command(source, SFC_GET_BROADCAST_INFO, &broadcast, sizeof broadcast)) {
        // libsndfile refuses a struct as large as the one that it fills.
        sf_command(file, SFC_SET_BROADCAST_INFO, &broadcast, (int)sizeof broadcast - 1);
    }
    int speakers[BF_MAX_CHANNELS];
    const int size = (int)(request->channels * sizeof *speakers);
    if (request->channels == request->input->channels &&
        sf_command(source, SFC_GET_CHANNEL_MAP_INFO, speakers, size)) {
        sf_command(file, SFC_SET_CHANNEL_MAP_INFO, speakers, size);
    }
}

static SF_INFO info_for(const CliOutputRequest* request, int container)
{
    const bool is_extensible = container == SF_FORMAT_WAV && request->channels > 2;
    return (SF_INFO){.samplerate = (int)request->input->rate,
                     .channels = (int)request->channels,
                     .format =
                         (is_extensible ? SF_FORMAT_WAVEX : container) | request->format.encoding};
}

static void put_size(unsigned char* bytes, uint64_t size)
{
    for (int i = 0; i < 4; ++i) {
        bytes[i] = (unsigned char)(size >> 8 * i);
    }
}

static bool fits_plain_wav(const CliOutputRequest* request)
{
    return request->frames && data_bytes(request, request->frames) <= MOST_SHORT_BYTES;
}

// libsndfile will not stream WAV. So it writes an empty file in memory, and that header goes out
// with the sizes to come, or with the largest that there are, which readers take for "unknown".
static void write_stream_header(CliOutput* output)
{
    const CliOutputRequest* request = &output->request;
    SF_INFO info = info_for(request, SF_FORMAT_WAV);
    const int memory = memfd_create("header", MFD_CLOEXEC);
    SNDFILE* empty = memory < 0 ? NULL : sf_open_fd(memory, SFM_WRITE, &info, false);
    unsigned char* header = malloc(HEADER_ROOM);
    ssize_t size = 0;
    if (empty) {
        describe(empty, request);
        sf_close(empty);
        size = header ? pread(memory, header, HEADER_ROOM, 0) : 0;
    }
    if (size > 8) {
        const bool is_known = request->input->frames_are_sure && fits_plain_wav(request);
        const uint64_t data = data_bytes(request, request->frames);
        put_size(header + 4, is_known ? (uint64_t)size - 8 + data : UINT32_MAX);
        put_size(header + size - 4, is_known ? data : UINT32_MAX);
        stream_write(header, size, output);
        output->position = output->size = 0;
    } else {
        note_failure(output);
    }
    free(header);
    close(memory);
}

static BfStatus check_written(const CliOutput* output, BfError* error)
{
    if (output->failure) {
        return BF_FAIL(error, BF_SYSTEM_FAILED, "%s: cannot write: %s", output->target.name,
                       strerror(output->failure));
    }
    return BF_OK;
}

static BfStatus start_file(CliOutput* output, BfError* error)
{
    const CliOutputRequest* request = &output->request;
    const int asked = request->format.container;
    int container = asked;
    if (!output->target.is_seekable) {
        container = SF_FORMAT_RAW | SF_ENDIAN_LITTLE;
        if (asked == SF_FORMAT_WAV) {
            write_stream_header(output);
        } else if (asked != container) {
            return BF_FAIL(error, BF_BAD_FILE, "%s: a pipe or a device takes only .wav or .raw",
                           output->target.name);
        }
    } else if (asked == SF_FORMAT_WAV && !fits_plain_wav(request)) {
        container = SF_FORMAT_RF64;
    }

    SF_VIRTUAL_IO stream = {stream_size, stream_seek, NULL, stream_write, stream_tell};
    SF_INFO info = info_for(request, container);
    const bool is_possible = sf_format_check(&info);
    output->file = is_possible ? sf_open_virtual(&stream, SFM_WRITE, &info, output) : NULL;
    if (!output->file) {
        return BF_FAIL(error, BF_BAD_FILE, "%s: cannot write %u channels at %u Hz as .%s: %s",
                       output->target.name, request->channels, request->input->rate,
                       request->format.extension,
                       is_possible ? sf_strerror(NULL) : "it holds fewer channels; .wav has room");
    }
    if (container == SF_FORMAT_RF64 && asked == SF_FORMAT_WAV) {
        sf_command(output->file, SFC_RF64_AUTO_DOWNGRADE, NULL, SF_TRUE);
    }
    describe(output->file, request);
    return check_written(output, error);
}

static BfStatus check_size(const CliOutput* output, uint64_t frames, BfError* error)
{
    const int container = output->request.format.container;
    const bool is_short =
        container == SF_FORMAT_AIFF || (container == SF_FORMAT_WAV && output->target.is_seekable &&
                                        fits_plain_wav(&output->request));
    if (is_short && data_bytes(&output->request, frames) > MOST_SHORT_BYTES) {
        return BF_FAIL(error, BF_OVER_LIMIT, "%s: would pass 4 GiB; use .rf64, .w64 or .caf",
                       output->target.name);
    }
    return BF_OK;
}

BfStatus cli_output_open(CliOutput* output, const CliOutputRequest* request, BfError* error)
{
    *output = (CliOutput){.request = *request};
    const int encoding = request->format.encoding;
    if (encoding == SF_FORMAT_PCM_16 || encoding == SF_FORMAT_PCM_24 ||
        encoding == SF_FORMAT_PCM_32) {
        output->words = calloc(request->most_frames * request->channels, sizeof *output->words);
        if (!output->words) {
            return BF_FAIL_MEMORY(error);
        }
    }
    BfStatus status = cli_target_open(&output->target, request->path, error);
    if (status == BF_OK && isatty(fileno(output->target.stream))) {
        status = BF_FAIL(error, BF_BAD_ARGUMENT, "%s: is a terminal, which takes no sound",
                         output->target.name);
    }
    if (status == BF_OK && request->input->frames_are_sure) {
        status = check_size(output, request->frames, error);
        if (status == BF_OK && request->format.container != SF_FORMAT_FLAC) {
            cli_target_reserve(&output->target, data_bytes(request, request->frames) + HEADER_ROOM);
        }
    }
    return status != BF_OK ? status : start_file(output, error);
}

BfStatus cli_output_write(CliOutput* output, float* samples, size_t frames, BfError* error)
{
    const CliOutputRequest* request = &output->request;
    const size_t count = frames * request->channels;
    output->peak = cli_raise_peak(output->peak, samples, count);
    if (!isfinite(output->peak)) {
        return BF_FAIL(error, BF_OVER_LIMIT, "%s: the result is too loud for 32-bit floats",
                       request->input->name);
    }
    if (check_size(output, output->frames + frames, error) != BF_OK) {
        return BF_OVER_LIMIT;
    }
    if (request->format.container == SF_FORMAT_OGG) {
        cli_order_for_ogg(samples, request->channels, frames);
    }
    sf_count_t written = 0;
    if (output->words) {
        output->clipped += output->peak > 1 ? cli_count_clipped(samples, count) : 0;
        cli_quantize(samples, output->words, count, 8 * cli_sample_bytes(request->format.encoding),
                     output->frames * request->channels);
        written = sf_writef_int(output->file, output->words, (sf_count_t)frames);
    } else {
        written = sf_writef_float(output->file, samples, (sf_count_t)frames);
    }
    output->frames += frames;
    if (!output->failure && written != (sf_count_t)frames) {
        return BF_FAIL(error, BF_SYSTEM_FAILED, "%s: cannot write: %s", output->target.name,
                       sf_strerror(output->file));
    }
    return check_written(output, error);
}

BfStatus cli_output_finish(CliOutput* output, BfError* error)
{
    const int closed = sf_close(output->file);
    output->file = NULL;
    if (closed && !output->failure) {
        return BF_FAIL(error, BF_SYSTEM_FAILED, "%s: cannot write: %s", output->target.name,
                       sf_error_number(closed));
    }
    stream_seek(0, SEEK_END, output);
    const BfStatus status = check_written(output, error);
    return status != BF_OK ? status : cli_target_commit(&output->target, error);
}

void cli_output_close(CliOutput* output)
{
    if (output->file) {
        sf_close(output->file);
    }
    cli_target_discard(&output->target);
    free(output->words);
    output->file = NULL;
    output->words = NULL;
}
