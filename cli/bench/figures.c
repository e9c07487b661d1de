#include "cli/bench/figures.h"

#include "cli/message.h"
#include "cli/verify/compare.h"
#include "dsp/base/clock.h"
#include "dsp/base/memory.h"
#include "dsp/cpu/kernels.h"
#include "dsp/engine/engine.h"
#include "dsp/filter/direct.h"

#include <math.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#define SECOND BF_NOISE_RATE // in frames
#define MOST_TRIPS 20000U
#define LEAST_TRIPS 100U
#define OFFLINE_CALL 16384U
#define CHECKED_FRAMES 256U // of each output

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

typedef enum {
    TRIAL_OFFLINE,
    TRIAL_LIVE,      // at zero latency, with all on the device that it has the slack for
    TRIAL_ONE_STAGE, // with no slack, so that each call waits for one whole job
} TrialKind;

// An engine with filters of noise, on the CPU or a device, run as fast as it goes.
typedef struct {
    BfResponse* response;
    BfEngine* engine;
    uint32_t call; // frames
    CliChannels channels;
} Trial;

static BfPlan plan_trial(const Trial* trial, const BfDevice* device, TrialKind kind)
{
    const BfDimensions dimensions = bf_dimensions_of(trial->response);
    const uint32_t threads = bf_core_count();
    if (kind != TRIAL_ONE_STAGE) {
        const BfPlanRequest request = {
            .block = kind == TRIAL_LIVE ? trial->call : 0,
            .threads = threads,
            .device = device ? &device->costs : NULL,
            .prefer_device = device != NULL,
        };
        return bf_plan(&dimensions, &request);
    }
    const BfStage stage = {
        .block = trial->call,
        .partitions = (dimensions.length + trial->call - 1) / trial->call,
        .steps = 1,
        .place = device ? BF_PLACE_DEVICE : BF_PLACE_THREADS,
    };
    return (BfPlan){
        .rate = dimensions.rate,
        .block = trial->call,
        .latency = trial->call,
        .workers = device ? 0 : threads - 1,
        .stage_count = 1,
        .stages = {stage},
    };
}

// `device` is null for the CPU. `block` is not used offline. Call trial_destroy() even if
// this fails.
static BfStatus trial_init(Trial* trial, BfDevice* device, BfNoiseShape dimensions, TrialKind kind,
                           uint32_t block, BfError* error)
{
    *trial = (Trial){.call = kind == TRIAL_OFFLINE ? OFFLINE_CALL : block};
    BfStatus status = bf_noise_response(dimensions, &trial->response, error);
    status = status == BF_OK
                 ? cli_make_channels(&trial->channels, trial->response, trial->call, error)
                 : status;
    if (status != BF_OK) {
        return status;
    }
    const BfPlan plan = plan_trial(trial, device, kind);
    const BfEngineOptions options = {.device = device};
    status = bf_engine_new(trial->response, &plan, &options, &trial->engine, error);
    if (status == BF_OK) {
        bf_engine_set_freewheel(trial->engine, true);
    }
    return status;
}

static void trial_destroy(Trial* trial)
{
    bf_engine_free(trial->engine);
    bf_response_free(trial->response);
    free(trial->channels.inputs[0]);
}

static BfStatus process(Trial* trial, size_t frames, BfError* error)
{
    const float* const* inputs = (const float* const*)trial->channels.inputs;
    if (!bf_engine_process(trial->engine, inputs, trial->channels.outputs, frames)) {
        return BF_FAIL(error, BF_DEVICE_FAILED, "%s", bf_engine_device_failure(trial->engine));
    }
    return BF_OK;
}

// Plays at least `frames` frames. The input is the same in every call.
static BfStatus trial_play(Trial* trial, uint64_t frames, BfError* error)
{
    for (uint64_t done = 0; done < frames; done += trial->call) {
        BF_TRY(process(trial, trial->call, error));
    }
    return BF_OK;
}

// Frames in which the same number of jobs of every stage fall due.
static uint32_t cycle_of(const Trial* trial)
{
    const BfPlan* plan = bf_engine_plan(trial->engine);
    uint32_t cycle = trial->call;
    for (uint32_t s = 0; s < plan->stage_count; ++s) {
        const uint32_t span = plan->stages[s].block * plan->stages[s].steps;
        cycle = span > cycle ? span : cycle;
    }
    return cycle;
}

// Plays until every partition is at work.
static BfStatus trial_fill(Trial* trial, BfError* error)
{
    const uint32_t latency = bf_engine_plan(trial->engine)->latency;
    return trial_play(trial, bf_response_length(trial->response) + latency, error);
}

