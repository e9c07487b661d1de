#include "cli/audio/pass.h"

#include "cli/audio/samples.h"
#include "cli/message.h"
#include "dsp/base/clock.h"
#include "dsp/base/memory.h"
#include "dsp/filter/direct.h"

#include <stdlib.h>
#include <string.h>

enum {
    CHUNK_SAMPLES = 32768, // interleaved and in planes, a chunk stays in the second-level cache
    LEAST_CHUNK_FRAMES = 512,
};

#define PROGRESS_INTERVAL (BF_SECOND / 10)

const CliOption cli_pass_options[] = {
    {"--no-tail", NULL, "stop at the input's length, where the default keeps the whole tail",
     cli_set_flag, offsetof(CliPassOptions, no_tail), 0, 0},
    {"--json", NULL, "print each result as a line of JSON", cli_set_flag,
     offsetof(CliPassOptions, json), 0, 0},
    {"--quiet", NULL, "say nothing but warnings and errors", cli_set_flag,
     offsetof(CliPassOptions, quiet), 0, 0},
    {0},
};

const CliOption cli_block_options[] = {
    {"--block", "N", "use the live plan, in calls of N frames", cli_set_count, 0, 1,
     CLI_MOST_BLOCK},
    {0},
};

static bool is_direct(const CliPassOptions* options)
{
    return (int)options->backend.kind == CLI_BACKEND_DIRECT;
}

BfStatus cli_pass_check(const CliPassOptions* options, BfError* error)
{
    const CliBackend* backend = &options->backend;
    if (backend->latency && !options->block) {
        return BF_FAIL(error, BF_BAD_ARGUMENT, "--latency is for live plans: give --block N too");
    }
    if (is_direct(options) && options->block) {
        return BF_FAIL(error, BF_BAD_ARGUMENT, "--backend direct has no plan, so no --block");
    }
    const BfStatus status = cli_backend_check(backend, error);
    return status != BF_OK ? status : cli_filter_check(&options->filter, error);
}

static BfStatus build_engine(CliPass* pass, BfBackend* backend, BfError* error)
{
    const CliPassOptions* options = pass->options;
    if (is_direct(options)) {
        pass->choice = (BfChoice){.device = "direct sum", .reason = "--backend direct"};
        return BF_OK;
    }
    const BfBuildRequest request = {
        .kind = options->backend.kind,
        .block = options->block,
        .latency = options->backend.latency,
        .frames = pass->input->frames,
        .threads = options->backend.threads,
    };
    const BfStatus status =
        bf_backend_build(backend, pass->response, &request, &pass->engine, &pass->choice, error);
    if (status != BF_OK) {
        return status;
    }
    const bool wants_device =
        request.kind == BF_BACKEND_OPENCL || options->backend.device != BF_ANY_DEVICE;
    if (pass->choice.is_warning) {
        cli_warn("%s", pass->choice.reason);
    } else if (wants_device && !pass->choice.on_device) {
        cli_warn("the device is not used: %s", pass->choice.reason);
    }
    bf_engine_set_freewheel(pass->engine, true);
    pass->delay += bf_engine_plan(pass->engine)->latency;
    return BF_OK;
}

static size_t chunk_frames(uint32_t channels, uint32_t block)
{
    size_t frames = CHUNK_SAMPLES;
    while (frames * channels > CHUNK_SAMPLES && frames > LEAST_CHUNK_FRAMES) {
        frames /= 2;
    }
    return block ? (frames + block - 1) / block * block : frames;
}

