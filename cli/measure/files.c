#include "cli/measure/files.h"

#include "cli/audio/output.h"
#include "dsp/base/limits.h"
#include "dsp/base/planes.h"

#include <string.h>
#include <sys/stat.h>

#define SAMPLES_AT_ONCE 8192U

// With no planes it only counts.
static BfStatus read_frames(CliInput* input, BfAudio* audio, BfError* error)
{
    float samples[SAMPLES_AT_ONCE];
    float* planes[BF_MAX_CHANNELS];
    const size_t most = SAMPLES_AT_ONCE / input->channels;
    for (size_t frames = 1; frames && input->frames_read <= BF_MAX_TAPS;) {
        const size_t done = (size_t)input->frames_read;
        frames = audio->planes && most > audio->frames - done ? audio->frames - done : most;
        BF_TRY(frames ? cli_input_read(input, samples, &frames, error) : BF_OK);
        for (uint32_t c = 0; audio->planes && c < input->channels; ++c) {
            planes[c] = audio->planes[c] + done;
        }
        if (audio->planes) {
            bf_deinterleave(samples, planes, input->channels, frames);
        }
    }
    return BF_OK;
}

static BfStatus read_all(CliInput* input, BfAudio* audio, BfError* error)
{
    BF_TRY(read_frames(input, audio, error));
    const uint64_t frames = input->frames_read;
    if (input->bad_samples) {
        return BF_FAIL(error, BF_BAD_FILE, "%s: it has samples that are not numbers", input->name);
    }
    BF_TRY(bf_audio_new(audio, input->rate, input->channels, (double)frames, input->name, error));
    BF_TRY(cli_input_rewind(input, error));
    return read_frames(input, audio, error);
}

BfStatus cli_read_audio(const char* path, BfAudio* audio, BfError* error)
{
    CliInput input;
    *audio = (BfAudio){0};
    BfStatus status = cli_input_open(&input, path, true, error);
    if (status == BF_OK) {
        status = read_all(&input, audio, error);
    }
    cli_input_close(&input);
    return status;
}

static bool are_one_file(const char* first, const char* second)
{
    struct stat a;
    struct stat b;
    return stat(first, &a) == 0 && stat(second, &b) == 0 && a.st_dev == b.st_dev &&
           a.st_ino == b.st_ino;
}

BfStatus cli_check_result(const char* path, bool is_response, const char* const* kept, size_t count,
                          CliFileFormat* format, BfError* error)
{
    BF_TRY(cli_choose_format(path, CLI_DEFAULT_FORMAT, format, error));
    if (cli_is_stream(path) || cli_is_lossy(*format) || cli_is_raw(*format) ||
        (is_response && cli_can_clip(*format))) {
        return BF_FAIL(error, BF_BAD_ARGUMENT,
                       "%s: write a file that keeps every sample, as .wav does", path);
    }
    for (size_t k = 0; k < count; ++k) {
        if (kept[k] && are_one_file(path, kept[k])) {
            return BF_FAIL(error, BF_BAD_ARGUMENT, "%s: it is also read, and would be lost", path);
        }
    }
    return cli_check_writable(path, error);
}

BfStatus cli_check_writable(const char* path, BfError* error)
{
    CliTarget target = {0};
    const BfStatus status = cli_target_open(&target, path, error);
    cli_target_discard(&target);
    return status;
}

static BfStatus write_all(CliOutput* output, const BfAudio* audio, BfError* error)
{
    float samples[SAMPLES_AT_ONCE];
    const size_t most = output->request.most_frames;
    for (size_t done = 0; done < audio->frames; done += most) {
        const size_t frames = audio->frames - done < most ? audio->frames - done : most;
        bf_interleave(audio->planes, done, samples, audio->channels, frames);
        BF_TRY(cli_output_write(output, samples, frames, error));
    }
    BF_TRY(cli_output_finish(output, error));
    return cli_output_commit(output, error);
}

static BfStatus write_packed(const char* path, CliFileFormat format, const BfAudio* audio,
                             uint32_t packed_inputs, BfError* error)
{
    const CliOutputRequest request = {path,
                                      format,
                                      audio->channels,
                                      .frames = audio->frames,
                                      .frames_are_sure = true,
                                      .most_frames = SAMPLES_AT_ONCE / audio->channels,
                                      .packed_inputs = packed_inputs};
    const CliInput source = cli_input_noise(audio->rate, audio->channels, 0); // it has no tags
    CliOutput output;
    BfStatus status = cli_output_open(&output, &request, &source, error);
    if (status == BF_OK) {
        status = write_all(&output, audio, error);
    }
    cli_output_close(&output);
    return status;
}

BfStatus cli_write_audio(const char* path, CliFileFormat format, const BfAudio* audio,
                         BfError* error)
{
    return write_packed(path, format, audio, 0, error);
}

BfStatus cli_write_response(const char* path, CliFileFormat format, const BfResponse* response,
                            BfError* error)
{
    const uint32_t packed =
        cli_needs_packing(response->inputs, response->outputs) ? response->inputs : 0;
    if (packed && format.container != SF_FORMAT_WAV) {
        return BF_FAIL(error, BF_BAD_ARGUMENT, "%s: only .wav can say that it has %u inputs", path,
                       packed);
    }
    const uint32_t length = bf_response_length(response);
    const uint32_t channels = packed ? response->outputs : response->fir_count;
    BfAudio audio;
    BfStatus status = bf_audio_new(&audio, response->rate, channels,
                                   (double)length * (packed ? packed : 1), "the response", error);
    for (uint32_t f = 0; status == BF_OK && f < response->fir_count; ++f) {
        const BfFir fir = response->firs[f];
        memcpy(audio.planes[f % channels] + (size_t)(f / channels) * length, fir.taps,
               fir.length * sizeof *fir.taps);
    }
    if (status == BF_OK) {
        status = write_packed(path, format, &audio, packed, error);
    }
    bf_audio_free(&audio);
    return status;
}
