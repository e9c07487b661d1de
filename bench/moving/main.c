// Exports through the stereo plugin, flat out, while one control sweeps to and fro, and prints what
// that costs as JSON. With FROM equal to TO the control is still.
#include "bench/paced/plugin.h"
#include "bench/workload.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    CHANNELS = 2,
    ARGUMENTS = 9,
    SWEEP_FRAMES = 2 * BENCH_RATE
};

static void run_block(Plugin* plugin, const Workload* workload, size_t at)
{
    const size_t bytes = workload->block * sizeof(float);
    for (uint32_t c = 0; c < CHANNELS; ++c) {
        memcpy(plugin_input(plugin, c), workload->inputs[c] + at, bytes);
    }
    plugin_run(plugin);
    for (uint32_t c = 0; c < CHANNELS; ++c) {
        memcpy(workload->outputs[c] + at, plugin_output(plugin, c), bytes);
    }
}

int main(int argc, char** argv)
{
    bench_require(argc == ARGUMENTS, "takes FOLDER TAPS BLOCK FRAMES SYMBOL FROM TO OFF");
    Workload workload = workload_new((WorkloadSize){.inputs = CHANNELS,
                                                    .outputs = CHANNELS,
                                                    .is_parallel = true,
                                                    .taps = bench_count(argv[2]),
                                                    .block = bench_count(argv[3]),
                                                    .timed_frames = bench_count(argv[4])});
    const float from = strtof(argv[6], NULL);
    const float to = strtof(argv[7], NULL);
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/moving.wav", argv[1]);
    workload_write_filter(&workload, 1, path);

    Plugin* plugin = plugin_new("urn:binfold:stereo", workload.block);
    float* control = plugin_control(plugin, argv[5]);
    *control = from;
    *plugin_control(plugin, "backend") = 1;
    *plugin_control(plugin, "freewheel") = 1;
    plugin_restore_path(plugin, "urn:binfold:ir", path);
    plugin_activate(plugin);
    for (size_t at = 0; at < workload.lead; at += workload.block) {
        run_block(plugin, &workload, at);
    }
    const Times start = times_now();
    for (size_t at = workload.lead; at < workload.frames; at += workload.block) {
        const size_t step = (at - workload.lead) % (2 * (size_t)SWEEP_FRAMES);
        *control = to + (from - to) * fabsf(1 - (float)step / SWEEP_FRAMES);
        run_block(plugin, &workload, at);
    }
    const Times end = times_now();
    const float load = *plugin_control(plugin, "load");

    // Only with the control off again is there a fixed filter to check against.
    *control = strtof(argv[8], NULL);
    for (size_t at = 0; at < workload.frames; at += workload.block) {
        run_block(plugin, &workload, at);
    }
    CliJson json = {.stream = stdout};
    cli_json_begin_object(&json, NULL);
    workload_report_times(&workload, start, end, &json);
    cli_json_number(&json, "load_output", load);
    cli_json_number(&json, "residual_db", workload_residual_db(&workload));
    cli_json_end_object(&json);
    plugin_free(plugin);
    workload_free(&workload);
    return 0;
}
