// Runs instances of a stereo plugin at the pace of a sound card, and prints what they cost as JSON:
// the time inside their calls and in their threads. The host's own sleeping and waking is left out.
#include "bench/paced/plugin.h"
#include "bench/workload.h"
#include "dsp/base/clock.h"
#include "dsp/base/planes.h"

#include <limits.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>

enum {
    CHANNELS = 2,
    FIXED_ARGUMENTS = 7,
    MOST_INSTANCES = 64,
    SETTLE_FRAMES = BENCH_RATE,   // for a plugin to fade its filter in and learn the host's ways
    REST_FRAMES = BENCH_RATE / 4, // for its threads to catch up
    RINGING_FRAMES = BENCH_RATE,  // that a pre-delay and a steep cut may add to a filter
    LOAD_SECONDS = 60,
};

typedef struct {
    Workload workload;
    uint32_t count;
    Plugin* plugins[MOST_INSTANCES];
    uint64_t due;  // of the next block
    bool is_toned; // its controls change the sound
} Host;

// Each instance has a file of its own, with the workload's filter at this gain.
static float gain_of(uint32_t instance)
{
    return 1 - (float)instance / (2 * MOST_INSTANCES);
}

// One of state=KEY, patch=KEY and SYMBOL=VALUE.
static void apply_setting(Plugin* plugin, const char* setting, const char* filter_path)
{
    const char* equals = strchr(setting, '=');
    bench_require(equals, "a setting is NAME=VALUE");
    char name[64];
    snprintf(name, sizeof name, "%.*s", (int)(equals - setting), setting);
    if (strcmp(name, "state") == 0) {
        plugin_restore_path(plugin, equals + 1, filter_path);
    } else if (strcmp(name, "patch") == 0) {
        plugin_send_path(plugin, equals + 1, filter_path);
    } else {
        *plugin_control(plugin, name) = strtof(equals + 1, NULL);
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

// Keeps the output of the instance `heard`. Returns the nanoseconds that all their calls took.
static uint64_t run_block(Host* host, size_t at, uint32_t heard)
{
    const Workload* workload = &host->workload;
    for (uint32_t p = 0; p < host->count; ++p) {
        for (uint32_t c = 0; c < CHANNELS; ++c) {
            memcpy(plugin_input(host->plugins[p], c), workload->inputs[c] + at,
                   workload->block * sizeof(float));
        }
    }
    const uint64_t start = bf_now();
    for (uint32_t p = 0; p < host->count; ++p) {
        plugin_run(host->plugins[p]);
    }
    const uint64_t took = bf_now() - start;
    for (uint32_t c = 0; c < CHANNELS; ++c) {
        const float* output = plugin_output(host->plugins[heard], c);
        for (uint32_t t = 0; t < workload->block; ++t) {
            workload->outputs[c][at + t] = output[t] / gain_of(heard);
        }
    }
    for (uint32_t p = 0; p < host->count; ++p) {
        plugin_work(host->plugins[p]);
    }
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

static void add_instance(Host* host, const char* uri, const char* folder, char* const* settings)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/paced-%u.wav", folder, host->count);
    workload_write_filter(&host->workload, gain_of(host->count), path);
    Plugin* plugin = host->plugins[host->count++] = plugin_new(uri, host->workload.block);
    for (; *settings; ++settings) {
        apply_setting(plugin, *settings, path);
    }
    plugin_activate(plugin);
    plugin_run(plugin);
}

// False without the right to it.
static bool set_realtime(bool is_realtime)
{
    const struct sched_param priority = {.sched_priority = is_realtime ? BENCH_PRIORITY : 0};
    return !pthread_setschedparam(pthread_self(), is_realtime ? SCHED_FIFO : SCHED_OTHER,
                                  &priority);
}

// Leaves every instance with its filter playing and the workload's lead behind it.
static void warm_up(Host* host)
{
    const Workload* workload = &host->workload;
    const uint64_t deadline = bf_now() + LOAD_SECONDS * BF_SECOND;
    for (uint32_t ready = 0; ready < host->count; ready += is_filtering(workload)) {
        bench_require(bf_now() < deadline, "the plugin does not load the filter");
        wait_for_period(host);
        run_block(host, 0, ready);
    }
    set_realtime(true);
    for (size_t at = 0; at < SETTLE_FRAMES; at += workload->block) {
        wait_for_period(host);
        run_block(host, 0, 0);
    }
    set_realtime(false);
    for (size_t at = 0; at < workload->lead; at += workload->block) {
        if (workload->lead - at < REST_FRAMES) {
            wait_for_period(host);
        }
        run_block(host, at, 0);
    }
}

// CPU seconds of all threads but this one.
static double others_time(void)
{
    return cpu_seconds(CLOCK_PROCESS_CPUTIME_ID) - cpu_seconds(CLOCK_THREAD_CPUTIME_ID);
}

static void measure(Host* host, CliJson* json)
{
    const Workload* workload = &host->workload;
    const size_t calls = (workload->frames - workload->lead) / workload->block;
    float** microseconds = bf_planes_new(1, calls);
    bench_require(microseconds, "out of memory");
    cli_json_bool(json, "realtime", set_realtime(true));

    double in_threads = -others_time();
    double in_calls = 0;
    for (size_t call = 0; call < calls; ++call) {
        wait_for_period(host);
        const uint64_t took = run_block(host, workload->lead + call * workload->block,
                                        host->is_toned ? 0 : (uint32_t)(call % host->count));
        microseconds[0][call] = (float)took / 1000;
        in_calls += (double)took / BF_SECOND;
    }
    in_threads += others_time();
    set_realtime(false);

    const double percent = 100.0 * BENCH_RATE / (double)(calls * workload->block);
    cli_json_number(json, "cpu_percent", percent * (in_calls + in_threads));
    cli_json_number(json, "threads_percent", percent * in_threads);
    cli_json_begin_array(json, "callback_microseconds");
    for (size_t call = 0; call < calls; ++call) {
        cli_json_number(json, NULL, microseconds[0][call]);
    }
    cli_json_end_array(json);
    bf_planes_free(microseconds);
}

// Each plugin has cuts of its own design, so the filter to check against is its answer to an
// impulse.
static void take_response(Host* host)
{
    const Workload* workload = &host->workload;
    BfResponse* response = workload->response;
    Plugin* plugin = host->plugins[0];
    const size_t bytes = workload->block * sizeof(float);
    for (uint32_t c = 0; c < CHANNELS; ++c) {
        response->paths[c].fir = response->fir_count;
        bench_require(bf_response_add_fir(response, (uint32_t)workload->lead, NULL) == BF_OK,
                      "out of memory");
    }
    for (size_t at = 0; at < 2 * workload->lead; at += workload->block) {
        for (uint32_t c = 0; c < CHANNELS; ++c) {
            memset(plugin_input(plugin, c), 0, bytes);
            plugin_input(plugin, c)[0] = at == workload->lead ? 1.0F : 0.0F;
        }
        plugin_run(plugin);
        for (uint32_t c = 0; at >= workload->lead && c < CHANNELS; ++c) {
            memcpy(response->firs[CHANNELS + c].taps + (at - workload->lead),
                   plugin_output(plugin, c), bytes);
        }
    }
}

static bool takes_word(char* const** words, const char* word)
{
    const bool is_there = **words && strcmp(**words, word) == 0;
    *words += is_there;
    return is_there;
}

int main(int argc, char** argv)
{
    bench_require(argc >= FIXED_ARGUMENTS, "takes URI FOLDER INSTANCES TAPS BLOCK FRAMES [lock] "
                                           "[toned] [state=KEY] [patch=KEY] [SYMBOL=VALUE]...");
    char* const* settings = argv + FIXED_ARGUMENTS;
    if (takes_word(&settings, "lock")) {
        bench_require(mlockall(MCL_CURRENT | MCL_FUTURE) == 0, "cannot lock memory");
    }
    const bool is_toned = takes_word(&settings, "toned");
    const uint32_t instances = bench_count(argv[3]);
    bench_require(instances <= MOST_INSTANCES, "too many instances");
    Host host = {.workload = workload_new((WorkloadSize){.inputs = CHANNELS,
                                                         .outputs = CHANNELS,
                                                         .is_parallel = true,
                                                         .taps = bench_count(argv[4]),
                                                         .block = bench_count(argv[5]),
                                                         .timed_frames = bench_count(argv[6]),
                                                         .ringing = is_toned ? RINGING_FRAMES : 0}),
                 .is_toned = is_toned};
    do {
        add_instance(&host, argv[1], argv[2], settings);
    } while (host.count < instances);
    warm_up(&host);

    CliJson json = {.stream = stdout};
    cli_json_begin_object(&json, NULL);
    measure(&host, &json);
    cli_json_number(&json, "threads", process_status("Threads:"));
    cli_json_number(&json, "mebibytes", process_status("VmRSS:") / 1024);
    if (is_toned) {
        take_response(&host);
    }
    cli_json_number(&json, "residual_db", workload_residual_db(&host.workload));
    cli_json_end_object(&json);
    while (host.count) {
        plugin_free(host.plugins[--host.count]);
    }
    workload_free(&host.workload);
    return 0;
}
