#include "cli/bench/figures.h"

#include "cli/bench/trial.h"
#include "cli/message.h"
#include "cli/verify/compare.h"
#include "dsp/base/clock.h"
#include "dsp/base/memory.h"
#include "dsp/cpu/kernels.h"

#include <math.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#define SECOND BF_NOISE_RATE // in frames
#define MOST_TRIPS 20000U
#define LEAST_TRIPS 100U

// 128 MiB of filter spectra, which is more than most caches hold, in few enough partitions to fill
// the delay line quickly.
#define WIDE_CHANNELS 32U
#define WIDE_BLOCK 1024U
#define WIDE_PARTITIONS 16U
#define WIDE_BYTES                                                                                 \
    (sizeof(float) * 2 * WIDE_CHANNELS * WIDE_CHANNELS * WIDE_BLOCK * WIDE_PARTITIONS)

// Taps, their copy for the helper, and spectra of twice their size, with room to spare.
#define PATH_BYTES (6.0 * SECOND * sizeof(float))

typedef struct {
    BfDevice* device; // null for the CPU
    uint64_t memory;  // that trials may take
    double seconds;
    CliFigures* figures;
    BfError* error;
} Bench;

static BfStatus verify(const Bench* bench)
{
    static const CliTrialKind kinds[] = {CLI_TRIAL_OFFLINE, CLI_TRIAL_LIVE, CLI_TRIAL_ONE_STAGE};
    const BfNoiseShape shape = {2, 2, true, SECOND / 2};
    bench->figures->residual_db = -INFINITY;
    for (size_t k = 0; k < sizeof kinds / sizeof *kinds; ++k) {
        CliTrial trial;
        double residual = 0;
        BfStatus status =
            cli_trial_init(&trial, bench->device, shape, kinds[k], CLI_TRIP_BLOCK, bench->error);
        status = status == BF_OK ? cli_trial_residual(&trial, &residual, bench->error) : status;
        cli_trial_destroy(&trial);
        if (status != BF_OK) {
            return status;
        }
        if (!(residual <= CLI_RESIDUAL_LIMIT_DB)) {
            return BF_FAIL(bench->error, BF_DEVICE_FAILED,
                           "its output differs from the direct sum by %.1f dB", residual);
        }
        bench->figures->residual_db = fmax(bench->figures->residual_db, residual);
    }
    return BF_OK;
}

static BfStatus time_round_trips(const Bench* bench)
{
    double* trips = malloc(MOST_TRIPS * sizeof *trips);
    if (!trips) {
        return BF_FAIL_MEMORY(bench->error);
    }
    CliTrial trial;
    BfStatus status = cli_trial_init(&trial, bench->device, (BfNoiseShape){2, 2, false, SECOND},
                                     CLI_TRIAL_ONE_STAGE, CLI_TRIP_BLOCK, bench->error);
    status = status == BF_OK ? cli_trial_fill(&trial, bench->error) : status;
    const uint64_t start = bf_now();
    size_t count = 0;
    while (status == BF_OK && count < MOST_TRIPS &&
           (count < LEAST_TRIPS || bf_seconds_since(start) < bench->seconds / 15)) {
        const uint64_t before = bf_now();
        status = cli_trial_play(&trial, CLI_TRIP_BLOCK, bench->error);
        trips[count++] = bf_seconds_since(before);
    }
    if (status == BF_OK) {
        bf_sort_times(trips, count);
        bench->figures->trip_median = trips[count / 2];
        bench->figures->trip_99 = trips[count * 99 / 100];
        bench->figures->trip_worst = trips[count - 1];
    }
    cli_trial_destroy(&trial);
    free(trips);
    return status;
}

static BfStatus speed_of(const Bench* bench, BfNoiseShape shape, CliTrialKind kind, uint32_t block,
                         double* speed, double* device_share)
{
    CliTrial trial;
    BfStatus status = cli_trial_init(&trial, bench->device, shape, kind, block, bench->error);
    if (status == BF_OK) {
        status = cli_trial_speed(&trial, bench->seconds / 30, speed, bench->error);
    }
    if (status == BF_OK && device_share) {
        *device_share = bf_engine_stats(trial.engine).device_share;
    }
    cli_trial_destroy(&trial);
    return status;
}

static BfStatus time_offline(const Bench* bench)
{
    const BfNoiseShape shape = {2, 2, false, CLI_OFFLINE_FILTER_SECONDS * SECOND};
    return speed_of(bench, shape, CLI_TRIAL_OFFLINE, 0, &bench->figures->offline_speed, NULL);
}

static BfStatus time_reading_filters(const Bench* bench)
{
    const BfNoiseShape shape = {WIDE_CHANNELS, WIDE_CHANNELS, true, WIDE_BLOCK * WIDE_PARTITIONS};
    double speed = 0;
    const BfStatus status = speed_of(bench, shape, CLI_TRIAL_ONE_STAGE, WIDE_BLOCK, &speed, NULL);
    bench->figures->filter_bandwidth = speed * SECOND / WIDE_BLOCK * WIDE_BYTES;
    return status;
}

