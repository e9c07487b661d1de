#include "cli/audio/pass.h"

#include "cli/message.h"
#include "dsp/base/clock.h"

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

static BfStatus build_engine(CliPass* pass, BfBackend* backend, const BfResponse* response,
                             BfError* error)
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
        bf_backend_build(backend, response, &request, &pass->engine, &pass->choice, error);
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
    return BF_OK;
}

static BfStatus read_input(void* input, float* samples, size_t* frames, BfError* error)
{
    return cli_input_read(input, samples, frames, error);
}

BfStatus cli_pass_init(CliPass* pass, const CliPassOptions* options, BfBackend* backend,
                       const BfResponse* response, CliInput* input, bool is_checked, BfError* error)
{
    *pass = (CliPass){
        .options = options,
        .input = input,
        .next_progress = options->quiet ? BF_FOREVER : bf_now() + PROGRESS_INTERVAL,
    };
    if (input->channels != response->inputs) {
        return BF_FAIL(error, BF_BAD_FILE, "%s: has %u channel%s, and the filter takes %u",
                       input->name, input->channels, bf_plural(input->channels), response->inputs);
    }
    BfStatus status = build_engine(pass, backend, response, error);
    if (status != BF_OK) {
        return status;
    }
    const BfOfflineRequest request = {
        .response = response,
        .engine = pass->engine,
        .read = read_input,
        .source = input,
        .wet = cli_gain(options->mix.wet),
        .dry = cli_gain(options->mix.dry),
        .block = options->block,
        .no_tail = options->no_tail,
        .is_checked = is_checked,
    };
    status = bf_offline_init(&pass->offline, &request, error);
    pass->frames = input->frames ? input->frames + pass->offline.tail : 0;
    return status;
}

void cli_pass_destroy(CliPass* pass)
{
    cli_clear_status();
    bf_offline_destroy(&pass->offline);
    bf_engine_free(pass->engine);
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
    const BfResponse* response = pass->offline.request.response;
    const char* backend = !pass->engine ? "direct" : pass->choice.on_device ? "opencl" : "cpu";
    cli_json_string(json, "backend", backend);
    cli_json_string(json, "device", pass->choice.device);
    cli_json_string(json, "reason", pass->choice.reason);
    cli_json_count(json, "device_jobs",
                   pass->engine ? bf_engine_stats(pass->engine).device_jobs : 0);
    cli_json_count(json, "rate", response->rate);
    cli_json_count(json, "inputs", response->inputs);
    cli_json_count(json, "outputs", response->outputs);
    cli_json_count(json, "input_frames", pass->input->frames_read);
    cli_json_count(json, "bad_samples", pass->input->bad_samples);
}

static void show_progress(CliPass* pass, uint64_t done)
{
    const uint64_t now = bf_now();
    if (now < pass->next_progress) {
        return;
    }
    pass->next_progress = now + PROGRESS_INTERVAL;
    if (pass->frames && done <= pass->frames) {
        cli_show_status("%3u%%  %s", (unsigned)(100 * done / pass->frames), pass->input->name);
    } else {
        cli_show_status("%.0f s  %s", (double)done / pass->input->rate, pass->input->name);
    }
}

BfStatus cli_pass_next(CliPass* pass, BfChunk* chunk, BfError* error)
{
    const BfStatus status = bf_offline_next(&pass->offline, chunk, error);
    if (status == BF_DEVICE_FAILED) {
        return BF_FAIL(error, status, "%s: %s failed: %s; --backend cpu needs no device",
                       pass->input->name, pass->choice.device, error->message);
    }
    if (status == BF_OK) {
        show_progress(pass, chunk->first + chunk->frames);
    }
    return status;
}