// Fills, then plays for about `seconds`. `speed` is seconds of audio for each second.
static BfStatus trial_speed(Trial* trial, double seconds, double* speed, BfError* error)
{
    BfStatus status = trial_fill(trial, error);
    const uint32_t cycle = cycle_of(trial);
    const uint64_t start = bf_now();
    // Several cycles, since work that is under way at the start or the end blurs one.
    uint64_t cycles = 0;
    for (; status == BF_OK && (cycles < 4 || bf_seconds_since(start) < seconds); ++cycles) {
        status = trial_play(trial, cycle, error);
    }
    *speed = (double)(cycles * cycle) / BF_NOISE_RATE / bf_seconds_since(start);
    return status;
}

// Plays fresh noise through a new trial, and compares a spread of the output with the direct sum.
static BfStatus trial_residual(Trial* trial, double* residual_db, BfError* error)
{
    const BfResponse* response = trial->response;
    const size_t latency = bf_engine_plan(trial->engine)->latency;
    const size_t frames = (size_t)2 * bf_response_length(response);
    BF_TRY(cli_make_channels(&trial->channels, trial->response, frames + latency, error));
    BF_TRY(process(trial, frames + latency, error));
    double difference = 0;
    double signal = 0;
    for (uint32_t o = 0; o < response->outputs; ++o) {
        for (size_t t = 0; t < frames; t += frames / CHECKED_FRAMES | 1) {
            const double exact = bf_direct_sample(
                response, (const float* const*)trial->channels.inputs, frames, o, (int64_t)t);
            difference += pow(trial->channels.outputs[o][t + latency] - exact, 2);
            signal += exact * exact;
        }
    }
    *residual_db = 10 * log10(difference / signal);
    return BF_OK;
}

static BfStatus verify(const Bench* bench)
{
    static const TrialKind kinds[] = {TRIAL_OFFLINE, TRIAL_LIVE, TRIAL_ONE_STAGE};
    const BfNoiseShape shape = {2, 2, true, SECOND / 2};
    bench->figures->residual_db = -INFINITY;
    for (size_t k = 0; k < sizeof kinds / sizeof *kinds; ++k) {
        Trial trial;
        double residual = 0;
        BfStatus status =
            trial_init(&trial, bench->device, shape, kinds[k], CLI_TRIP_BLOCK, bench->error);
        status = status == BF_OK ? trial_residual(&trial, &residual, bench->error) : status;
        trial_destroy(&trial);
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
    Trial trial;
    BfStatus status = trial_init(&trial, bench->device, (BfNoiseShape){2, 2, false, SECOND},
                                 TRIAL_ONE_STAGE, CLI_TRIP_BLOCK, bench->error);
    status = status == BF_OK ? trial_fill(&trial, bench->error) : status;
    const uint64_t start = bf_now();
    size_t count = 0;
    while (status == BF_OK && count < MOST_TRIPS &&
           (count < LEAST_TRIPS || bf_seconds_since(start) < bench->seconds / 15)) {
        const uint64_t before = bf_now();
        status = trial_play(&trial, CLI_TRIP_BLOCK, bench->error);
        trips[count++] = bf_seconds_since(before);
    }
    if (status == BF_OK) {
        bf_sort_times(trips, count);
        bench->figures->trip_median = trips[count / 2];
        bench->figures->trip_99 = trips[count * 99 / 100];
        bench->figures->trip_worst = trips[count - 1];
    }
    trial_destroy(&trial);
    free(trips);
    return status;
}

static BfStatus speed_of(const Bench* bench, BfNoiseShape shape, TrialKind kind, uint32_t block,
                         double* speed, double* device_share)
{
    Trial trial;
    BfStatus status = trial_init(&trial, bench->device, shape, kind, block, bench->error);
    if (status == BF_OK) {
        status = trial_speed(&trial, bench->seconds / 30, speed, bench->error);
    }
    if (status == BF_OK && device_share) {
        *device_share = bf_engine_stats(trial.engine).device_share;
    }
    trial_destroy(&trial);
    return status;
}

static BfStatus time_offline(const Bench* bench)
{
    const BfNoiseShape shape = {2, 2, false, CLI_OFFLINE_FILTER_SECONDS * SECOND};
    return speed_of(bench, shape, TRIAL_OFFLINE, 0, &bench->figures->offline_speed, NULL);
}

static BfStatus time_reading_filters(const Bench* bench)
{
    const BfNoiseShape shape = {WIDE_CHANNELS, WIDE_CHANNELS, true, WIDE_BLOCK * WIDE_PARTITIONS};
    double speed = 0;
    const BfStatus status = speed_of(bench, shape, TRIAL_ONE_STAGE, WIDE_BLOCK, &speed, NULL);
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
        BF_TRY(speed_of(bench, (BfNoiseShape){side, side, true, SECOND}, TRIAL_LIVE,
                        capacity->block, &capacity->tested_speed, &capacity->device_share));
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
    for (uint32_t b = 0; b < CLI_BENCH_BLOCKS; ++b) {
        CliCapacity* capacity = &bench->figures->capacities[b];
        capacity->block = 64U << 2 * b;
        cli_show_status("%s: paths at %u frames", bench->figures->name, capacity->block);
        BF_TRY(find_capacity(bench, capacity));
    }
    return BF_OK;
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
