// What the planner needs to know of a device. Rates are the best of a few tries, since anything
// else that the machine does can only slow one down.

#include "dsp/base/clock.h"
#include "dsp/opencl/probe.h"
#include "dsp/opencl/stage.h"

#include <math.h>
#include <time.h>

#define TRIES 3U
#define TRIVIAL_JOBS 32U
#define BLOCK 4096U

// What the copy, the transfers and the transforms are timed on.
typedef struct {
    BfCommands commands;
    size_t bytes;
    cl_mem first;
    cl_mem second;
    BfStaging staging;
    BfBatch batch;
} Bench;

// More than the caches of most devices of the type hold, and little for a simulator.
static size_t working_bytes(const BfClDevice* device)
{
    size_t bytes = device->info.type == BF_OPENCL_GPU   ? 128U << 20
                   : device->info.type == BF_OPENCL_CPU ? 16U << 20
                                                        : 1U << 20;
    while (bytes > 1U << 20 &&
           (bytes > device->info.memory / 16 || bytes > device->largest_buffer)) {
        bytes /= 2;
    }
    return bytes;
}

static double cpu_seconds(void)
{
    struct timespec time;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / BF_SECOND;
}

static size_t batch_bytes(const Bench* bench)
{
    return (size_t)bench->batch.count * BLOCK * sizeof(float);
}

static void copy(Bench* bench)
{
    const BfArgument arguments[] = {
        BF_BUFFER_ARGUMENT(bench->first),
        BF_BUFFER_ARGUMENT(bench->second),
        {0},
    };
    bf_commands_launch(&bench->commands, BF_KERNEL_COPY, bench->bytes / sizeof(cl_float4), 1,
                       arguments);
}

static void there_and_back(Bench* bench)
{
    bf_commands_write(&bench->commands, bench->first, batch_bytes(bench), bench->staging.data);
    bf_commands_read(&bench->commands, bench->first, batch_bytes(bench), bench->staging.data);
}

static void transform_both_ways(Bench* bench)
{
    const uint32_t count = bench->batch.count;
    const BfRings rings = {.strips = BLOCK / BF_STRIP_BINS, .rings = count, .slots = 1, .steps = 1};
    bf_forward_begin(&bench->commands, bench->batch, bench->first);
    bf_forward_finish(&bench->commands, bench->batch, bench->first, bench->second, rings);
    bf_inverse(&bench->commands, bench->batch, bench->second, bench->first);
}

static double best_seconds(Bench* bench, void (*work)(Bench*))
{
    double best = INFINITY;
    for (uint32_t n = 0; n < TRIES && bf_commands_finish(&bench->commands); ++n) {
        const uint64_t start = bf_now();
        work(bench);
        bf_commands_finish(&bench->commands);
        best = fmin(best, bf_seconds_since(start));
    }
    return best;
}

static BfStatus measure_rates(BfClDevice* device, BfDeviceCosts* costs, double* bandwidth,
                              BfError* error)
{
    Bench bench = {.bytes = working_bytes(device)};
    BfCommands* commands = &bench.commands;
    bf_commands_init(commands, device);
    bench.first = bf_commands_buffer(commands, bench.bytes, NULL);
    bench.second = bf_commands_buffer(commands, bench.bytes, NULL);
    bench.batch = bf_batch_new(commands, BLOCK, (uint32_t)(bench.bytes / 64 / BLOCK));
    bench.staging = bf_commands_staging(commands, (size_t)bench.batch.count * BLOCK);

    *bandwidth = 2.0 * (double)bench.bytes / best_seconds(&bench, copy);
    costs->transfer_byte = best_seconds(&bench, there_and_back) / 2 / (double)batch_bytes(&bench);
    costs->fft_frame = best_seconds(&bench, transform_both_ways) / 2 / bench.batch.count / BLOCK;

    const BfStatus status = bf_commands_status(commands, error);
    bf_commands_free_staging(commands, bench.staging);
    bf_buffer_free(bench.batch.between);
    bf_buffer_free(bench.second);
    bf_buffer_free(bench.first);
    bf_commands_destroy(commands);
    return status;
}

static BfStatus measure_trivial_job(BfDevice* device, BfDeviceCosts* costs, double* fastest,
                                    BfError* error)
{
    const BfNoiseShape shape = {2, 2, false, BF_MIN_BLOCK};
    double seconds[TRIVIAL_JOBS] = {0};
    BfProbe probe;
    BfStatus status = bf_probe_init(&probe, device, shape, BF_MIN_BLOCK, 1, 1, error);
    const double cpu_before = cpu_seconds();
    status = status == BF_OK ? bf_probe_time(&probe, seconds, TRIVIAL_JOBS, error) : status;
    costs->host_job = (cpu_seconds() - cpu_before) / TRIVIAL_JOBS;
    costs->round_trip = seconds[TRIVIAL_JOBS * 9 / 10];
    *fastest = seconds[0];
    bf_probe_destroy(&probe);
    return status;
}

// In a job of long filters and a short block, all but the multiply is as in a trivial one.
static BfStatus measure_multiply(BfDevice* device, double trivial, double bandwidth,
                                 BfDeviceCosts* costs, BfError* error)
{
    // Half of the bytes read are the filters', and half the delay line's.
    const size_t bytes = working_bytes(bf_cl_device(device)) / 2;
    const BfNoiseShape shape = {4, 4, false, (uint32_t)(bytes / 4 / sizeof(cl_float2))};
    double seconds[TRIES] = {0};
    BfProbe probe;
    BfStatus status = bf_probe_init(&probe, device, shape, 1024, 1, 1, error);
    status = status == BF_OK ? bf_probe_time(&probe, seconds, TRIES, error) : status;
    costs->multiply_byte = fmax((seconds[0] - trivial) / (double)bytes, 1 / bandwidth);
    bf_probe_destroy(&probe);
    return status;
}

BfStatus bf_opencl_measure(BfDevice* device, double* bandwidth, BfError* error)
{
    BfDeviceCosts costs = {0};
    double trivial = 0;
    BfStatus status = measure_rates(bf_cl_device(device), &costs, bandwidth, error);
    status = status == BF_OK ? measure_trivial_job(device, &costs, &trivial, error) : status;
    status =
        status == BF_OK ? measure_multiply(device, trivial, *bandwidth, &costs, error) : status;
    if (status == BF_OK) {
        device->costs = costs;
    }
    return status;
}
