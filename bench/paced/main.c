// Runs a stereo plugin at the pace of a sound card, and prints what that cost as JSON.
// With "none" for the URI it runs no plugin, which shows the cost of the host alone.
#include "bench/paced/plugin.h"
#include "bench/workload.h"
#include "dsp/base/clock.h"
#include "dsp/base/planes.h"

#include <pthread.h>
#include <sndfile.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum {
    CHANNELS = 2,
    FIXED_ARGUMENTS = 6,
    SETTLE_FRAMES = BENCH_RATE / 4, // for a plugin to fade its filter in, or its threads to rest
    LOAD_SECONDS = 20,
};

typedef struct {
    Workload workload;
    Plugin* plugin; // or null
    uint64_t due;   // of the next block
} Host;

static void write_filter(const BfResponse* response, const char* path)
{
    const uint32_t length = bf_response_length(response);
    float* taps[CHANNELS] = {response->filters[0].taps, response->filters[1].taps};
    float* samples = calloc((size_t)length * CHANNELS, sizeof *samples);
    SF_INFO info = {
        .samplerate = BENCH_RATE, .channels = CHANNELS, .format = SF_FORMAT_WAV | SF_FORMAT_FLOAT};
    SNDFILE* file = sf_open(path, SFM_WRITE, &info);
    bench_require(samples && file, "cannot write the filter");
    bf_interleave(taps, 0, samples, CHANNELS, length);
    bench_require(sf_writef_float(file, samples, length) == length && !sf_close(file),
                  "cannot write the filter");
    free(samples);
}

// One of state=KEY, patch=KEY and SYMBOL=VALUE.
static void apply_setting(Plugin* plugin, char* setting, const char* filter_path)
{
    char* value = strchr(setting, '=');
    bench_require(value, "a setting is NAME=VALUE");
    *value++ = '\0';
    if (strcmp(setting, "state") == 0) {
        plugin_restore_path(plugin, value, filter_path);
    } else if (strcmp(setting, "patch") == 0) {
        plugin_send_path(plugin, value, filter_path);
    } else {
        plugin_set_control(plugin, setting, strtof(value, NULL));
    }
}

static void wait_for_period(Host* host)
{
    const uint64_t now = bf_now();
    host->due += BF_SECOND * host->workload.block / BENCH_RATE;
    // After a stall a sound card goes on at its pace, and does not catch up.
    host->due = host->due > now ? host->due : now;
    const struct timespec due = bf_timespec(host->due);
    clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &due, NULL);
}

// Returns the nanoseconds that the callback took.
static uint64_t run_block(Host* host, size_t at)
{
    const size_t bytes = host->workload.block * sizeof(float);
    if (!host->plugin) {
        // The host's own share of a call: the copies and the clock.
        for (uint32_t c = 0; c < CHANNELS; ++c) {
            memcpy(host->workload.outputs[c] + at, host->workload.inputs[c] + at, bytes);
        }
        const uint64_t start = bf_now();
        return bf_now() - start;
    }
    for (uint32_t c = 0; c < CHANNELS; ++c) {
        memcpy(plugin_input(host->plugin, c), host->workload.inputs[c] + at, bytes);
    }
    const uint64_t start = bf_now();
    plugin_run(host->plugin);
    const uint64_t took = bf_now() - start;
    for (uint32_t c = 0; c < CHANNELS; ++c) {
        memcpy(host->workload.outputs[c] + at, plugin_output(host->plugin, c), bytes);
    }
    plugin_work(host->plugin);
    return took;
}

// Until its filter is loaded, a plugin gives silence or its input at some gain.
static bool is_filtering(const Workload* workload)
{
    double input = 0;
    double output = 0;
    double both = 0;
    for (uint32_t i = 0; i < workload->block; ++i) {
        input += (double)workload->inputs[0][i] * workload->inputs[0][i];
        output += (double)workload->outputs[0][i] * workload->outputs[0][i];
        both += (double)workload->inputs[0][i] * workload->outputs[0][i];
    }
    return output > 1e-4 * input && both * both < 0.5 * input * output;
}

// Leaves the plugin with its filter playing and the workload's lead behind it.
static void warm_up(Host* host)
{
    const Workload* workload = &host->workload;
    const uint64_t deadline = bf_now() + LOAD_SECONDS * BF_SECOND;
    do {
        bench_require(bf_now() < deadline, "the plugin does not load the filter");
        wait_for_period(host);
        run_block(host, 0);
    } while (!is_filtering(workload));
    for (size_t at = 0; at < SETTLE_FRAMES; at += workload->block) {
        wait_for_period(host);
        run_block(host, 0);
    }
    for (size_t at = 0; at < workload->lead; at += workload->block) {
        if (workload->lead - at < SETTLE_FRAMES) {
            wait_for_period(host);
        }
        run_block(host, at);
    }
}

static void measure(Host* host, CliJson* json)
{
    const Workload* workload = &host->workload;
    const size_t calls = (workload->frames - workload->lead) / workload->block;
    float** microseconds = bf_planes_new(1, calls);
    bench_require(microseconds, "out of memory");
    const struct sched_param priority = {.sched_priority = BENCH_PRIORITY};
    cli_json_bool(json, "realtime", !pthread_setschedparam(pthread_self(), SCHED_FIFO, &priority));

    const Times start = times_now();
    for (size_t call = 0; call < calls; ++call) {
        wait_for_period(host);
        microseconds[0][call] =
            (float)run_block(host, workload->lead + call * workload->block) / 1000;
    }
    workload_report_times(workload, start, times_now(), json);
    pthread_setschedparam(pthread_self(), SCHED_OTHER, &(struct sched_param){0});

    cli_json_begin_array(json, "callback_microseconds");
    for (size_t call = 0; call < calls; ++call) {
        cli_json_number(json, NULL, microseconds[0][call]);
    }
    cli_json_end_array(json);
    bf_planes_free(microseconds);
}

int main(int argc, char** argv)
{
    bench_require(argc >= FIXED_ARGUMENTS, "takes URI|none SCRATCH.wav TAPS BLOCK FRAMES "
                                           "[state=KEY] [patch=KEY] [SYMBOL=VALUE]...");
    Host host = {.workload = workload_new((WorkloadSize){.inputs = CHANNELS,
                                                         .outputs = CHANNELS,
                                                         .is_parallel = true,
                                                         .taps = bench_count(argv[3]),
                                                         .block = bench_count(argv[4]),
                                                         .timed_frames = bench_count(argv[5])})};
    if (strcmp(argv[1], "none") != 0) {
        write_filter(host.workload.response, argv[2]);
        host.plugin = plugin_new(argv[1], host.workload.block);
        for (int i = FIXED_ARGUMENTS; i < argc; ++i) {
            apply_setting(host.plugin, argv[i], argv[2]);
        }
        plugin_activate(host.plugin);
        warm_up(&host);
    }

    CliJson json = {.stream = stdout};
    cli_json_begin_object(&json, NULL);
    measure(&host, &json);
    if (host.plugin) {
        cli_json_number(&json, "residual_db", workload_residual_db(&host.workload));
    }
    cli_json_end_object(&json);
    if (host.plugin) {
        plugin_free(host.plugin);
    }
    workload_free(&host.workload);
    return 0;
}
