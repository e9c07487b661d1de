// binfold bench: checks and measures the CPU and each OpenCL device, with no files.

#include "cli/command.h"

#include "cli/bench/figures.h"
#include "cli/message.h"

#define EVERY_DEVICE UINT32_MAX

typedef struct {
    uint32_t device;
    double seconds;
    double paced;
    uint32_t matrix;
    uint32_t instances;
    uint32_t latency;
    bool json;
} Settings;

static const CliOption options[] = {
    {"--device", "N", "measure the CPU and only this device from `binfold devices`", cli_set_count,
     offsetof(Settings, device), 0, 1023},
    {"--seconds", "N", "about how long to take in all; default 60", cli_set_number,
     offsetof(Settings, seconds), 1, 3600},
    {"--paced", "SECONDS", "run only the paced trials, each for this long", cli_set_number,
     offsetof(Settings, paced), 0.1, 3600},
    {"--matrix", "N", "pace N by N paths of 1 s; default 32", cli_set_count,
     offsetof(Settings, matrix), 1, BF_MAX_CHANNELS},
    {"--instances", "N", "pace N stereo filters of 10 s; default 48", cli_set_count,
     offsetof(Settings, instances), 1, CLI_MOST_INSTANCES},
    {"--latency", "FRAMES", "allow the paced trials this latency; default 0", cli_set_count,
     offsetof(Settings, latency), 0, BF_MAX_LATENCY},
    {"--json", NULL, "print the figures as JSON", cli_set_flag, offsetof(Settings, json), 0, 0},
    {0},
};

static const CliGroup groups[] = {{"Options", options, 0}, {0}};

// Returns false if the CPU or a device failed.
static bool measure_all(const Settings* settings, const BfOpenclList* list, const char* failure)
{
    CliFigures figures[1 + BF_OPENCL_MAX_DEVICES];
    const size_t count = 1 + list->count;
    const double seconds = settings->seconds / (double)count;
    const double paced = settings->paced > 0 ? settings->paced : seconds / 8;
    const CliProgramme programme = {
        settings->paced > 0 ? 0 : 0.75 * seconds,
        {{{settings->matrix, settings->matrix, true, BF_NOISE_RATE}, 1, settings->latency, paced},
         {{2, 2, false, 10 * BF_NOISE_RATE}, settings->instances, settings->latency, paced}},
    };
    bool is_sound = true;
    for (size_t f = 0; f < count; ++f) {
        if (f == 0) {
            cli_bench_cpu(&programme, &figures[f]);
        } else {
            cli_bench_device(&list->devices[f - 1], &programme, &figures[f]);
        }
        if (!settings->json) {
            cli_print_figures(&figures[f]);
            fflush(stdout);
        }
        if (figures[f].has_failed) {
            cli_say("%s: %s", figures[f].name, figures[f].failure.message);
            is_sound = false;
        }
    }
    if (settings->json) {
        cli_print_figures_json(figures, count, failure);
    } else {
        cli_print_verdict(figures, count);
    }
    return is_sound;
}

static int run(CliArguments arguments)
{
    Settings settings = {.device = EVERY_DEVICE, .seconds = 60, .matrix = 32, .instances = 48};
    BfError error;
    BfStatus status = cli_parse(groups, &settings, &arguments, 0, &error);
    if (status != BF_OK) {
        return cli_exit_status(status, &error);
    }
    BfOpenclList list = {0};
    status = bf_remote_list(&list, &error);
    if (settings.device != EVERY_DEVICE) {
        const BfOpenclList all = list;
        const BfWish wish = {(int)settings.device, false};
        status = status == BF_OK ? bf_pick_devices(&all, wish, &list, &error) : status;
        if (status != BF_OK) {
            return cli_exit_status(status, &error);
        }
    }
    if (status != BF_OK || list.count == 0) {
        cli_say("%s; measuring only the CPU",
                status != BF_OK ? error.message : "there is no OpenCL device");
        list.count = 0;
    }
    const bool listing_failed = status != BF_OK && status != BF_NO_DEVICE;
    const bool is_sound = measure_all(&settings, &list, listing_failed ? error.message : NULL);
    return is_sound && !listing_failed ? CLI_DONE : CLI_FAILED;
}

const CliCommand cli_bench_command = {
    .name = "bench",
    .summary = "test and measure the CPU and each OpenCL device",
    .usage = "[--device N] [--seconds N] [--paced SECONDS] [options]",
    .description =
        "Checks the CPU and each OpenCL device against the direct sum, then measures each at "
        "48 kHz: the round trip of 256 frames of stereo through a 1 s filter, the offline speed of "
        "stereo through a 10 s filter, how fast filters are read from memory, and how many 1 s "
        "paths run in real time with no latency at 64, 256 and 1024 frames. That count is with "
        "nothing to spare: plan on about half of it on stage. Then it plays a matrix and many "
        "stereo instances paced, with deadlines and standby as on stage, and counts late jobs, "
        "take-overs and the host's CPU. The exit status is 1 if anything "
        "fails.",
    .groups = groups,
    .run = run,
};
