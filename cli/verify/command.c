#include "cli/command.h"
#include "cli/message.h"
#include "cli/verify/compare.h"

#include <inttypes.h>

typedef struct {
    CliPassOptions pass;
    bool every_sample;
} Settings;

typedef struct {
    CliInput input;
    BinfoldFilter* filter;
    Binfold* convolver;
    CliPass pass;
} Trial;

static const CliOption options[] = {
    {"--every-sample", NULL, "check all of the output, however long that takes", cli_set_flag,
     offsetof(Settings, every_sample), 0, 0},
    {0},
};

static const CliGroup groups[] = {
    CLI_FILTER_GROUPS(offsetof(Settings, pass.filter)),
    {"With no IN", cli_rate_options, offsetof(Settings, pass.filter)},
    {NULL, cli_inputs_options, offsetof(Settings, pass.filter)},
    {"Checking", options, 0},
    {NULL, cli_mix_options, offsetof(Settings, pass.filter)},
    {NULL, cli_pass_options, offsetof(Settings, pass)},
    CLI_ENGINE_GROUPS("Engine", offsetof(Settings, pass.filter)),
    {NULL, cli_block_options, offsetof(Settings, pass.block)},
    {0},
};

// `path` is null for noise.
static BfStatus prepare(Trial* trial, const CliPassOptions* settings, const char* path,
                        BfError* error)
{
    BinfoldRequest request = cli_filter_request(&settings->filter);
    if (path && (request.rate || request.inputs)) {
        return BF_FAIL(error, BF_BAD_ARGUMENT, "IN gives the rate and the inputs: leave out %s",
                       request.rate ? "--rate" : "--inputs");
    }
    BfStatus status = BF_OK;
    if (path) {
        status = cli_input_open(&trial->input, path, false, error);
        request.rate = trial->input.rate;
        request.inputs = trial->input.channels;
        request.mask = trial->input.speakers.mask;
    }
    status = status != BF_OK ? status : cli_filter_load(&request, &trial->filter, error);
    if (status != BF_OK) {
        return status;
    }
    if (!settings->quiet) {
        cli_say_choices(trial->filter);
    }
    cli_say_warnings(trial->filter);
    const BinfoldFilterInfo* info = binfold_filter_info(trial->filter);
    if (!path) {
        // Longer than the filter, so that at some point every partition is at work.
        trial->input =
            cli_input_noise(info->rate, info->inputs, (uint64_t)info->length + info->rate);
    }
    status = cli_convolver_new(settings, trial->filter, trial->input.frames,
                               (uint32_t)settings->filter.values.of[BINFOLD_PARAM_THREADS],
                               &trial->convolver, error);
    const CliPassRequest pass = {settings,
                                 trial->filter,
                                 trial->convolver,
                                 &trial->input,
                                 .frames = trial->input.frames,
                                 .is_checked = true};
    return status != BF_OK ? status : cli_pass_begin(&trial->pass, &pass, error);
}

static void print_json(const Trial* trial, const char* path, const CliComparison* result)
{
    CliJson json = {.stream = stdout};
    cli_json_begin_object(&json, NULL);
    cli_json_string(&json, "input", path);
    cli_json_bool(&json, "agrees", result->agrees);
    const CliPassFacts facts = cli_pass_facts(&trial->pass);
    cli_pass_describe(&facts, &trial->input, &json);
    cli_json_count(&json, "samples", result->samples);
    cli_json_count(&json, "checked_samples", result->checked);
    cli_json_number(&json, "residual_db", result->residual_db);
    cli_json_number(&json, "judged_db", result->judged_db);
    cli_json_number(&json, "limit_db", CLI_RESIDUAL_LIMIT_DB);
    cli_json_begin_object(&json, "worst");
    cli_json_number(&json, "error", result->worst_error);
    cli_json_count(&json, "output", result->worst_output + 1);
    cli_json_count(&json, "frame", result->worst_frame);
    cli_json_end_object(&json);
    cli_json_end_object(&json);
}

static void print_text(const Trial* trial, const CliComparison* result)
{
    cli_line(stdout, "%s on %s %s the direct sum", trial->input.name,
             cli_pass_facts(&trial->pass).engine.device,
             result->agrees ? "agrees with" : "differs from");
    cli_line(stdout, "  residual  %.1f dB (limit %.0f dB)", result->residual_db,
             CLI_RESIDUAL_LIMIT_DB);
    if (result->agrees && result->residual_db > CLI_RESIDUAL_LIMIT_DB) {
        cli_line(stdout,
                 "            the filter removes most of this sound; against white noise of its "
                 "level, %.1f dB",
                 result->judged_db);
    }
    cli_line(stdout, "  worst     %.2g (%.1f dBFS) on output %u at frame %" PRIu64,
             result->worst_error, cli_decibels(result->worst_error), result->worst_output + 1,
             result->worst_frame);
    if (result->checked == result->samples) {
        cli_line(stdout, "  checked   all %" PRIu64 " samples", result->samples);
    } else {
        cli_line(stdout, "  checked   a spread of %" PRIu64 " out of %" PRIu64 " samples",
                 result->checked, result->samples);
    }
}

static int run(CliArguments arguments)
{
    Settings settings = {0};
    cli_filter_init(&settings.pass.filter);
    BfError error;
    Trial trial = {0};
    CliComparison result = {0};
    BfStatus status = cli_parse(groups, &settings, &arguments, 1, &error);
    const char* path = arguments.count ? arguments.words[0] : NULL;
    status = status != BF_OK ? status : cli_pass_check(&settings.pass, &error);
    status = status != BF_OK ? status : prepare(&trial, &settings.pass, path, &error);
    status =
        status != BF_OK ? status : cli_compare(&trial.pass, settings.every_sample, &result, &error);
    if (status == BF_OK) {
        const CliPassFacts facts = cli_pass_facts(&trial.pass);
        cli_clear_status();
        cli_pass_warn(&facts, &trial.input);
        if (settings.pass.json) {
            print_json(&trial, path, &result);
        } else if (!settings.pass.quiet || !result.agrees) {
            print_text(&trial, &result);
        }
    }
    binfold_free(trial.convolver);
    binfold_filter_unref(trial.filter);
    cli_input_close(&trial.input);
    return status != BF_OK ? cli_exit_status(status, &error)
           : result.agrees ? CLI_DONE
                           : CLI_FAILED;
}

const CliCommand cli_verify_command = {
    .name = "verify",
    .summary = "check the fast result against the direct sum",
    .usage = "[IN] FILTER [options]",
    .description =
        "Puts IN, or white noise, through the filter as render would, and holds the result against "
        "the convolution sum in double precision. It prints the residual and the worst sample, and "
        "exits with 1 if the residual is above -125 dB. Of a long filter's output it checks a "
        "spread of samples.\n"
        "\n"
        "  binfold verify --preset hall --backend opencl",
    .groups = groups,
    .run = run,
};
