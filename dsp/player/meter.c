#include "dsp/player/meter.h"

#include "dsp/base/clock.h"
#include "dsp/player/gain.h"

#include <string.h>

_Static_assert(sizeof(BinfoldState) % sizeof(uint64_t) == 0, "it is published in whole words");

#define LOAD_SECONDS 1.0F // the time constant of the average

#define PUT(field, value) atomic_store_explicit(&(field), (value), memory_order_relaxed)
#define GET(field) atomic_load_explicit(&(field), memory_order_relaxed)

BF_WARM void bf_meter_count(BfEngineStats* sum, const BfEngineStats* more)
{
    sum->late += more->late;
    sum->bad_samples += more->bad_samples;
    sum->worker_time += more->worker_time;
    sum->device_jobs += more->device_jobs;
    sum->failovers += more->failovers;
}

BF_WARM void bf_meter_watch(BfPlayerMeter* meter, const BfEngine* engine)
{
    const bool is_broken = engine && bf_engine_is_broken(engine);
    meter->retired.failovers += is_broken && meter->was_playing;
    meter->was_playing = engine && !is_broken;
}

static float share_of_a_core(uint64_t nanoseconds, uint64_t frames, uint32_t rate)
{
    return (float)nanoseconds * (float)rate / ((float)frames * (float)BF_SECOND);
}

BF_WARM void bf_meter_update_load(BfPlayerMeter* meter, BfTimedCalls timed, uint64_t frames,
                                  uint64_t worker_time, uint32_t rate)
{
    const float callback = share_of_a_core(timed.nanoseconds, timed.frames, rate);
    const float workers = share_of_a_core(worker_time - meter->worker_time, frames, rate);
    const float pull = (float)frames / ((float)frames + LOAD_SECONDS * (float)rate);
    meter->worker_time = worker_time;
    meter->average += pull * (callback + workers - meter->average);
    meter->weight += pull * (1 - meter->weight);
}

BF_WARM void bf_meter_publish(BfPlayerMeter* meter, BinfoldState state, const BfEngineStats* stats)
{
    state.load = meter->weight > 0 ? meter->average / meter->weight : 0;
    state.late = stats->late;
    state.bad_samples = stats->bad_samples;
    state.device_jobs = stats->device_jobs;
    state.failovers = stats->failovers;
    state.device_share = stats->device_share;
    state.round_trip = stats->round_trip;
    state.slack = stats->slack;
    uint64_t words[sizeof state / sizeof(uint64_t)];
    memcpy(words, &state, sizeof words);
    for (size_t w = 0; w < sizeof words / sizeof *words; ++w) {
        PUT(meter->state[w], words[w]);
    }
}

BF_WARM BinfoldState bf_meter_read(const BfPlayerMeter* meter)
{
    BinfoldState state;
    for (size_t w = 0; w < sizeof state / sizeof(uint64_t); ++w) {
        const uint64_t word = GET(meter->state[w]);
        memcpy((char*)&state + w * sizeof word, &word, sizeof word);
    }
    return state;
}

static float raise_peak(_Atomic float* held, const float* samples, uint32_t frames)
{
    const float peak = samples ? bf_peak(samples, frames) : 0;
    if (peak > GET(*held)) {
        PUT(*held, peak);
    }
    return peak;
}

void bf_meter_inputs(BfPlayerMeter* meter, const float* const* inputs, uint32_t count,
                     uint32_t frames)
{
    for (uint32_t i = 0; i < count; ++i) {
        raise_peak(&meter->input_peaks[i], inputs[i], frames);
    }
}

void bf_meter_outputs(BfPlayerMeter* meter, float* const* outputs, uint32_t count, uint32_t frames)
{
    for (uint32_t o = 0; o < count; ++o) {
        if (raise_peak(&meter->output_peaks[o], outputs[o], frames) > 1) {
            const uint32_t clips = bf_count_clips(outputs[o], frames);
            PUT(meter->output_clips[o], GET(meter->output_clips[o]) + clips);
        }
    }
}
