#include "cli/command.h"
#include "cli/filter.h"
#include "cli/info/facts.h"
#include "cli/message.h"
#include "dsp/base/memory.h"
#include "dsp/base/path.h"
#include "dsp/convolver/effects.h"
#include "dsp/engine/footprint.h"
#include "picture/plot.h"

#include <string.h>

// Beside the engine: code that has not run here, threads' stacks, and the front end's buffers.
#define RENDER_BYTES (UINT64_C(2) << 20)
#define CLIENT_BYTES (UINT64_C(3) << 20)

enum {
    DEFAULT_BLOCK = 256
};

typedef struct {
    CliFilter filter;
    uint32_t block;
    const char* plot;
    bool json;
} Settings;

static const CliOption options[] = {
    {"--json", NULL, "print it all as JSON", cli_set_flag, offsetof(Settings, json), 0, 0},
    {"--plot", "FILE", "draw the filter to a .png or .svg file", cli_set_text,
     offsetof(Settings, plot), 0, 0},
    {0},
};

static const CliOption plan_options[] = {
    {"--block", "N", "the live plan's frames in a call (default 256)", cli_set_count,
     offsetof(Settings, block), 1, CLI_MOST_BLOCK},
    {"--backend", "auto|cpu|opencl",
     "default cpu; the others start the device and show what would run there", cli_set_param,
     offsetof(Settings, filter), BINFOLD_PARAM_BACKEND, 0},
    {0},
};

static const CliGroup groups[] = {
    CLI_FILTER_GROUPS(offsetof(Settings, filter)),
    {NULL, cli_rate_options, offsetof(Settings, filter)},
    {NULL, cli_inputs_options, offsetof(Settings, filter)},
    {"Output", options, 0},
    {"Plans", plan_options, 0},
    CLI_ENGINE_GROUPS(NULL, offsetof(Settings, filter)),
    {0},
};

// A device's plan rests on its measured costs, so only building it tells.
static BfStatus plan_by_building(const CliFilter* choice, const BfResponse* response,
                                 BfBuildRequest request, CliPlanned* planned, BfError* error)
{
    BfBackend* backend = bf_backend_new(choice->device);
    if (!backend) {
        return BF_FAIL_MEMORY(error);
    }
    BfEngine* engine = NULL;
    const BfStatus status =
        bf_backend_build(backend, response, &request, &engine, &planned->choice, error);
    if (status == BF_OK) {
        planned->plan = *bf_engine_plan(engine);
    }
    bf_engine_free(engine);
    bf_backend_free(backend);
    return status;
}

static BfStatus make_plan(const CliFilter* choice, const BfResponse* response, uint32_t block,
                          CliPlanned* planned, BfError* error)
{
    BfBuildRequest request = bf_engine_of(&choice->values);
    request.block = block;
    request.latency = block ? request.latency : 0;
    request.threads = request.threads ? request.threads : bf_core_count();
    if (request.kind != BF_BACKEND_CPU) {
        return plan_by_building(choice, response, request, planned, error);
    }
    const BfDimensions dimensions = bf_dimensions_of(response);
    planned->plan = bf_plan(
        &dimensions,
        &(BfPlanRequest){.block = block, .latency = request.latency, .threads = request.threads});
    if (bf_memory_check(planned->plan.memory, block ? "the live plan" : "a render", error) !=
        BF_OK) {
        cli_warn("%s", error->message);
    }
    return BF_OK;
}

// Fills in `peak_bytes`. `loading` is this process's memory right after it loaded `response`.
// The peak of a process that plays a filter. It loads the filter as this one has, so that part is
// measured: the program, the taps, and the most that reading and shaping them took.
static BfStatus estimate_peak(const BfResponse* response, BfResident loading, CliPlanned* planned,
                              BfError* error)
{
    const bool is_live = planned->plan.block > 0;
    uint64_t engine = 0;
    const BfStatus status = bf_engine_footprint(response, &planned->plan, &engine, error);
    const uint64_t playing = loading.now + engine + (is_live ? CLIENT_BYTES : RENDER_BYTES) +
                             (is_live ? CLI_JACKD_BYTES : 0);
    planned->peak_bytes = playing > loading.peak ? playing : loading.peak;
    return status;
}

