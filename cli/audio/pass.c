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

BfStatus cli_engine_build(CliEngine* engine, const CliPassOptions* options, BfBackend* backend,
                          const BfResponse* response, uint64_t frames, uint32_t threads,
                          BfError* error)
{
    *engine = (CliEngine){0};
    if (is_direct(options)) {
        engine->choice = (BfChoice){.device = "direct sum", .reason = "--backend direct"};
        return BF_OK;
    }
    const BfBuildRequest request = {
        .kind = options->backend.kind,
        .block = options->block,
        .latency = options->backend.latency,
        .frames = frames,
        .threads = threads,
        .reach = bf_least_reach(response),
    };
    const BfStatus status =
        bf_backend_build(backend, response, &request, &engine->engine, &engine->choice, error);
    if (status != BF_OK) {
        return status;
    }
    const bool wants_device =
        request.kind == BF_BACKEND_OPENCL || options->backend.device != BF_ANY_DEVICE;
    if (engine->choice.is_warning) {
        cli_warn("%s", engine->choice.reason);
    } else if (wants_device && !engine->choice.on_device) {
        cli_warn("the device is not used: %s", engine->choice.reason);
    }
    return BF_OK;
}

static BfStatus read_input(void* input, float* samples, size_t* frames, BfError* error)
{
    return cli_input_read(input, samples, frames, error);
}

BfStatus cli_pass_init(CliPass* pass, const CliPassRequest* request, BfError* error)
{
    const CliPassOptions* options = request->options;
    const CliInput* input = request->input;
    *pass = (CliPass){
        .request = *request,
        .next_progress = options->quiet ? BF_FOREVER : bf_now() + PROGRESS_INTERVAL,
    };
    if (input->channels != request->response->inputs) {
        return BF_FAIL(error, BF_BAD_FILE, "%s: has %u channel%s, and the filter takes %u",
                       input->name, input->channels, bf_plural(input->channels),
                       request->response->inputs);
    }
    if (request->scene && input->speakers.is_b_format) {
        return BF_FAIL(error, BF_BAD_FILE,
                       "%s: is B-format in Furse-Malham order; convert it to ambiX", input->name);
    }
    if (request->track && !(request->scene && request->scene->turns)) {
        return BF_FAIL(error, BF_BAD_ARGUMENT,
                       "--track needs a filter that begins with a set of directions, or with the "
                       "harmonics of --speakers ambix");
    }
    const BfOfflineRequest offline = {
        .response = request->response,
        .engine = request->engine->engine,
        .track = request->track,
        .scene = request->scene,
        .read = request->read ? request->read : read_input,
        .source = request->read ? request->source : request->input,
        .wet = cli_gain(options->mix.wet + request->gain_db),
        .dry = cli_gain(options->mix.dry + request->gain_db),
        .ceiling = request->ceiling,
        .block = options->block,
        .no_tail = options->no_tail,
        .is_checked = request->is_checked,
    };
    const BfStatus status = bf_offline_init(&pass->offline, &offline, error);
    pass->frames = request->frames ? request->frames + pass->offline.tail : 0;
    return status;
}

void cli_pass_destroy(CliPass* pass)
{
    bf_offline_destroy(&pass->offline);
    *pass = (CliPass){0};
}

CliPassFacts cli_pass_facts(const CliPass* pass)
{
    const BfEngine* engine = pass->request.engine->engine;
    CliPassFacts facts = {.backend = "direct",
                          .choice = pass->request.engine->choice,
                          .outputs = pass->request.response->outputs};
    if (engine) {
        const char* cause = bf_engine_device_failure(engine);
        bf_error_set(&facts.take_over, "%s", cause ? cause : "");
        facts.backend = facts.choice.on_device ? "opencl" : "cpu";
        facts.device_jobs = bf_engine_stats(engine).device_jobs;
    }
    return facts;
}

void cli_pass_warn(const CliPassFacts* facts, const CliInput* input)
{
    cli_input_warn(input);
    if (facts->take_over.message[0]) {
        cli_warn("%s: the CPU took over from %s: %s", input->name, facts->choice.device,
                 facts->take_over.message);
    }
}

void cli_pass_describe(const CliPassFacts* facts, const CliInput* input, CliJson* json)
{
    cli_json_string(json, "backend", facts->backend);
    cli_json_string(json, "device", facts->choice.device);
    cli_json_string(json, "reason", facts->choice.reason);
    cli_json_count(json, "device_jobs", facts->device_jobs);
    cli_json_count(json, "rate", input->rate);
    cli_json_count(json, "inputs", input->channels);
    cli_json_count(json, "outputs", facts->outputs);
    cli_json_count(json, "input_frames", input->frames_read);
    cli_json_count(json, "bad_samples", input->bad_samples);
}

static void show_progress(CliPass* pass, uint64_t done)
{
    const uint64_t now = bf_now();
    if (now < pass->next_progress || (pass->request.is_watched && !*pass->request.is_watched)) {
        return;
    }
    pass->next_progress = now + PROGRESS_INTERVAL;
    if (pass->frames && done <= pass->frames) {
        cli_show_status("%3u%%  %s", (unsigned)(100 * done / pass->frames),
                        pass->request.input->name);
    } else {
        cli_show_status("%.0f s  %s", (double)done / pass->request.input->rate,
                        pass->request.input->name);
    }
}

BfStatus cli_pass_next(CliPass* pass, BfChunk* chunk, BfError* error)
{
    const BfStatus status = bf_offline_next(&pass->offline, chunk, error);
    if (status == BF_DEVICE_FAILED) {
        return BF_FAIL(error, status, "%s: %s failed: %s; --backend cpu needs no device",
                       pass->request.input->name, pass->request.engine->choice.device,
                       error->message);
    }
    if (status == BF_OK) {
        show_progress(pass, chunk->first + chunk->frames);
    }
    return status;
}
