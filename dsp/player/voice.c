#include "dsp/player/voice.h"

#include "dsp/base/limits.h"
#include "dsp/base/memory.h"
#include "dsp/filter/levels.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

// Between these, a span is the plan's block, so that the engine gets the calls it is tuned for.
#define MIN_SPAN 256U
#define MAX_SPAN 8192U

#define USUAL_BYTES 32768U // of a stereo voice and its live stage
#define STACK_FLOATS 2048U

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
    voice->longest = bf_response_length(response);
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
                      const BfResponse* response, BfTreatment treatment, BfVoice** voice,
                      BfError* error)
{
    *voice = NULL;
    BfArena arena = {.expected = USUAL_BYTES, .is_tight = !engine};
    BfVoice* made =
        bf_arena_take(&arena, 1, sizeof *made + larger(inputs, outputs) * sizeof(float*));
    if (!made) {
        bf_engine_free(engine);
        return BF_FAIL_MEMORY(error);
    }
    made->arena = arena;
    made->engine = engine;
    made->inputs = inputs;
    made->outputs = outputs;
    made->span = MIN_SPAN;
    BfStatus status = BF_OK;
    if (engine) {
        take_measurements(made, response);
        made->live = bf_live_new(response->rate, outputs, &made->arena);
        made->harmonics = response->harmonics;
        made->rotator = made->harmonics ? bf_rotator_new(made->harmonics, response->rate) : NULL;
        status = bf_profile_new(response, treatment, &made->profile, error);
        if (status == BF_OK && (!made->live || (made->harmonics && !made->rotator))) {
            status = BF_FAIL_MEMORY(error);
        }
    }
    if (status == BF_OK) {
        status = make_buffers(made, error);
    }
    if (status != BF_OK) {
        bf_voice_free(made);
        return status;
    }
    made->mixer.downmix = engine ? response->downmix : (BfDownmix){0};
    *voice = made;
    return BF_OK;
}

void bf_voice_free(BfVoice* voice)
{
    if (voice) {
        bf_engine_free(voice->engine);
        bf_live_free(voice->live);
        free(voice->rotator);
        bf_profile_free(voice->profile);
        bf_profile_free(atomic_load(&voice->offered_profile));
        bf_profile_free(atomic_load(&voice->spent_profiles));
        bf_mixer_destroy(&voice->mixer);
        free(voice->scratch[0]);
        bf_arena_free(&voice->arena);
    }
}

BfStatus bf_voice_follow(BfVoice* voice, const BfResponse* response, BfTreatment treatment,
                         BfError* error)
{
    BfProfile* profile = NULL;
    BF_TRY(bf_profile_new(response, treatment, &profile, error));
    bf_profile_free(atomic_exchange(&voice->offered_profile, profile));
    bf_profile_free(atomic_exchange(&voice->spent_profiles, NULL));
    return BF_OK;
}

void bf_voice_set_live(BfVoice* voice, const BfLiveSettings* settings, BfHead head)
{
    if (!voice->engine) {
        return;
    }
    if (voice->rotator) {
        bf_rotator_aim(voice->rotator, head);
    }
    if (bf_live_is_off(voice->live)) {
        (bf_engine_is_silent(voice->engine) ? bf_live_reset : bf_live_wake)(voice->live);
    }
    BfProfile* spent = voice->profile;
    BfProfile* offered = atomic_exchange(&voice->offered_profile, NULL);
    voice->profile = offered ? offered : spent;
    voice->longest = larger(voice->longest, voice->profile->length);
    BfLiveSettings own = *settings;
    if (voice->profile->has_cuts) {
        own.cuts.low_hz = own.cuts.high_hz = 0;
    }
    bf_live_set(voice->live, &own, voice->profile->makeup);
    if (offered) {
        spent->next = atomic_load(&voice->spent_profiles);
        while (!atomic_compare_exchange_weak(&voice->spent_profiles, &spent->next, spent)) {
        }
    }
}

void bf_voice_forget_wet(BfVoice* voice)
{
    if (voice->engine) {
        bf_engine_reset(voice->engine);
        bf_live_reset(voice->live);
    }
    if (voice->rotator) {
        bf_rotator_reset(voice->rotator);
    }
}

static uint64_t contain(BfVoice* voice, float* const* wet, size_t frames)
{
    const uint64_t count = bf_make_finite(wet, voice->outputs, frames);
    if (count) {
        bf_voice_forget_wet(voice);
    }
    return count;
}

