// The longest callback while the CPU takes over from a helper that is killed or stopped, beside
// the longest with a helper left alone and with no device at all. Calls are paced like a sound
// card's.
#include "bench/workload.h"
#include "dsp/base/clock.h"
#include "dsp/device/backend.h"
#include "dsp/device/remote.h"

#include <math.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <time.h>

enum {
    CHANNELS = 2,
    TIMED_FRAMES = 3 * BENCH_RATE / 2,
};

typedef struct {
    const char* name;
    BfBackendKind kind;
    int signal; // or 0
} Case;

static const Case cases[] = {
    {"CPU alone", BF_BACKEND_CPU, 0},
    {"device, undisturbed", BF_BACKEND_OPENCL, 0},
    {"helper killed", BF_BACKEND_OPENCL, SIGKILL},
    {"helper stopped", BF_BACKEND_OPENCL, SIGSTOP},
};

// Over all rounds of a case.
typedef struct {
    uint64_t longest; // nanoseconds
    uint64_t late;
    uint32_t failovers;
    double residual_db;
    bool is_realtime;
} Tally;

static uint64_t run_block(const Workload* workload, BfEngine* engine, size_t at)
{
    const float* inputs[CHANNELS] = {workload->inputs[0] + at, workload->inputs[1] + at};
    float* outputs[CHANNELS] = {workload->outputs[0] + at, workload->outputs[1] + at};
    const uint64_t start = bf_now();
    bf_engine_process(engine, inputs, outputs, workload->block);
    return bf_now() - start;
}

static void sleep_until(uint64_t time)
{
    const struct timespec due = bf_timespec(time);
    clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &due, NULL);
}

// The lead fills the history, all of which a take-over must transform again.
static void play_lead(const Workload* workload, BfEngine* engine)
{
    bf_engine_set_freewheel(engine, true);
    for (size_t at = 0; at < workload->lead; at += workload->block) {
        run_block(workload, engine, at);
    }
    sleep_until(bf_now() + BF_SECOND / 10);
    bf_engine_set_freewheel(engine, false);
}

static void play_paced(const Workload* workload, BfEngine* engine, pid_t helper, int signal,
                       size_t signal_at, Tally* tally)
{
    const struct sched_param priority = {.sched_priority = BENCH_PRIORITY};
    tally->is_realtime = !pthread_setschedparam(pthread_self(), SCHED_FIFO, &priority);
    const uint64_t start = bf_now();
    for (size_t at = 0; at < workload->frames - workload->lead; at += workload->block) {
        sleep_until(start + at * BF_SECOND / BENCH_RATE);
        if (signal && at >= signal_at) {
            kill(helper, signal);
            signal = 0;
        }
        const uint64_t took = run_block(workload, engine, workload->lead + at);
        tally->longest = took > tally->longest ? took : tally->longest;
    }
    pthread_setschedparam(pthread_self(), SCHED_OTHER, &(struct sched_param){0});
}

static void play_round(const Workload* workload, const Case* trial, double when, Tally* tally)
{
    BfError error;
    BfRemote* remote = NULL;
    if (trial->kind == BF_BACKEND_OPENCL) {
        bench_require(bf_remote_open(BF_ANY_DEVICE, &remote, &error) == BF_OK, error.message);
    }
    const BfBuildRequest request = {trial->kind, workload->block, .mode = BINFOLD_EXPORT,
                                    .worker_priority = BENCH_PRIORITY - 1};
    BfBackend* backend = bf_backend_new(BF_ANY_DEVICE);
    bench_require(backend, "out of memory");
    BfEngine* engine = NULL;
    BfChoice choice;
    bench_require(
        bf_backend_build(backend, workload->response, &request, &engine, &choice, &error) == BF_OK,
        error.message);
    bench_require(!remote || choice.on_device, choice.reason);

    play_lead(workload, engine);
    play_paced(workload, engine, remote ? remote->process : 0, trial->signal,
               (size_t)(when * TIMED_FRAMES / 3), tally);
    const BfEngineStats stats = bf_engine_stats(engine);
    bench_require(!trial->signal || stats.failovers, "the CPU did not take over");
    tally->late += stats.late;
    tally->failovers += stats.failovers;
    tally->residual_db = fmax(tally->residual_db, workload_residual_db(workload));
    bf_engine_free(engine);
    bf_backend_free(backend);
    bf_remote_close(remote);
}

int main(int argc, char** argv)
{
    bench_require(argc == 4, "takes TAPS BLOCK ROUNDS");
    Workload workload = workload_new((WorkloadSize){.inputs = CHANNELS,
                                                    .outputs = CHANNELS,
                                                    .is_parallel = true,
                                                    .taps = bench_count(argv[1]),
                                                    .block = bench_count(argv[2]),
                                                    .timed_frames = TIMED_FRAMES});
    const uint32_t rounds = bench_count(argv[3]);
    const double period = (double)BF_SECOND * workload.block / BENCH_RATE;
    printf("%-20s %12s %10s %10s %6s %12s\n", "", "longest, us", "of period", "take-overs", "late",
           "residual, dB");
    Tally tally = {0};
    for (size_t c = 0; c < sizeof cases / sizeof *cases; ++c) {
        tally = (Tally){.residual_db = -INFINITY};
        for (uint32_t round = 0; round < rounds; ++round) {
            play_round(&workload, &cases[c], (round + 0.5) / rounds, &tally);
        }
        printf("%-20s %12.0f %9.1f%% %10u %6.0f %12.1f\n", cases[c].name,
               (double)tally.longest / 1000, 100 * (double)tally.longest / period, tally.failovers,
               (double)tally.late, tally.residual_db);
    }
    printf("The callback ran %s real-time priority.\n", tally.is_realtime ? "at" : "without");
    workload_free(&workload);
    return 0;
}