BfStatus cli_pass_init(CliPass* pass, const CliPassOptions* options, BfBackend* backend,
                       const BfResponse* response, CliInput* input, bool is_checked, BfError* error)
{
    const uint32_t length = bf_response_length(response);
    const uint32_t channels =
        response->inputs > response->outputs ? response->inputs : response->outputs;
    const bool has_tail = !options->no_tail && length > response->latency;
    *pass = (CliPass){
        .chunk_frames = chunk_frames(channels, options->block),
        .options = options,
        .response = response,
        .input = input,
        .wet = cli_gain(options->mix.wet),
        .dry = cli_gain(options->mix.dry),
        .delay = response->latency,
        .tail = has_tail ? length - response->latency - 1 : 0,
        .next_progress = options->quiet ? BF_FOREVER : bf_now() + PROGRESS_INTERVAL,
    };
    pass->frames = input->frames ? input->frames + pass->tail : 0;
    if (input->channels != response->inputs) {
        return BF_FAIL(error, BF_BAD_FILE, "%s: has %u channel%s, and the filter takes %u",
                       input->name, input->channels, bf_plural(input->channels), response->inputs);
    }
    pass->planes = cli_planes_new(channels, pass->chunk_frames);
    pass->samples = bf_floats_new(channels * pass->chunk_frames);
    if (!pass->planes || !pass->samples) {
        return BF_FAIL_MEMORY(error);
    }
    const BfStatus status = build_engine(pass, backend, error);
    const bool sums = is_checked || !pass->engine;
    if (status != BF_OK || (!sums && pass->dry == 0)) {
        return status;
    }
    return cli_window_init(&pass->window, response->inputs,
                           (size_t)pass->delay + (sums ? length : 0), pass->chunk_frames, error);
}

void cli_pass_destroy(CliPass* pass)
{
    cli_clear_status();
    bf_engine_free(pass->engine);
    cli_window_destroy(&pass->window);
    cli_planes_free(pass->planes);
    free(pass->samples);
    *pass = (CliPass){0};
}

void cli_pass_warn(const CliPass* pass)
{
    cli_input_warn(pass->input);
    const char* cause = pass->engine ? bf_engine_device_failure(pass->engine) : NULL;
    if (cause) {
        cli_warn("%s: the CPU took over from %s: %s", pass->input->name, pass->choice.device,
                 cause);
    }
}

void cli_pass_describe(const CliPass* pass, CliJson* json)
{
    const char* backend = !pass->engine ? "direct" : pass->choice.on_device ? "opencl" : "cpu";
    cli_json_string(json, "backend", backend);
    cli_json_string(json, "device", pass->choice.device);
    cli_json_string(json, "reason", pass->choice.reason);
    cli_json_count(json, "device_jobs",
                   pass->engine ? bf_engine_stats(pass->engine).device_jobs : 0);
    cli_json_count(json, "rate", pass->response->rate);
    cli_json_count(json, "inputs", pass->response->inputs);
    cli_json_count(json, "outputs", pass->response->outputs);
    cli_json_count(json, "input_frames", pass->input->frames_read);
    cli_json_count(json, "bad_samples", pass->input->bad_samples);
}

// The dry signal of an output is the input of its number, modulo the inputs, as it is live.
static const float* dry_view(const CliPass* pass, uint32_t output, uint64_t frame, size_t* frames)
{
    return cli_window_view(&pass->window, output % pass->response->inputs, frame, frames);
}

double cli_pass_exact(const CliPass* pass, uint32_t output, uint64_t frame)
{
    const CliWindow* window = &pass->window;
    const int64_t at = (int64_t)(frame + pass->response->latency - window->first);
    const double wet = bf_direct_sample(pass->response, (const float* const*)window->planes,
                                        window->frames, output, at);
    size_t held = 1;
    const float* dry = dry_view(pass, output, frame, &held);
    return pass->wet * wet + (held ? pass->dry * *dry : 0);
}

