#include "dsp/player/meter.h"

#include "dsp/base/clock.h"
#include "dsp/player/gain.h"

#define LOAD_SECONDS 1.0F // the time constant of the average

#define PUT(field, value) atomic_store_explicit(&(field), (value), memory_order_relaxed)
#define GET(field) atomic_load_explicit(&(field), memory_order_relaxed)

void bf_meter_count(BfEngineStats* sum, const BfEngineStats* more)
{
    sum->late += more->late;
    sum->bad_samples += more->bad_samples;
    sum->worker_time += more->worker_time;
    sum->device_jobs += more->device_jobs;
    sum->failovers += more->failovers;
}

static float share_of_a_core(uint64_t nanoseconds, uint64_t frames, uint32_t rate)
{
    return (float)nanoseconds * (float)rate / ((float)frames * (float)BF_SECOND);
}

void bf_meter_update_load(BfPlayerMeter* meter, BfTimedCalls timed, uint64_t frames,
                          uint64_t worker_time, uint32_t rate)
{
    const float callback = share_of_a_core(timed.nanoseconds, timed.frames, rate);
    const float workers = share_of_a_core(worker_time - meter->worker_time, frames, rate);
    const float pull = (float)frames / ((float)frames + LOAD_SECONDS * (float)rate);
    meter->worker_time = worker_time;
    meter->average += pull * (callback + workers - meter->average);
    meter->weight += pull * (1 - meter->weight);
    PUT(meter->load, meter->average / meter->weight);
}

void bf_meter_publish(BfPlayerMeter* meter, const BfPlayerStatus* status)
{
    PUT(meter->overflows, status->overflows);
    PUT(meter->limited, status->limited);
    PUT(meter->lowest_gain, status->lowest_gain);
    PUT(meter->latency, status->latency);
    PUT(meter->engines, status->engines);
    PUT(meter->swaps, status->swaps);
    PUT(meter->late, status->stats.late);
    PUT(meter->bad_samples, status->stats.bad_samples);
    PUT(meter->all_worker_time, status->stats.worker_time);
    PUT(meter->device_jobs, status->stats.device_jobs);
    PUT(meter->failovers, status->stats.failovers);
    PUT(meter->device_share, status->stats.device_share);
    PUT(meter->round_trip, status->stats.round_trip);
    PUT(meter->slack, status->stats.slack);
}

BfPlayerStatus bf_meter_read(const BfPlayerMeter* meter)
{
    return (BfPlayerStatus){
        .latency = GET(meter->latency),
        .engines = GET(meter->engines),
        .swaps = GET(meter->swaps),
        .overflows = GET(meter->overflows),
        .limited = GET(meter->limited),
        .lowest_gain = GET(meter->lowest_gain),
        .clips = GET(meter->clips),
        .load = GET(meter->load),
        .stats.late = GET(meter->late),
        .stats.bad_samples = GET(meter->bad_samples),
        .stats.worker_time = GET(meter->all_worker_time),
        .stats.device_jobs = GET(meter->device_jobs),
        .stats.failovers = GET(meter->failovers),
        .stats.device_share = GET(meter->device_share),
        .stats.round_trip = GET(meter->round_trip),
        .stats.slack = GET(meter->slack),
    };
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
            PUT(meter->clips, GET(meter->clips) + clips);
        }
    }
}
