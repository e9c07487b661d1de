#include "cli/bench/paced.h"

#include "dsp/base/clock.h"
#include "dsp/base/memory.h"
#include "dsp/base/thread.h"
#include "dsp/device/backend.h"

#include <sched.h>
#include <stdlib.h>

// The workers and the helper's pump run just under the calls.
#define PRIORITY 10

typedef struct {
    BfResponse* response;
    CliChannels channels;
    uint32_t count;
    BfBackend* backends[CLI_MOST_INSTANCES];
    BfEngine* engines[CLI_MOST_INSTANCES];
    clockid_t helper_clock;
    bool has_helper;
} Cast;

static double seconds_on(clockid_t clock)
{
    struct timespec time = {0};
    clock_gettime(clock, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / BF_SECOND;
}

static double host_seconds(const Cast* cast)
{
    return seconds_on(CLOCK_PROCESS_CPUTIME_ID) +
           (cast->has_helper ? seconds_on(cast->helper_clock) : 0);
}

BfStatus cli_make_channels(CliChannels* channels, const BfResponse* response, size_t frames,
                           BfError* error)
{
    const uint32_t inputs = response->inputs;
    const uint32_t outputs = response->outputs;
    free(channels->inputs[0]);
    float* all = channels->inputs[0] = bf_floats_new((inputs + outputs) * frames);
    if (!all) {
        return BF_FAIL_MEMORY(error);
    }
    uint32_t state = 3;
    bf_fill_noise(all, inputs * frames, &state);
    for (uint32_t i = 0; i < inputs; ++i) {
        channels->inputs[i] = all + i * frames;
    }
    for (uint32_t o = 0; o < outputs; ++o) {
        channels->outputs[o] = all + (inputs + o) * frames;
    }
    return BF_OK;
}

static BfStatus add_instance(Cast* cast, BfBuildRequest request, int index, CliPaced* paced,
                             BfError* error)
{
    const uint32_t n = request.stagger = cast->count++;
    cast->backends[n] = bf_backend_new(index);
    if (!cast->backends[n]) {
        return BF_FAIL_MEMORY(error);
    }
    BfChoice choice;
    BF_TRY(bf_backend_build(cast->backends[n], cast->response, &request, &cast->engines[n], &choice,
                            error));
    paced->has_standby |= choice.has_standby;
    paced->device_share +=
        bf_engine_stats(cast->engines[n]).device_share / (double)paced->show.instances;
    paced->is_beyond_cpu |=
        choice.is_silent || bf_is_beyond_cpu(bf_engine_plan(cast->engines[n]), bf_core_count());
    return BF_OK;
}

static void call_all(const Cast* cast)
{
    for (uint32_t n = 0; n < cast->count; ++n) {
        bf_engine_process(cast->engines[n], (const float* const*)cast->channels.inputs,
                          cast->channels.outputs, CLI_PACED_BLOCK);
    }
}

// Partitions that no sound has reached cost nothing, so the clock starts when all are at work.
static void fill(const Cast* cast, uint32_t frames)
{
    for (uint32_t n = 0; n < cast->count; ++n) {
        bf_engine_set_freewheel(cast->engines[n], true);
    }
    for (uint32_t done = 0; done < frames; done += CLI_PACED_BLOCK) {
        call_all(cast);
    }
    // Jobs that came faster than real time must not be taken for late ones.
    nanosleep(&(struct timespec){.tv_nsec = BF_SECOND / 2}, NULL);
    call_all(cast);
    for (uint32_t n = 0; n < cast->count; ++n) {
        bf_engine_set_freewheel(cast->engines[n], false);
    }
}

// After a late call the clock starts again, as a sound server's does.
static void play(const Cast* cast, CliPaced* paced)
{
    const uint64_t period = CLI_PACED_BLOCK * BF_SECOND / BF_NOISE_RATE;
    const uint64_t calls = 1 + (uint64_t)(paced->show.seconds * BF_NOISE_RATE / CLI_PACED_BLOCK);
    const double host_before = host_seconds(cast);
    const double audio_before = seconds_on(CLOCK_THREAD_CPUTIME_ID);
    paced->is_realtime =
        sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){.sched_priority = PRIORITY}) == 0;
    uint64_t next = bf_now() + period;
    for (uint64_t call = 0; call < calls; ++call) {
        const struct timespec start = bf_timespec(next);
        clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &start, NULL);
        call_all(cast);
        const uint64_t now = bf_now();
        next += period;
        paced->late_calls += now > next;
        next = now > next ? now : next;
    }
    sched_setscheduler(0, SCHED_OTHER, &(struct sched_param){0});
    const double seconds = (double)(calls * period) / BF_SECOND;
    paced->audio_load = (seconds_on(CLOCK_THREAD_CPUTIME_ID) - audio_before) / seconds;
    const double host_after = host_seconds(cast); // less, if the helper has ended
    paced->host_load = host_after > host_before ? (host_after - host_before) / seconds : 0;
    for (uint32_t n = 0; n < cast->count; ++n) {
        const BfEngineStats stats = bf_engine_stats(cast->engines[n]);
        paced->late_jobs += stats.late;
        paced->take_overs += stats.failovers + bf_engine_is_broken(cast->engines[n]);
    }
}

static bool is_beyond_cpu(const CliShow* show)
{
    const BfDimensions dimensions = bf_noise_dimensions(show->shape);
    const BfPlanRequest request = {CLI_PACED_BLOCK, show->latency, .threads = bf_core_count()};
    BfPlan plan = bf_plan(&dimensions, &request);
    plan.load *= show->instances;
    plan.memory *= show->instances;
    return bf_is_beyond_cpu(&plan, request.threads);
}

BfStatus cli_play_paced(const CliShow* show, const BfRemote* remote, int index, CliPaced* paced,
                        BfError* error)
{
    *paced = (CliPaced){*show, .is_beyond_cpu = !remote && is_beyond_cpu(show)};
    if (paced->is_beyond_cpu) {
        return BF_OK;
    }
    const BfBuildRequest request = {remote ? BF_BACKEND_OPENCL : BF_BACKEND_CPU, CLI_PACED_BLOCK,
                                    show->latency, .mode = BINFOLD_LIVE,
                                    .worker_priority = PRIORITY - 1};
    Cast cast = {0};
    cast.has_helper = remote && clock_getcpuclockid(remote->process, &cast.helper_clock) == 0;
    const uint64_t taps = (uint64_t)bf_noise_dimensions(show->shape).paths * show->shape.taps;
    BfStatus status = bf_memory_check_all(taps * sizeof(float), "the paced filter", error);
    status = status == BF_OK ? bf_noise_response(show->shape, &cast.response, error) : status;
    status = status == BF_OK
                 ? cli_make_channels(&cast.channels, cast.response, CLI_PACED_BLOCK, error)
                 : status;
    while (status == BF_OK && cast.count < show->instances) {
        status = add_instance(&cast, request, index, paced, error);
    }
    if (status == BF_OK && !paced->is_beyond_cpu) {
        fill(&cast, show->shape.taps + show->latency);
        play(&cast, paced);
    }
    for (uint32_t n = 0; n < cast.count; ++n) {
        bf_engine_free(cast.engines[n]);
        bf_backend_free(cast.backends[n]);
    }
    free(cast.channels.inputs[0]);
    bf_response_free(cast.response);
    return status;
}