// Fills the planes with input and then silence, as far as the result reaches.
static BfStatus take_input(CliPass* pass, size_t* frames, BfError* error)
{
    CliInput* input = pass->input;
    size_t read = 0;
    if (!pass->input_has_ended) {
        read = pass->chunk_frames;
        const BfStatus status = cli_input_read(input, pass->samples, &read, error);
        if (status != BF_OK) {
            return status;
        }
        pass->input_has_ended = read < pass->chunk_frames;
        cli_deinterleave(pass->samples, pass->planes, input->channels, read);
        if (pass->window.planes) {
            cli_window_append(&pass->window, pass->planes, read);
        }
    }
    const uint64_t left = input->frames_read + pass->tail + pass->delay - pass->fed;
    *frames = left < pass->chunk_frames ? (size_t)left : pass->chunk_frames;
    for (uint32_t c = 0; c < input->channels; ++c) {
        memset(pass->planes[c] + read, 0, (*frames - read) * sizeof(float));
    }
    return BF_OK;
}

static BfStatus run_engine(CliPass* pass, size_t frames, BfError* error)
{
    const BfResponse* response = pass->response;
    const size_t block = pass->options->block ? pass->options->block : frames;
    float* planes[BF_MAX_CHANNELS];
    for (size_t done = 0; done < frames; done += block) {
        for (uint32_t c = 0; c < response->inputs || c < response->outputs; ++c) {
            planes[c] = pass->planes[c] + done;
        }
        if (!bf_engine_process(pass->engine, (const float* const*)planes, planes,
                               frames - done < block ? frames - done : block)) {
            const char* cause = bf_engine_device_failure(pass->engine);
            return BF_FAIL(error, BF_DEVICE_FAILED,
                           "%s: %s failed: %s; --backend cpu needs no device", pass->input->name,
                           pass->choice.device, cause ? cause : "no cause given");
        }
    }
    return BF_OK;
}

static void mix(const CliPass* pass, uint32_t output, float* plane, const CliChunk* chunk)
{
    const float wet = (float)pass->wet;
    const float dry = (float)pass->dry;
    for (size_t i = 0; wet != 1 && i < chunk->frames; ++i) {
        plane[i] *= wet;
    }
    if (dry != 0) {
        size_t frames = chunk->frames;
        const float* samples = dry_view(pass, output, chunk->first, &frames);
        for (size_t i = 0; i < frames; ++i) {
            plane[i] += dry * samples[i];
        }
    }
}

static void show_progress(CliPass* pass)
{
    const uint64_t now = bf_now();
    if (now < pass->next_progress) {
        return;
    }
    pass->next_progress = now + PROGRESS_INTERVAL;
    const uint64_t total = pass->frames + pass->delay;
    if (pass->frames && pass->fed <= total) {
        cli_show_status("%3u%%  %s", (unsigned)(100 * pass->fed / total), pass->input->name);
    } else {
        cli_show_status("%.0f s  %s", (double)pass->fed / pass->input->rate, pass->input->name);
    }
}

BfStatus cli_pass_next(CliPass* pass, CliChunk* chunk, BfError* error)
{
    size_t frames = 0;
    size_t early = 0; // frames that come before the result starts
    do {
        BfStatus status = take_input(pass, &frames, error);
        if (status == BF_OK && pass->engine) {
            status = run_engine(pass, frames, error);
        }
        if (status != BF_OK) {
            return status;
        }
        const uint64_t to_skip = pass->delay > pass->fed ? pass->delay - pass->fed : 0;
        early = to_skip < frames ? (size_t)to_skip : frames;
        pass->fed += frames;
        show_progress(pass);
    } while (frames && early == frames);

    frames -= early;
    *chunk = (CliChunk){pass->samples, frames, pass->fed - frames - pass->delay};
    for (uint32_t output = 0; output < pass->response->outputs; ++output) {
        float* plane = pass->planes[output] + early;
        if (pass->engine) {
            mix(pass, output, plane, chunk);
        } else {
            for (size_t i = 0; i < frames; ++i) {
                plane[i] = (float)cli_pass_exact(pass, output, chunk->first + i);
            }
        }
    }
    cli_interleave(pass->planes, early, pass->samples, pass->response->outputs, frames);
    return BF_OK;
}