// Speed is not in proportion to paths, because of caches and fixed costs. So the matrix grows until
// it runs at about real time, or until the next would take too long or too much memory.
static BfStatus find_capacity(const Bench* bench, CliCapacity* capacity)
{
    const double most_side = fmin(BF_MAX_CHANNELS, sqrt((double)bench->memory / PATH_BYTES));
    const uint64_t start = bf_now();
    for (uint32_t side = 4;;) {
        const uint64_t before = bf_now();
        const BfStatus status =
            speed_of(bench, (BfNoiseShape){side, side, true, SECOND}, CLI_TRIAL_LIVE,
                     capacity->block, &capacity->tested_speed, &capacity->device_share);
        if (status != BF_OK) {
            return status;
        }
        capacity->tested_paths = side * side;
        capacity->paths = floor(capacity->tested_paths * capacity->tested_speed);

        const double left = bench->seconds / 4 - bf_seconds_since(start);
        // The timed part of a trial lasts about as long at any size; the rest goes with the paths.
        const double setup = fmax(bf_seconds_since(before) - bench->seconds / 30, 1e-3);
        const double growth = fmin(fmin(capacity->tested_speed, left / setup), 16);
        const uint32_t next = (uint32_t)fmin(side * sqrt(fmax(growth, 0)), most_side);
        if (next < side + side / 4) {
            return BF_OK;
        }
        side = next;
    }
}

static BfStatus find_capacities(const Bench* bench)
{
    BfStatus status = BF_OK;
    for (uint32_t b = 0; b < CLI_BENCH_BLOCKS && status == BF_OK; ++b) {
        CliCapacity* capacity = &bench->figures->capacities[b];
        capacity->block = 64U << 2 * b;
        cli_show_status("%s: paths at %u frames", bench->figures->name, capacity->block);
        status = find_capacity(bench, capacity);
    }
    return status;
}

static BfStatus run_all(const Bench* bench, const CliProgramme* programme, const BfRemote* remote)
{
    static const struct {
        const char* doing;
        BfStatus (*run)(const Bench*);
    } parts[] = {
        {"verifying", verify},           {"round trips", time_round_trips},
        {"offline speed", time_offline}, {"bandwidth", time_reading_filters},
        {"paths", find_capacities},
    };
    BfStatus status = BF_OK;
    CliFigures* figures = bench->figures;
    figures->has_speeds = bench->seconds > 0;
    for (size_t p = 0; p < sizeof parts / sizeof *parts && figures->has_speeds && status == BF_OK;
         ++p) {
        cli_show_status("%s: %s", bench->figures->name, parts[p].doing);
        status = parts[p].run(bench);
    }
    for (size_t s = 0; s < CLI_SHOWS && status == BF_OK; ++s) {
        cli_show_status("%s: paced", figures->name);
        status = cli_play_paced(&programme->shows[s], remote, figures->device, &figures->paced[s],
                                bench->error);
    }
    cli_clear_status();
    return status;
}

typedef struct {
    pthread_t thread;
    bool is_running;
    char* from;
    char* to;
    size_t bytes;
} Copy;

static void* copy_share(void* argument)
{
    const Copy* copy = argument;
    return memcpy(copy->to, copy->from, copy->bytes);
}

// Bytes read and written in a second, by all cores together: the best of a few tries.
static BfStatus time_copying(double* bandwidth, BfError* error)
{
    char* memory = (char*)bf_floats_new(2 * WIDE_BYTES / sizeof(float));
    if (!memory) {
        return BF_FAIL_MEMORY(error);
    }
    const uint32_t threads = bf_core_count();
    const size_t share = WIDE_BYTES / threads;
    for (int n = 0; n < 4; ++n) {
        Copy copies[BF_MAX_THREADS];
        const uint64_t start = bf_now();
        for (uint32_t t = 0; t < threads; ++t) {
            Copy* copy = &copies[t];
            char* from = memory + t * share;
            *copy = (Copy){.from = from, .to = from + WIDE_BYTES, .bytes = share};
            copy->is_running = pthread_create(&copy->thread, NULL, copy_share, copy) == 0;
        }
        for (uint32_t t = 0; t < threads; ++t) {
            if (copies[t].is_running) {
                pthread_join(copies[t].thread, NULL);
            } else {
                copy_share(&copies[t]);
            }
        }
        *bandwidth = fmax(*bandwidth, 2.0 * WIDE_BYTES / bf_seconds_since(start));
    }
    free(memory);
    return BF_OK;
}

void cli_bench_cpu(const CliProgramme* programme, CliFigures* figures)
{
    *figures = (CliFigures){.device = -1};
    snprintf(figures->name, sizeof figures->name, "CPU (%s)", bf_kernels_best()->name);
    const Bench bench = {NULL, bf_memory_budget() / 2, programme->seconds, figures,
                         &figures->failure};
    BfStatus status = time_copying(&figures->copy_bandwidth, bench.error);
    status = status == BF_OK ? run_all(&bench, programme, NULL) : status;
    figures->has_failed = status != BF_OK;
}

void cli_bench_device(const BfOpenclInfo* info, const CliProgramme* programme, CliFigures* figures)
{
    *figures = (CliFigures){.device = (int)info->index, .is_gpu = info->type == BF_OPENCL_GPU};
    snprintf(figures->name, sizeof figures->name, "%s", info->name);
    cli_show_status("%s: starting", figures->name);
    BfRemote* remote = NULL;
    BfStatus status = bf_remote_open(figures->device, &remote, &figures->failure);
    cli_clear_status();
    if (status == BF_OK) {
        const uint64_t budget = bf_memory_budget() / 2;
        const Bench bench = {&remote->device, info->memory < budget ? info->memory : budget,
                             programme->seconds, figures, &figures->failure};
        figures->copy_bandwidth = remote->bandwidth;
        status = run_all(&bench, programme, remote);
    }
    bf_remote_close(remote);
    figures->has_failed = status != BF_OK;
}
