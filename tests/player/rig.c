#include "tests/player/rig.h"

#include "dsp/filter/levels.h"
#include "tests/support/realtime_guard.h"
#include "tests/support/suite.h"

#include <math.h>
#include <string.h>

#define SINE_STEP (2 * M_PI * 200 / RATE)

Rig rig_new(BfPlayer* player, Signal input, uint32_t outputs, uint32_t call)
{
    const Rig rig = {
        .player = player ? player : player_new(RATE, input.channels, outputs),
        .input = input,
        .output = signal_silent(outputs, input.frames),
        .call = call,
        .random = random_new(1000),
    };
    ck_assert_ptr_nonnull(rig.player);
    return rig;
}

void rig_free(Rig* rig)
{
    player_free(rig->player);
    signal_free(&rig->input);
    signal_free(&rig->output);
}

static size_t next_length(Rig* rig)
{
    if (rig->call) {
        return rig->call;
    }
    static const uint32_t bounds[] = {3, 100, 100, 700, 3000};
    return random_below(&rig->random, bounds[random_below(&rig->random, 5)]);
}

// In place, each input shares its buffer with another channel's output.
static void call_player(const Rig* rig, size_t frames)
{
    const float* inputs[BF_MAX_CHANNELS];
    float* outputs[BF_MAX_CHANNELS];
    for (uint32_t o = 0; o < rig->output.channels; ++o) {
        outputs[o] = rig->output.data[o] + rig->at;
    }
    for (uint32_t i = 0; i < rig->input.channels; ++i) {
        inputs[i] = rig->input.data[i] + rig->at;
        if (!rig->call && i < rig->output.channels) {
            float* shared = rig->output.data[rig->output.channels - 1 - i] + rig->at;
            inputs[i] = memcpy(shared, inputs[i], frames * sizeof(float));
        }
    }
    bf_player_process(rig->player, inputs, outputs, frames);
}

void rig_run(Rig* rig, size_t frames)
{
    const size_t end = rig->at + frames;
    ck_assert_uint_le(end, rig->input.frames);
    realtime_guard_enter();
    while (rig->at < end) {
        const size_t wanted = next_length(rig);
        const size_t length = wanted < end - rig->at ? wanted : end - rig->at;
        call_player(rig, length);
        rig->at += length;
    }
    realtime_guard_leave();
    assert_realtime_safe();
}

void rig_finish(Rig* rig)
{
    rig_run(rig, rig->input.frames - rig->at);
}

void rig_set_live(const Rig* rig, BfLiveSettings settings)
{
    realtime_guard_enter();
    bf_player_set_live(rig->player, &settings);
    realtime_guard_leave();
    assert_realtime_safe();
}

BfEngine* engine_for(const BfResponse* response, uint32_t block, uint32_t latency)
{
    const BfDimensions dimensions = bf_dimensions_of(response);
    const BfPlan plan =
        bf_plan(&dimensions, &(BfPlanRequest){.block = block, .latency = latency, .threads = 2});
    BfEngine* engine = NULL;
    BfError error;
    assert_ok(bf_engine_new(response, &plan, &(BfEngineOptions){0}, &engine, &error), error);
    return engine;
}

void rig_offer_plan(const Rig* rig, const BfResponse* response, uint32_t block, uint32_t latency,
                    BfHandOver how)
{
    BfEngine* engine = response ? engine_for(response, block, latency) : NULL;
    BfError error;
    assert_ok(bf_player_offer(rig->player, engine, response, rig->treatment, how, &error), error);
}

void rig_offer(const Rig* rig, const BfResponse* response, BfHandOver how)
{
    rig_offer_plan(rig, response, 64, 0, how);
}

BfResponse* tap_response(float gain, uint32_t delay)
{
    BfResponse* response = empty_response(1, 1);
    add_silent_path(response, 0, 0, delay + 1)[delay] = gain;
    return response;
}

Signal signal_sine(size_t frames)
{
    Signal sine = signal_silent(1, frames);
    for (size_t t = 0; t < frames; ++t) {
        const double onset = t < FADE ? sin(M_PI / 2 * (double)t * 1000 / (RATE * BF_FADE_MS)) : 1;
        sine.data[0][t] = (float)(0.5 * onset * onset * sin(SINE_STEP * (double)t));
    }
    return sine;
}

double roughness(const Signal* signal)
{
    const float* x = signal->data[0];
    double bend = 0;
    double peak = 0;
    for (size_t t = 2; t < signal->frames; ++t) {
        bend = fmax(bend, fabs((double)x[t] - 2.0 * x[t - 1] + x[t - 2]));
        peak = fmax(peak, fabsf(x[t]));
    }
    return bend / (peak * SINE_STEP * SINE_STEP);
}

double level_db(const Signal* signal, size_t from, size_t to)
{
    const BfFir stretch = {signal->data[0] + from, (uint32_t)(to - from)};
    return bf_power_db(bf_filter_energy(&stretch) / stretch.length);
}

float largest_deviation(const Rig* rig, size_t from, size_t to, float gain, uint32_t delay)
{
    float largest = 0;
    for (size_t t = from; t < to; ++t) {
        const float expected = t < delay ? 0 : gain * rig->input.data[0][t - delay];
        const float deviation = fabsf(rig->output.data[0][t] - expected);
        if (isnan(deviation)) {
            return INFINITY;
        }
        largest = fmaxf(largest, deviation);
    }
    return largest;
}
