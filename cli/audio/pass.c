#include "cli/audio/pass.h"

#include "cli/audio/samples.h"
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

BfStatus cli_pass_check(const CliPassOptions* options, BfError* error)
{
    if (options->filter.values.of[BINFOLD_PARAM_LATENCY] > 0 && !options->block) {
        return BF_FAIL(error, BF_BAD_ARGUMENT, "--latency is for live plans: give --block N too");
    }
    if (options->is_direct && options->block) {
        return BF_FAIL(error, BF_BAD_ARGUMENT, "--backend direct has no plan, so no --block");
    }
    return cli_filter_check(&options->filter, error);
}

bool cli_has_ceiling(const CliPassOptions* options)
{
    return isfinite(options->filter.values.of[BINFOLD_PARAM_CEILING]);
}

BfStatus cli_convolver_new(const CliPassOptions* options, BinfoldFilter* filter, uint64_t frames,
                           uint32_t threads, Binfold** convolver, BfError* error)
{
    const BinfoldFilterInfo* info = binfold_filter_info(filter);
    const BinfoldConfig config = {sizeof config,
                                  info->rate,
                                  info->inputs,
                                  info->outputs,
                                  BINFOLD_OFFLINE,
                                  options->block,
                                  frames,
                                  .slots = 1,
                                  .device = options->filter.device,
                                  .is_direct = options->is_direct};
    BinfoldValues values;
    binfold_default_values(&values);
    cli_take_values(&values, &options->filter.values, BINFOLD_OF_ENGINE);
    values.of[BINFOLD_PARAM_THREADS] = threads;
    BF_TRY(binfold_new(&config, convolver, error));
    BF_TRY(binfold_put(
        *convolver,
        &(BinfoldChange){sizeof(BinfoldChange), 0, BINFOLD_SOURCE_GIVEN, filter, .values = &values},
        error));
    const BinfoldEngineInfo engine = binfold_engine_info(*convolver);
    if (engine.is_warning) {
        cli_warn("%s", engine.reason);
    } else if (!engine.on_device && (cli_wants_opencl(&options->filter) || config.device >= 0)) {
        cli_warn("the device is not used: %s", engine.reason);
    }
    return BF_OK;
}

static BfStatus read_input(void* input, float* samples, size_t* frames, BfError* error)
{
    return cli_input_read(input, samples, frames, error);
}

BfStatus cli_pass_begin(CliPass* pass, const CliPassRequest* request, BfError* error)
{
    const CliPassOptions* options = request->options;
    const CliInput* input = request->input;
    const BinfoldFilterInfo* filter = binfold_filter_info(request->filter);
    *pass = (CliPass){
        .request = *request,
        .next_progress = options->quiet ? BF_FOREVER : bf_now() + PROGRESS_INTERVAL,
    };
    if (input->channels != filter->inputs) {
        return BF_FAIL(error, BF_BAD_FILE, "%s: has %u channel%s, and the filter takes %u",
                       input->name, input->channels, bf_plural(input->channels), filter->inputs);
    }
    if (filter->has_directions && input->speakers.is_b_format) {
        return BF_FAIL(error, BF_BAD_FILE,
                       "%s: is B-format in Furse-Malham order; convert it to ambiX", input->name);
    }
    const bool has_speakers = options->filter.is_given[BINFOLD_PARAM_SPEAKERS];
    if (filter->has_directions && input->is_ambix && !has_speakers) {
        return BF_FAIL(error, BF_BAD_FILE,
                       "%s: is ambisonic, and no speakers; give --speakers ambix", input->name);
    }
    if ((filter->has_directions || filter->is_for_7_1) && input->has_strange_map && !has_speakers) {
        return BF_FAIL(error, BF_BAD_FILE,
                       "%s: its channel map is not one of WAV's speakers, so the filter cannot "
                       "place them; %s",
                       input->name,
                       filter->has_directions ? "give their angles with --speakers"
                                              : "save it as WAV in the order of 7.1");
    }
    BinfoldValues mix = options->filter.values;
    mix.of[BINFOLD_PARAM_WET] += request->gain_db;
    mix.of[BINFOLD_PARAM_DRY] += request->gain_db;
    double* ceiling = &mix.of[BINFOLD_PARAM_CEILING];
    if (request->no_ceiling) {
        *ceiling = -INFINITY;
    } else if (request->holds_full_scale) {
        *ceiling = cli_has_ceiling(options) ? fmin(*ceiling, 0) : cli_decibels(CLI_FULL_SCALE);
    }
    const BinfoldPass asked = {sizeof asked,
                               request->read ? request->read : read_input,
                               request->read ? request->source : request->input,
                               .mix = &mix,
                               options->no_tail,
                               request->is_checked};
    const BfStatus status = binfold_render_begin(request->convolver, &asked, &pass->extent, error);
    pass->frames = request->frames ? request->frames + pass->extent.tail : 0;
    return status;
}

CliPassFacts cli_pass_facts(const CliPass* pass)
{
    CliPassFacts facts = {.device_jobs = binfold_state(pass->request.convolver).device_jobs,
                          .outputs = binfold_filter_info(pass->request.filter)->outputs};
    facts.engine = binfold_engine_info(pass->request.convolver);
    facts.backend = pass->request.options->is_direct ? "direct"
                    : facts.engine.on_device         ? "opencl"
                                                     : "cpu";
    return facts;
}

void cli_pass_warn(const CliPassFacts* facts, const CliInput* input)
{
    cli_input_warn(input);
    if (facts->engine.failure[0]) {
        cli_warn("%s: the CPU took over from %s: %s", input->name, facts->engine.device,
                 facts->engine.failure);
    }
}

void cli_pass_describe(const CliPassFacts* facts, const CliInput* input, CliJson* json)
{
    cli_json_string(json, "backend", facts->backend);
    cli_json_string(json, "device", facts->engine.device);
    cli_json_string(json, "reason", facts->engine.reason);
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

BfStatus cli_pass_next(CliPass* pass, BinfoldChunk* chunk, BfError* error)
{
    const BfStatus status = binfold_render_next(pass->request.convolver, chunk, error);
    if (status == BF_DEVICE_FAILED) {
        return BF_FAIL(error, status, "%s: %s failed: %s; --backend cpu needs no device",
                       pass->request.input->name, cli_pass_facts(pass).engine.device,
                       error->message);
    }
    if (status == BF_OK) {
        show_progress(pass, chunk->first + chunk->frames);
    }
    return status;
}