static BfStatus gather(const Settings* settings, const BinfoldFilter* filter, CliFacts* facts,
                       BfError* error)
{
    const BfResident loading = bf_memory_resident();
    const BfResponse* response = filter->response;
    *facts = (CliFacts){
        .filter = filter,
        .length = bf_response_length(response),
        .peak = bf_response_peak(response),
        .energy_db = bf_power_db(bf_response_energy(response)),
        .decay_seconds = bf_response_reverb_seconds(response),
    };
    const CliFilter* backend = &settings->filter;
    BF_TRY(bf_response_highest_gain(response, &facts->highest, error));
    BF_TRY(bf_response_headroom(response, facts->headroom, error));
    BF_TRY(bf_describe_outputs(response, facts->outputs, error));
    BF_TRY(make_plan(backend, response, settings->block, &facts->live, error));
    BF_TRY(make_plan(backend, response, 0, &facts->offline, error));
    BF_TRY(estimate_peak(response, loading, &facts->live, error));
    return estimate_peak(response, loading, &facts->offline, error);
}

static BfStatus plot(const Settings* settings, const BinfoldFilter* filter, BfError* error)
{
    const BfLoaded* loaded = filter->reading.loaded;
    BfChart charts[BF_MOST_CHARTS];
    size_t count = 0;
    for (; count < loaded->correction_count && count < BF_MOST_CHARTS; ++count) {
        const BfCorrection* correction = &loaded->corrections[count];
        BfChart* chart = &charts[count];
        *chart = (BfChart){.span_db = 36,
                           {{"predicted", &correction->predicted},
                            {"measured", &correction->measured},
                            {"target", &correction->target}}};
        snprintf(chart->title, sizeof chart->title, "CORRECTION %zu OF %zu", count + 1,
                 loaded->correction_count);
        snprintf(chart->caption, sizeof chart->caption,
                 "dB  ·  %.0f to %.0f Hz  ·  before %g dB of headroom", correction->from_hz,
                 correction->to_hz, correction->headroom_db);
    }
    const char* title = bf_base_name(cli_filter_name(&settings->filter, "Cuts"));
    return bf_plot_write(settings->plot, title, filter->response, charts, count, error);
}

static int run(CliArguments arguments)
{
    Settings settings = {.block = DEFAULT_BLOCK};
    cli_filter_init(&settings.filter);
    settings.filter.values.of[BINFOLD_PARAM_BACKEND] = BF_BACKEND_CPU;
    BfError error;
    BinfoldFilter* filter = NULL;
    CliFacts facts;
    BfStatus status = cli_parse(groups, &settings, &arguments, 0, &error);
    const BinfoldRequest request = cli_filter_request(&settings.filter);
    status = status != BF_OK ? status : cli_filter_check(&settings.filter, &error);
    status = status != BF_OK ? status : cli_filter_load(&request, &filter, &error);
    status = status != BF_OK ? status : gather(&settings, filter, &facts, &error);
    if (status == BF_OK && settings.plot) {
        status = plot(&settings, filter, &error);
    }
    if (status == BF_OK) {
        (settings.json ? cli_print_facts_as_json : cli_print_facts_as_text)(&facts);
    }
    binfold_filter_unref(filter);
    return cli_exit_status(status, &error);
}

const CliCommand cli_info_command = {
    .name = "info",
    .summary = "show what a filter is, and how it would run",
    .usage = "FILTER [--rate HZ] [--json] [--plot FILE.png|svg] [options]",
    .description =
        "Shows what was read, its routing, length, peak, gain, headroom, decay time and latency, "
        "and the live and offline plans with their memory.\n"
        "\n"
        "  binfold info --preset hall --rate 96000 --plot hall.png",
    .groups = groups,
    .run = run,
};
