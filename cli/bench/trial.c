#include "cli/bench/trial.h"

#include "dsp/base/clock.h"
#include "dsp/base/memory.h"
#include "dsp/filter/direct.h"

#include <math.h>
#include <stdlib.h>

#define OFFLINE_CALL 16384U
#define CHECKED_FRAMES 256U // of each output

static BfPlan plan_trial(const CliTrial* trial, const BfDevice* device, CliTrialKind kind)
{
    const BfDimensions dimensions = bf_dimensions_of(trial->response);
    const uint32_t threads = bf_core_count();
    if (kind != CLI_TRIAL_ONE_STAGE) {
        const BfPlanRequest request = {
            .block = kind == CLI_TRIAL_LIVE ? trial->call : 0,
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

// Each channel is `frames` long, and the inputs are noise.
static BfStatus make_channels(CliTrial* trial, size_t frames, BfError* error)
{
    const uint32_t inputs = trial->response->inputs;
    const uint32_t outputs = trial->response->outputs;
    free(trial->inputs[0]);
    float* all = trial->inputs[0] = bf_floats_new((inputs + outputs) * frames);
    if (!all) {
        return BF_FAIL_MEMORY(error);
    }
    uint32_t state = 3;
    bf_fill_noise(all, inputs * frames, &state);
    for (uint32_t i = 0; i < inputs; ++i) {
        trial->inputs[i] = all + i * frames;
    }
    for (uint32_t o = 0; o < outputs; ++o) {
        trial->outputs[o] = all + (inputs + o) * frames;
    }
    return BF_OK;
}

BfStatus cli_trial_init(CliTrial* trial, BfDevice* device, BfNoiseShape dimensions,
                        CliTrialKind kind, uint32_t block, BfError* error)
{
    *trial = (CliTrial){.call = kind == CLI_TRIAL_OFFLINE ? OFFLINE_CALL : block};
    BfStatus status = bf_noise_response(dimensions, &trial->response, error);
    status = status == BF_OK ? make_channels(trial, trial->call, error) : status;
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

void cli_trial_destroy(CliTrial* trial)
{
    bf_engine_free(trial->engine);
    bf_response_free(trial->response);
    free(trial->inputs[0]);
}

static BfStatus process(CliTrial* trial, size_t frames, BfError* error)
{
    const float* const* inputs = (const float* const*)trial->inputs;
    if (!bf_engine_process(trial->engine, inputs, trial->outputs, frames)) {
        return BF_FAIL(error, BF_DEVICE_FAILED, "%s", bf_engine_device_failure(trial->engine));
    }
    return BF_OK;
}

BfStatus cli_trial_play(CliTrial* trial, uint64_t frames, BfError* error)
{
    BfStatus status = BF_OK;
    for (uint64_t done = 0; done < frames && status == BF_OK; done += trial->call) {
        status = process(trial, trial->call, error);
    }
    return status;
}

// Frames in which the same number of jobs of every stage fall due.
static uint32_t cycle_of(const CliTrial* trial)
{
    const BfPlan* plan = bf_engine_plan(trial->engine);
    uint32_t cycle = trial->call;
    for (uint32_t s = 0; s < plan->stage_count; ++s) {
        const uint32_t span = plan->stages[s].block * plan->stages[s].steps;
        cycle = span > cycle ? span : cycle;
    }
    return cycle;
}

BfStatus cli_trial_fill(CliTrial* trial, BfError* error)
{
    const uint32_t latency = bf_engine_plan(trial->engine)->latency;
    return cli_trial_play(trial, bf_response_length(trial->response) + latency, error);
}

BfStatus cli_trial_speed(CliTrial* trial, double seconds, double* speed, BfError* error)
{
    BfStatus status = cli_trial_fill(trial, error);
    const uint32_t cycle = cycle_of(trial);
    const uint64_t start = bf_now();
    // Several cycles, since work that is under way at the start or the end blurs one.
    uint64_t cycles = 0;
    for (; status == BF_OK && (cycles < 4 || bf_seconds_since(start) < seconds); ++cycles) {
        status = cli_trial_play(trial, cycle, error);
    }
    *speed = (double)(cycles * cycle) / BF_NOISE_RATE / bf_seconds_since(start);
    return status;
}

BfStatus cli_trial_residual(CliTrial* trial, double* residual_db, BfError* error)
{
    const BfResponse* response = trial->response;
    const size_t latency = bf_engine_plan(trial->engine)->latency;
    const size_t frames = (size_t)2 * bf_response_length(response);
    BfStatus status = make_channels(trial, frames + latency, error);
    status = status == BF_OK ? process(trial, frames + latency, error) : status;
    if (status != BF_OK) {
        return status;
    }
    double difference = 0;
    double signal = 0;
    for (uint32_t o = 0; o < response->outputs; ++o) {
        for (size_t t = 0; t < frames; t += frames / CHECKED_FRAMES | 1) {
            const double exact = bf_direct_sample(response, (const float* const*)trial->inputs,
                                                  frames, o, (int64_t)t);
            difference += pow(trial->outputs[o][t + latency] - exact, 2);
            signal += exact * exact;
        }
    }
    *residual_db = 10 * log10(difference / signal);
    return BF_OK;
}
