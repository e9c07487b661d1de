// Runs a live convolver flat out, and prints what that cost as JSON.
#include "bench/live/convolver.h"
#include "bench/workload.h"

#include <string.h>

static void process(const Workload* workload, size_t from, size_t to)
{
    for (size_t at = from; at < to; at += workload->block) {
        convolver_process(workload->inputs, workload->outputs, at);
    }
}

int main(int argc, char** argv)
{
    bench_require(argc == 7, "takes INPUTS OUTPUTS parallel|full TAPS BLOCK FRAMES");
    const WorkloadSize size = {.inputs = bench_count(argv[1]),
                               .outputs = bench_count(argv[2]),
                               .is_parallel = strcmp(argv[3], "parallel") == 0,
                               .taps = bench_count(argv[4]),
                               .block = bench_count(argv[5]),
                               .timed_frames = bench_count(argv[6])};
    Workload workload = workload_new(size);
    const double bytes_before = 1024 * process_status("VmRSS:");
    convolver_start(workload.response, workload.block);
    process(&workload, 0, workload.lead);
    const Times start = times_now();
    process(&workload, workload.lead, workload.frames);
    const Times end = times_now();
    const double bytes = 1024 * process_status("VmRSS:") - bytes_before;
    convolver_stop();

    CliJson json = {.stream = stdout};
    cli_json_begin_object(&json, NULL);
    workload_report_times(&workload, start, end, &json);
    cli_json_number(&json, "bytes_per_tap", bytes / size.taps / workload.response->path_count);
    cli_json_number(&json, "residual_db", workload_residual_db(&workload));
    cli_json_end_object(&json);
    workload_free(&workload);
    return 0;
}
