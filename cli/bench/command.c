// binfold bench: checks and measures the CPU and each OpenCL device, with no files.

#include "cli/command.h"

#include "cli/bench/figures.h"
#include "cli/json.h"
#include "cli/message.h"
#include "dsp/engine/engine.h"

#include <inttypes.h>

#define EVERY_DEVICE UINT32_MAX
#define MILLISECONDS 1e3
#define GIGABYTE 1e9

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

static void print_paced(const CliFigures* figures, const CliPaced* paced)
{
    const BfNoiseShape shape = paced->show.shape;
    char what[48];
    if (shape.dense) {
        snprintf(what, sizeof what, "%ux%u", shape.inputs, shape.outputs);
    } else {
        snprintf(what, sizeof what, "%u stereo", paced->show.instances);
    }
    if (paced->is_beyond_cpu) {
        cli_line(stdout, "  paced       %s: too much for this machine", what);
        return;
    }
    cli_line(stdout,
             "  paced       %s: %.3f cores, %.3f in the audio thread; %" PRIu64
             " late calls, %" PRIu64 " late jobs%s",
             what, paced->host_load, paced->audio_load, paced->late_calls, paced->late_jobs,
             paced->is_realtime ? "" : " (no real-time priority)");
    if (figures->device >= 0) {
        cli_line(stdout, "              %.0f%% on the device, %s standby; %u take-overs",
                 100 * paced->device_share, paced->has_standby ? "with" : "no", paced->take_overs);
    }
}

static void print_speeds(const CliFigures* figures)
{
    cli_line(stdout, "  verified    %.1f dB from the direct sum", figures->residual_db);
    cli_line(stdout, "  round trip  median %.3f ms, 99%% %.3f ms, worst %.3f ms",
             figures->trip_median * MILLISECONDS, figures->trip_99 * MILLISECONDS,
             figures->trip_worst * MILLISECONDS);
    cli_line(stdout, "  offline     %.0f times real time", figures->offline_speed);
    cli_line(stdout, "  bandwidth   %.1f GB/s of filters read; a plain copy moves %.1f GB/s",
             figures->filter_bandwidth / GIGABYTE, figures->copy_bandwidth / GIGABYTE);
    for (size_t b = 0; b < CLI_BENCH_BLOCKS; ++b) {
        const CliCapacity* capacity = &figures->capacities[b];
        char share[48] = "";
        if (figures->device >= 0) {
            snprintf(share, sizeof share, ", %.0f%% on the device", 100 * capacity->device_share);
        }
        cli_line(stdout, "  %4u frames about %.0f paths (%u ran at %.1f times real time%s)",
                 capacity->block, capacity->paths, capacity->tested_paths, capacity->tested_speed,
                 share);
    }
}

static void print_figures(const CliFigures* figures)
{
    if (figures->device < 0) {
        cli_line(stdout, "%s, %u threads", figures->name, bf_core_count());
    } else {
        cli_line(stdout, "Device %d: %s%s", figures->device, figures->name,
                 figures->is_gpu ? "" : " (not a GPU)");
    }
    if (figures->has_failed) {
        cli_line(stdout, "  failed");
        return;
    }
    if (figures->has_speeds) {
        print_speeds(figures);
    }
    for (size_t s = 0; s < CLI_SHOWS; ++s) {
        print_paced(figures, &figures->paced[s]);
    }
}

// A device that was given none of the taps has won nothing.
static void print_winner(const CliFigures* figures, size_t count, size_t b)
{
    const CliCapacity* cpu = &figures[0].capacities[b];
    const CliFigures* best = &figures[0];
    for (const CliFigures* other = figures + 1; other < figures + count; ++other) {
        const CliCapacity* capacity = &other->capacities[b];
        if (!other->has_failed && capacity->device_share > 0 &&
            capacity->paths > best->capacities[b].paths) {
            best = other;
        }
    }
    if (best == figures) {
        cli_line(stdout, "At %u frames no device carries more than the CPU.", cpu->block);
    } else if (best->capacities[b].tested_paths <= cpu->paths) {
        // A smaller matrix is quicker for each path, so only a larger one shows a win.
        cli_line(stdout, "At %u frames device %d may carry more; a longer --seconds will tell.",
                 cpu->block, best->device);
    } else {
        cli_line(stdout, "At %u frames the CPU is full at %.0f paths; device %d goes on to %.0f.",
                 cpu->block, cpu->paths, best->device, best->capacities[b].paths);
    }
}

// Which of the devices, after the CPU's figures at index 0, carries more than the CPU.
static void print_verdict(const CliFigures* figures, size_t count)
{
    for (size_t b = 0;
         b < CLI_BENCH_BLOCKS && count > 1 && !figures[0].has_failed && figures[0].has_speeds;
         ++b) {
        print_winner(figures, count, b);
    }
}

