#include "cli/command.h"
#include "cli/message.h"
#include "cli/render/batch.h"
#include "cli/render/names.h"

#include <signal.h>
#include <string.h>

#define OPTION(member) offsetof(CliRenderOptions, member)

enum {
    DEFAULT_CACHE_MEBIBYTES = 512,
    TRACK_BLOCK = 128, // frames between looks at the head
};

static const CliOption track_options[] = {
    {"--track", "FILE", "move the head along lines of SECONDS YAW PITCH ROLL", cli_set_text,
     OPTION(track_file), 0, 0},
    {0},
};

static const CliOption output_options[] = {
    {"--format", CLI_SAMPLE_FORMAT_CHOICES,
     "default f32 where the container can hold it, else s24; s16 is dithered; what would clip "
     "is lowered",
     cli_set_choice, OPTION(format), 0, 0},
    {"--keep-loudness", NULL,
     "make each output as loud as its input, by BS.1770; a gapless batch gets one gain",
     cli_set_flag, OPTION(keeps_loudness), 0, 0},
    {0},
};

static const CliOption batch_options[] = {
    {"--out-dir", "DIR", "render each IN to a file of the same name in this folder", cli_set_text,
     OPTION(folder), 0, 0},
    {"--keep-folders", NULL, "under --out-dir, keep the folders in each input's path", cli_set_flag,
     OPTION(keeps_folders), 0, 0},
    {"--batch", "FILE",
     "render a list: lines of input, output and filter file, separated by tabs; - is standard "
     "input",
     cli_set_text, OPTION(list), 0, 0},
    {"--gapless", NULL,
     "the inputs are one signal: each output but the last keeps its input's length", cli_set_flag,
     OPTION(is_gapless), 0, 0},
    {"--skip-existing", NULL,
     "leave outputs that are there and whole, so that a stopped run goes on", cli_set_flag,
     OPTION(skips_existing), 0, 0},
    {"--cache", "MIB", "memory for filters and their spectra between files (default 512)",
     cli_set_count, OPTION(cache_mebibytes), 0, 1 << 24},
    {0},
};

static BfStatus set_backend(const CliOption* option, const char* text, void* field, BfError* error)
{
    CliPassOptions* pass = field;
    int place = 0;
    const BfStatus status = cli_set_choice(option, text, &place, error);
    pass->is_direct = strcmp(text, "direct") == 0;
    return status != BF_OK
               ? status
               : binfold_param_parse(BINFOLD_PARAM_BACKEND, pass->is_direct ? "cpu" : text,
                                     &pass->filter.values, error);
}

static const CliOption direct_options[] = {
    {"--backend", "auto|cpu|opencl|direct",
     "auto, the default, uses a GPU where the work repays it; opencl takes any OpenCL device; "
     "direct is the slow sliding window, in double precision",
     set_backend, 0, 0, 0},
    {0},
};

static const CliGroup groups[] = {
    CLI_FILTER_GROUPS(OPTION(pass.filter)),
    {NULL, track_options, 0},
    {"Output", output_options, 0},
    {NULL, cli_mix_options, OPTION(pass.filter)},
    {NULL, cli_ceiling_options, OPTION(pass.filter)},
    {NULL, cli_pass_options, OPTION(pass)},
    {"Many files", batch_options, 0},
    {"Engine", direct_options, OPTION(pass)},
    CLI_ENGINE_GROUPS(NULL, OPTION(pass.filter)),
    {NULL, cli_block_options, OPTION(pass.block)},
    {0},
};

static BfStatus check(const CliRenderOptions* options, BfError* error)
{
    if (options->keeps_folders && !options->folder) {
        return BF_FAIL(error, BF_BAD_ARGUMENT, "--keep-folders is for --out-dir: give that too");
    }
    if (options->is_gapless && !options->folder && !options->list) {
        return BF_FAIL(error, BF_BAD_ARGUMENT, "--gapless is for --out-dir or --batch: give one");
    }
    CliPassOptions pass = options->pass;
    if (options->list) {
        cli_filter_set_files(&pass.filter, &options->list, 1); // each line may bring its own
    }
    return cli_pass_check(&pass, error);
}

// The offline plan's blocks are far too long to follow a head, so a live plan runs.
static BfStatus take_track(CliRenderOptions* options, BfError* error)
{
    const double* values = options->pass.filter.values.of;
    if (values[BINFOLD_PARAM_YAW] != 0 || values[BINFOLD_PARAM_PITCH] != 0 ||
        values[BINFOLD_PARAM_ROLL] != 0 || options->pass.is_direct) {
        return BF_FAIL(error, BF_BAD_ARGUMENT,
                       "--track does not go with --yaw, --pitch, --roll or --backend direct");
    }
    options->pass.block = options->pass.block ? options->pass.block : TRACK_BLOCK;
    return BF_OK;
}

static int run(CliArguments arguments)
{
    signal(SIGXFSZ, SIG_IGN); // so that a write past the limit fails, with a cause
    CliRenderOptions options = {.format = CLI_DEFAULT_FORMAT,
                                .cache_mebibytes = DEFAULT_CACHE_MEBIBYTES};
    cli_filter_init(&options.pass.filter);
    BfError error;
    CliJobs jobs = {0};
    BfStatus status = cli_parse(groups, &options, &arguments, SIZE_MAX, &error);
    status = status != BF_OK ? status : cli_jobs_open(&jobs, &options, arguments, &error);
    status = status != BF_OK ? status : check(&options, &error);
    if (status == BF_OK && options.track_file) {
        status = take_track(&options, &error);
    }
    if (status == BF_OK && options.folder) {
        status = cli_make_folder(options.folder, (int)strlen(options.folder), &error);
    }
    const int exit_status =
        status != BF_OK ? cli_exit_status(status, &error) : cli_run_jobs(&options, &jobs);
    cli_jobs_close(&jobs);
    return exit_status;
}

const CliCommand cli_render_command = {
    .name = "render",
    .summary = "put sound files through a filter",
    .usage = "IN OUT FILTER [options]\n"
             "--out-dir DIR IN... FILTER [options]\n"
             "--batch FILE [FILTER] [options]",
    .description =
        "Writes IN through the filter to OUT, with the whole tail and no added delay or gain. The "
        "filter is resampled to the rate of IN. The extension of OUT picks the container. Either "
        "may be \"-\", and standard output gets WAV.\n"
        "\n"
        "  binfold render voice.wav wet.flac --preset hall --wet -12 --dry 0\n"
        "  binfold render --out-dir corrected --gapless *.flac --ir correction.wav\n"
        "  binfold render --batch clips.tsv --skip-existing",
    .groups = groups,
    .run = run,
};
