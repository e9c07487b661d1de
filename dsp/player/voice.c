#include "dsp/player/voice.h"

#include "dsp/base/limits.h"
#include "dsp/base/memory.h"

#include <stdlib.h>
#include <string.h>

// Between these, a span is the plan's block, so that the engine gets the calls it is tuned for.
#define MIN_SPAN 256U
#define MAX_SPAN 8192U

static uint32_t smaller(uint32_t a, uint32_t b)
{
    return a < b ? a : b;
}

static uint32_t larger(uint32_t a, uint32_t b)
{
    return a > b ? a : b;
}

static uint32_t dry_channels(const BfVoice* voice)
{
    return smaller(voice->inputs, voice->outputs);
}

static void take_measurements(BfVoice* voice, const BfResponse* response)
{
    const BfPlan* plan = bf_engine_plan(voice->engine);
    voice->latency = plan->latency + response->latency;
    voice->tail = (uint64_t)plan->latency + larger(bf_response_length(response), response->latency);
    voice->span = smaller(larger(plan->block, MIN_SPAN), MAX_SPAN);
    voice->load = plan->load / (plan->workers + 1);
}

// One allocation, which starts at `delay`, holds the rings and the scratch.
static BfStatus make_buffers(BfVoice* voice, BfError* error)
{
    voice->delay_size = MIN_SPAN;
    while (voice->delay_size < voice->latency + voice->span) {
        voice->delay_size *= 2;
    }
    const uint32_t channels = larger(voice->inputs, voice->outputs);
    const uint64_t rings = (uint64_t)dry_channels(voice) * voice->delay_size;
    const uint64_t floats = rings + (uint64_t)channels * voice->span;
    if (voice->latency) {
        const BfStatus status = bf_memory_check(floats * sizeof(float), "the dry delay", error);
        if (status != BF_OK) {
            return status;
        }
    }
    voice->delay = bf_floats_new(floats);
    if (!voice->delay) {
        return BF_FAIL_MEMORY(error);
    }
    for (uint32_t c = 0; c < channels; ++c) {
        voice->scratch[c] = voice->delay + rings + (size_t)c * voice->span;
    }
    return BF_OK;
}

BfStatus bf_voice_new(uint32_t inputs, uint32_t outputs, BfEngine* engine,
                      const BfResponse* response, BfVoice** voice, BfError* error)
{
    *voice = NULL;
    BfVoice* made = calloc(1, sizeof *made + larger(inputs, outputs) * sizeof(float*));
    if (!made) {
        bf_engine_free(engine);
        return BF_FAIL_MEMORY(error);
    }
    made->engine = engine;
    made->inputs = inputs;
    made->outputs = outputs;
    made->span = MIN_SPAN;
    if (engine) {
        take_measurements(made, response);
    }
    const BfStatus status = make_buffers(made, error);
    if (status != BF_OK) {
        bf_voice_free(made);
        return status;
    }
    *voice = made;
    return BF_OK;
}

void bf_voice_free(BfVoice* voice)
{
    if (voice) {
        bf_engine_free(voice->engine);
        free(voice->delay);
        free(voice);
    }
}

static void write_delay(BfVoice* voice, const float* const* inputs, uint32_t frames)
{
    const uint32_t at = (uint32_t)voice->delayed & (voice->delay_size - 1);
    const uint32_t first = smaller(frames, voice->delay_size - at);
    for (uint32_t c = 0; c < dry_channels(voice); ++c) {
        float* ring = voice->delay + (size_t)c * voice->delay_size;
        if (inputs[c]) {
            memcpy(ring + at, inputs[c], first * sizeof(float));
            memcpy(ring, inputs[c] + first, (frames - first) * sizeof(float));
        } else {
            memset(ring + at, 0, first * sizeof(float));
            memset(ring, 0, (frames - first) * sizeof(float));
        }
    }
    voice->delayed += frames;
}

// After write_delay(). What was put in the rings before a reset is passed over, not cleared.
static void add_dry(const BfVoice* voice, float* const* outputs, uint32_t frames, BfSlope gain)
{
    const uint64_t began = voice->delayed - frames;
    uint32_t done = began < voice->latency ? (uint32_t)(voice->latency - began) : 0;
    while (done < frames) {
        const uint32_t at = (uint32_t)(began + done - voice->latency) & (voice->delay_size - 1);
        const uint32_t count = smaller(frames - done, voice->delay_size - at);
        const BfSlope rest = {gain.start + (float)done * gain.step, gain.step};
        for (uint32_t o = 0; o < voice->outputs; ++o) {
            const float* ring = voice->delay + (size_t)(o % voice->inputs) * voice->delay_size;
            bf_gain_add(outputs[o] + done, ring + at, count, rest);
        }
        done += count;
    }
}

static void run_wet(const BfVoice* voice, const float* const* inputs, float* const* outputs,
                    uint32_t frames, BfSlope gain)
{
    if (voice->engine) {
        bf_engine_process(voice->engine, inputs, outputs, frames);
    }
    if (!voice->engine || bf_slope_is(gain, 0)) {
        for (uint32_t o = 0; o < voice->outputs; ++o) {
            memset(outputs[o], 0, frames * sizeof(float));
        }
    } else if (!bf_slope_is(gain, 1)) {
        for (uint32_t o = 0; o < voice->outputs; ++o) {
            bf_gain_apply(outputs[o], frames, gain);
        }
    }
}

static void fade_inputs(const BfVoice* voice, const float* const* inputs, const float** faded,
                        uint32_t frames, BfSlope fade)
{
    for (uint32_t i = 0; i < voice->inputs; ++i) {
        faded[i] = NULL;
        if (inputs[i] && !bf_slope_is(fade, 0)) {
            bf_gain_fade(voice->scratch[i], inputs[i], frames, fade);
            faded[i] = voice->scratch[i];
        }
    }
}

void bf_voice_run(BfVoice* voice, const float* const* inputs, float* const* outputs,
                  uint32_t frames, BfSlope fade, const BfMixSlopes* gains)
{
    const float* faded[BF_MAX_CHANNELS];
    if (!bf_slope_is(fade, 1)) {
        fade_inputs(voice, inputs, faded, frames, fade);
        inputs = faded;
        voice->rung += bf_slope_is(fade, 0) ? frames : 0;
    }
    // A delay is kept full even while it is not heard, so that bypass is right from its start.
    const bool is_dry = !bf_slope_is(gains->dry, 0);
    if (is_dry || voice->latency) {
        write_delay(voice, inputs, frames);
    }
    run_wet(voice, inputs, outputs, frames, gains->wet);
    if (is_dry) {
        add_dry(voice, outputs, frames, gains->dry);
    }
}

void bf_voice_reset(BfVoice* voice)
{
    if (voice->engine) {
        bf_engine_reset(voice->engine);
    }
    voice->delayed = 0;
}

bool bf_voice_has_rung_out(const BfVoice* voice)
{
    // While the input is still fading, `rung` is 0.
    return voice->rung > voice->latency &&
           (voice->rung >= voice->tail || bf_engine_is_silent(voice->engine));
}