static void write_measurements(CliJson* json, const CliFigures* figures)
{
    cli_json_number(json, "residual_db", figures->residual_db);
    cli_json_begin_object(json, "round_trip_seconds");
    cli_json_number(json, "p50", figures->trip_median);
    cli_json_number(json, "p99", figures->trip_99);
    cli_json_number(json, "max", figures->trip_worst);
    cli_json_end_object(json);
    cli_json_number(json, "offline_speed", figures->offline_speed);
    cli_json_number(json, "filter_bytes_per_second", figures->filter_bandwidth);
    cli_json_number(json, "copy_bytes_per_second", figures->copy_bandwidth);
    cli_json_begin_array(json, "live");
    for (size_t b = 0; b < CLI_BENCH_BLOCKS; ++b) {
        const CliCapacity* capacity = &figures->capacities[b];
        cli_json_begin_object(json, NULL);
        cli_json_count(json, "block_frames", capacity->block);
        cli_json_count(json, "paths", (uint64_t)capacity->paths);
        cli_json_count(json, "tested_paths", capacity->tested_paths);
        cli_json_number(json, "tested_speed", capacity->tested_speed);
        cli_json_number(json, "device_share", capacity->device_share);
        cli_json_end_object(json);
    }
    cli_json_end_array(json);
}

static void write_paced(CliJson* json, const CliPaced* paced)
{
    const CliShow* show = &paced->show;
    cli_json_begin_object(json, NULL);
    cli_json_count(json, "instances", show->instances);
    cli_json_count(json, "paths", bf_noise_dimensions(show->shape).paths);
    cli_json_count(json, "taps", show->shape.taps);
    cli_json_count(json, "block_frames", CLI_PACED_BLOCK);
    cli_json_count(json, "latency_frames", show->latency);
    cli_json_number(json, "seconds", show->seconds);
    cli_json_bool(json, "played", !paced->is_beyond_cpu);
    if (!paced->is_beyond_cpu) {
        cli_json_bool(json, "realtime", paced->is_realtime);
        cli_json_bool(json, "standby", paced->has_standby);
        cli_json_number(json, "device_share", paced->device_share);
        cli_json_count(json, "late_calls", paced->late_calls);
        cli_json_count(json, "late_jobs", paced->late_jobs);
        cli_json_count(json, "failovers", paced->take_overs);
        cli_json_number(json, "host_load", paced->host_load);
        cli_json_number(json, "audio_load", paced->audio_load);
    }
    cli_json_end_object(json);
}

static void write_figures(CliJson* json, const char* key, const CliFigures* figures)
{
    cli_json_begin_object(json, key);
    cli_json_string(json, "name", figures->name);
    if (figures->device < 0) {
        cli_json_count(json, "threads", bf_core_count());
    } else {
        cli_json_count(json, "index", (uint64_t)figures->device);
        cli_json_bool(json, "gpu", figures->is_gpu);
    }
    cli_json_string(json, "error", figures->has_failed ? figures->failure.message : NULL);
    if (!figures->has_failed) {
        if (figures->has_speeds) {
            write_measurements(json, figures);
        }
        cli_json_begin_array(json, "paced");
        for (size_t s = 0; s < CLI_SHOWS; ++s) {
            write_paced(json, &figures->paced[s]);
        }
        cli_json_end_array(json);
    }
    cli_json_end_object(json);
}

// `failure` is why devices could not be listed, or null.
static void print_figures_json(const CliFigures* figures, size_t count, const char* failure)
{
    CliJson json = {.stream = stdout};
    cli_json_begin_object(&json, NULL);
    cli_json_string(&json, "version", BF_VERSION);
    write_figures(&json, "cpu", &figures[0]);
    cli_json_begin_array(&json, "devices");
    for (size_t d = 1; d < count; ++d) {
        write_figures(&json, NULL, &figures[d]);
    }
    cli_json_end_array(&json);
    cli_json_string(&json, "error", failure);
    cli_json_end_object(&json);
}

// Returns false if the CPU or a device failed.
static bool measure_all(const Settings* settings, const BfOpenclList* list, const char* failure)
{
    CliFigures figures[1 + BF_OPENCL_MAX_DEVICES] = {0};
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
            print_figures(&figures[f]);
            fflush(stdout);
        }
        if (figures[f].has_failed) {
            cli_say("%s: %s", figures[f].name, figures[f].failure.message);
            is_sound = false;
        }
    }
    if (settings->json) {
        print_figures_json(figures, count, failure);
    } else {
        print_verdict(figures, count);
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