static uint64_t run_wet(BfVoice* voice, const float* const* inputs, float* const* outputs,
                        uint32_t frames)
{
    if (!voice->engine) {
        for (uint32_t o = 0; o < voice->outputs; ++o) {
            memset(outputs[o], 0, frames * sizeof(float));
        }
        return 0;
    }
    const float* turned[BF_MAX_CHANNELS];
    if (voice->rotator) {
        bf_rotator_run(voice->rotator, inputs, voice->scratch, frames);
        for (uint32_t i = 0; i < voice->inputs; ++i) {
            turned[i] = i < voice->harmonics ? voice->scratch[i] : inputs[i];
        }
        inputs = turned;
    }
    const bool is_live = !bf_live_is_off(voice->live);
    if (is_live) {
        bf_live_expect(voice->live, frames);
    }
    bf_engine_process(voice->engine, inputs, outputs, frames);
    uint64_t overflows = contain(voice, outputs, frames);
    if (is_live) {
        bf_live_run(voice->live, outputs, frames);
        overflows += contain(voice, outputs, frames);
    }
    return overflows;
}

// Returns `inputs` or `faded`.
static const float* const* fade_inputs(const BfVoice* voice, const float* const* inputs,
                                       const float** faded, uint32_t frames, BfSlope fade)
{
    if (bf_slope_is(fade, 1)) {
        return inputs;
    }
    for (uint32_t i = 0; i < voice->inputs; ++i) {
        faded[i] = NULL;
        if (inputs[i] && !bf_slope_is(fade, 0)) {
            bf_gain_fade(voice->scratch[i], inputs[i], frames, fade);
            faded[i] = voice->scratch[i];
        }
    }
    return faded;
}

BF_HOT uint64_t bf_voice_run(BfVoice* voice, const float* const* inputs, float* const* outputs,
                             uint32_t frames, BfMixSlopes fades, const BfMixSlopes* gains)
{
    const float* faded[BF_MAX_CHANNELS];
    const BfSlope fade = fades.wet;
    voice->rung += bf_slope_is(fade, 0) ? frames : 0;
    // With no latency, nothing is kept from call to call. The stack is still in the cache.
    float stack[STACK_FLOATS];
    BfMixer passing = voice->mixer;
    passing.rings = stack;
    const bool fits = smaller(voice->inputs, voice->outputs) * passing.ring_size <= STACK_FLOATS;
    BfMixer* mixer = fits && !voice->latency ? &passing : &voice->mixer;
    bf_mixer_keep(mixer, fade_inputs(voice, inputs, faded, frames, fades.dry), frames, gains->dry);
    const uint64_t overflows =
        run_wet(voice, fade_inputs(voice, inputs, faded, frames, fade), outputs, frames);
    for (uint32_t o = 0; (fade.step < 0 || voice->rung) && o < voice->outputs; ++o) {
        voice->heard += bf_filter_energy(&(BfFir){outputs[o], frames});
    }
    bf_mixer_mix(mixer, outputs, frames, gains);
    return overflows;
}

void bf_voice_reset(BfVoice* voice)
{
    bf_voice_forget_wet(voice);
    bf_mixer_reset(&voice->mixer);
}

bool bf_voice_has_rung_out(const BfVoice* voice)
{
    // While the input is still fading, `rung` is 0.
    if (!voice->engine || voice->rung <= voice->latency) {
        return voice->rung > voice->latency;
    }
    const uint64_t tail = (uint64_t)bf_engine_plan(voice->engine)->latency + voice->longest;
    return (voice->rung >= tail || bf_engine_is_silent(voice->engine)) &&
           (bf_live_is_off(voice->live) || bf_live_is_at_rest(voice->live));
}

// The taps that have passed since the input ended gave `heard`, and the rest will give their share.
// If none with any energy has passed, there is no telling.
double bf_voice_sound_left(const BfVoice* voice)
{
    if (!voice->engine) {
        return 0;
    }
    const uint64_t delay =
        (uint64_t)bf_engine_plan(voice->engine)->latency + bf_live_delay(voice->live);
    const double to_come =
        bf_profile_energy_after(voice->profile, voice->rung > delay ? voice->rung - delay : 0);
    const double passed = bf_profile_energy_after(voice->profile, 0) - to_come;
    return passed > 0 ? voice->heard * to_come / passed : INFINITY;
}
