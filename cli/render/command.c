#include "cli/command.h"
#include "cli/message.h"
#include "cli/render/render.h"

typedef struct {
    CliPassOptions pass;
    const char* folder;
    CliSampleFormat format;
} Settings;

static const CliOption output_options[] = {
    {"--out-dir", "DIR", "render each IN to a file of the same name in this folder", cli_set_text,
     offsetof(Settings, folder), 0, 0},
    {"--format", CLI_SAMPLE_FORMAT_CHOICES,
     "default f32 where the container can hold it, else s24; s16 is dithered", cli_set_choice,
     offsetof(Settings, format), 0, 0},
    {0},
};

static const CliOption direct_options[] = {
    {"--backend", "auto|cpu|opencl|direct",
     "auto, the default, uses a GPU where the work repays it; opencl takes any OpenCL device; "
     "direct is the slow sliding window, in double precision",
     cli_set_choice, offsetof(CliBackend, kind), 0, 0},
    {0},
};

static const CliGroup groups[] = {
    CLI_FILTER_GROUPS(offsetof(Settings, pass.filter)),
    {"Output", output_options, 0},
    {NULL, cli_mix_options, offsetof(Settings, pass.mix)},
    {NULL, cli_pass_options, offsetof(Settings, pass)},
    {"Engine", direct_options, offsetof(Settings, pass.backend)},
    {NULL, cli_backend_options, offsetof(Settings, pass.backend)},
    {NULL, cli_block_options, offsetof(Settings, pass.block)},
    {0},
};

static int render_all(const Settings* settings, const CliJobs* jobs)
{
    BfError error;
    CliRenderer renderer = {.options = &settings->pass,
                            .format = settings->format,
                            .backend = bf_backend_new(settings->pass.backend.device)};
    if (!renderer.backend) {
        return cli_exit_status(BF_FAIL_MEMORY(&error), &error);
    }
    int exit_status = CLI_DONE;
    size_t failures = 0;
    for (size_t i = 0; i < jobs->count && !renderer.must_stop; ++i) {
        const BfStatus status = cli_render(&renderer, &jobs->items[i], &error);
        if (status != BF_OK) {
            exit_status = cli_exit_status(status, &error);
            ++failures;
        }
    }
    if (failures && jobs->count > 1 && !renderer.must_stop) {
        cli_say("%zu of %zu files failed", failures, jobs->count);
        exit_status = CLI_FAILED;
    }
    bf_loaded_free(renderer.loaded);
    bf_backend_free(renderer.backend);
    return exit_status;
}

static int run(CliArguments arguments)
{
    Settings settings = {.pass = {.backend = CLI_BACKEND_DEFAULTS, .mix = CLI_MIX_DEFAULTS},
                         .format = CLI_DEFAULT_FORMAT};
    BfError error;
    CliJobs jobs = {0};
    BfStatus status = cli_parse(groups, &settings, &arguments, SIZE_MAX, &error);
    status = status != BF_OK ? status : cli_jobs_init(&jobs, arguments, settings.folder, &error);
    status = status != BF_OK ? status : cli_pass_check(&settings.pass, &error);
    if (status == BF_OK && settings.folder) {
        status = cli_make_folder(settings.folder, &error);
    }
    const int exit_status =
        status != BF_OK ? cli_exit_status(status, &error) : render_all(&settings, &jobs);
    cli_jobs_destroy(&jobs);
    return exit_status;
}

const CliCommand cli_render_command = {
    .name = "render",
    .summary = "put sound files through a filter",
    .usage = "IN OUT FILTER [options]\n"
             "--out-dir DIR IN... FILTER [options]",
    .description =
        "Writes IN through the filter to OUT, with the whole tail and no added delay or gain. The "
        "filter is resampled to the rate of IN. The extension of OUT picks the container. Either "
        "may be \"-\", and standard output gets WAV.\n"
        "\n"
        "  binfold render voice.wav wet.flac --preset hall --wet -12 --dry 0\n"
        "  binfold render --out-dir corrected *.flac --ir left.wav --ir right.wav",
    .groups = groups,
    .run = run,
};
