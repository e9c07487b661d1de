// What the planner needs to know of a device. Rates are the best of a few tries, since anything
// else that the machine does can only slow one down.

#include "dsp/base/clock.h"
#include "dsp/plan/costs.h"
#include "helpers/opencl/probe.h"
#include "helpers/opencl/stage.h"
#include "helpers/opencl/staging.h"

#include <math.h>
#include <time.h>

#define TRIES 5U
#define TRIVIAL_JOBS 32U
#define LAUNCHES 256U
#define BLOCK 4096U
// A try repeats its work for about this long, so that the wait for its end is a small part of it.
#define TRY_SECONDS 3e-3
#define MOST_REPEATS 64.0

// What the copy, the transfers and the kernels are timed on.
typedef struct {
    BfCommands commands;
    size_t bytes;
    cl_mem first;
    cl_mem second;
    BfStaging staging;
    BfBatch batch;
    BfClStage stage;
} Bench;

// Runs `count` jobs one after another, and gives their round trips in rising order.
static BfStatus time_jobs(BfProbe* probe, double* seconds, size_t count, BfError* error)
{
    BfStatus status = BF_OK;
    for (size_t n = 0; n < count && status == BF_OK; ++n) {
        const uint64_t start = bf_now();
        status = bf_probe_run(probe, error);
        seconds[n] = bf_seconds_since(start);
    }
    if (status == BF_OK) {
        bf_sort_times(seconds, count);
    }
    return status;
}

// More than the caches of most devices of the type hold, and little for a simulator.
static size_t working_bytes(const BfClDevice* device)
{
    size_t bytes = device->info.type == BF_OPENCL_GPU   ? 128U << 20
                   : device->info.type == BF_OPENCL_CPU ? 16U << 20
                                                        : 1U << 20;
    while (bytes > 1U << 20 &&
           (bytes > device->info.memory / 16 || bytes > device->base.costs.largest_buffer)) {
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

static void copy_items(Bench* bench, size_t items)
{
    const BfArgument arguments[] = {
        BF_BUFFER_ARGUMENT(bench->first),
        BF_BUFFER_ARGUMENT(bench->second),
        {0},
    };
    bf_commands_launch(&bench->commands, BF_KERNEL_COPY, items, 1, arguments);
}

static void copy(Bench* bench)
{
    copy_items(bench, bench->bytes / sizeof(cl_float4));
}

// Many, because on a busy machine the wait for one takes far longer than a burst may. Counted as
// its cost, that would keep all live work off the device.
static void launch_many(Bench* bench)
{
    for (uint32_t n = 0; n < LAUNCHES; ++n) {
        copy_items(bench, 1);
    }
}

static void multiply(Bench* bench)
{
    const BfClJob job = {.note.history = bench->stage.layout.stage.partitions};
    const BfJobCut whole = {.bursts[BF_DEVICE_MULTIPLY] = 1};
    bf_cl_stage_run(&bench->stage, &bench->commands, &job,
                    &(BfBurst){&(BfTicket){.cut = &whole}, .work = BF_DEVICE_MULTIPLY});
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
        const uint32_t repeats = (uint32_t)fmin(fmax(TRY_SECONDS / best, 1), MOST_REPEATS);
        const uint64_t start = bf_now();
        for (uint32_t r = 0; r < repeats; ++r) {
            work(bench);
        }
        bf_commands_finish(&bench->commands);
        best = fmin(best, bf_seconds_since(start) / repeats);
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
    bench.staging = bf_staging_new(commands, (size_t)bench.batch.count * BLOCK);

    *bandwidth = 2.0 * (double)bench.bytes / best_seconds(&bench, copy);
    costs->launch = best_seconds(&bench, launch_many) / LAUNCHES;
    // The copy to staging holds up the same thread.
    costs->transfer_byte = best_seconds(&bench, there_and_back) / 2 / (double)batch_bytes(&bench) +
                           BF_COPY_TIME / sizeof(float);
    costs->fft_frame = best_seconds(&bench, transform_both_ways) / 2 / bench.batch.count / BLOCK;

    const BfStatus status = bf_commands_status(commands, error);
    bf_staging_free(device, bench.staging);
    bf_buffer_free(bench.batch.between);
    bf_buffer_free(bench.second);
    bf_buffer_free(bench.first);
    bf_commands_destroy(commands);
    return status;
}

static BfStatus measure_trivial_job(BfDevice* device, BfDeviceCosts* costs, BfError* error)
{
    const BfNoiseShape shape = {2, 2, false, BF_MIN_BLOCK};
    double seconds[TRIVIAL_JOBS] = {0};
    BfProbe probe;
    BfStatus status = bf_probe_init(&probe, device, shape, BF_MIN_BLOCK, 1, 1, error);
    const double cpu_before = cpu_seconds();
    status = status == BF_OK ? time_jobs(&probe, seconds, TRIVIAL_JOBS, error) : status;
    costs->host_job = (cpu_seconds() - cpu_before) / TRIVIAL_JOBS;
    costs->round_trip = seconds[TRIVIAL_JOBS * 9 / 10];
    bf_probe_destroy(&probe);
    return status;
}

// On a dense matrix, as the filters that need a device are.
static BfStatus measure_multiply(BfClDevice* device, BfDeviceCosts* costs, BfError* error)
{
    const uint32_t side = 8;
    const uint32_t taps = (uint32_t)(working_bytes(device) / side / side / sizeof(cl_float2));
    const BfStage stage = {1024, taps / 1024, 1, .place = BF_PLACE_DEVICE};
    Bench bench = {0};
    BfResponse* response = NULL;
    BfFeed feed = {0};
    bf_commands_init(&bench.commands, device);
    BfStatus status = bf_noise_response((BfNoiseShape){side, side, true, taps}, &response, error);
    status = status == BF_OK ? bf_feed_init(&feed, response, &stage, true, error) : status;
    status =
        status == BF_OK ? bf_cl_stage_init(&bench.stage, &bench.commands, &feed, error) : status;
    if (status == BF_OK) {
        const BfDimensions dimensions = bf_dimensions_of(response);
        const BfJobSize size = bf_job_size(&dimensions, &stage);
        const BfClSet* set = bench.stage.sets[0];
        costs->multiply_byte =
            best_seconds(&bench, multiply) / bf_multiply_bytes(&size, &stage, set->cut.slices);
        status = bf_commands_status(&bench.commands, error);
    }
    bf_commands_destroy(&bench.commands);
    bf_cl_stage_destroy(&bench.stage);
    bf_pieces_destroy(&feed.pieces);
    bf_response_free(response);
    return status;
}

BfStatus bf_opencl_measure(BfDevice* device, double* bandwidth, BfError* error)
{
    BfDeviceCosts costs = device->costs;
    BF_TRY(measure_rates(bf_cl_device(device), &costs, bandwidth, error));
    BF_TRY(measure_trivial_job(device, &costs, error));
    BF_TRY(measure_multiply(bf_cl_device(device), &costs, error));
    // A cache that holds the test's filters would not hold those that count.
    costs.multiply_byte = fmax(costs.multiply_byte, 1 / *bandwidth);
    device->costs = costs;
    return BF_OK;
}
