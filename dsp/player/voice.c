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

static void take_measurements(BfVoice* voice, const BfResponse* response)
{
    const BfPlan* plan = bf_engine_plan(voice->engine);
    voice->latency = plan->latency + response->latency;
    voice->tail = (uint64_t)plan->latency + larger(bf_response_length(response), response->latency);
    voice->span = smaller(larger(plan->block, MIN_SPAN), MAX_SPAN);
    voice->load = plan->load / (plan->workers + 1);
}

static BfStatus make_buffers(BfVoice* voice, BfError* error)
{
    const uint32_t channels = larger(voice->inputs, voice->outputs);
    voice->scratch[0] = bf_floats_new((size_t)channels * voice->span);
    if (!voice->scratch[0]) {
        return BF_FAIL_MEMORY(error);
    }
    for (uint32_t c = 1; c < channels; ++c) {
        voice->scratch[c] = voice->scratch[c - 1] + voice->span;
    }
    return bf_mixer_init(&voice->mixer, voice->inputs, voice->outputs, voice->latency, voice->span,
                         error);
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
        bf_mixer_destroy(&voice->mixer);
        free(voice->scratch[0]);
        free(voice);
    }
}

// A wet signal that is off is cleared, since an infinity times 0 is not 0.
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
    bf_mixer_keep(&voice->mixer, inputs, frames, gains->dry);
    run_wet(voice, inputs, outputs, frames, gains->wet);
    bf_mixer_mix(&voice->mixer, outputs, frames, gains);
}

void bf_voice_reset(BfVoice* voice)
{
    if (voice->engine) {
        bf_engine_reset(voice->engine);
    }
    bf_mixer_reset(&voice->mixer);
}

bool bf_voice_has_rung_out(const BfVoice* voice)
{
    // While the input is still fading, `rung` is 0.
    return voice->rung > voice->latency &&
           (voice->rung >= voice->tail || bf_engine_is_silent(voice->engine));
}
