// The convolver on the audio thread: it follows the controls, asks for rounds of work, decides when
// audio waits for one, and runs the player.
#include "dsp/base/clock.h"
#include "dsp/base/fetch.h"
#include "dsp/base/futex.h"
#include "dsp/base/limits.h"
#include "dsp/convolver/state.h"

#include <math.h>
#include <sched.h>
#include <string.h>

// Hosts announce one call length and run another. One that holds for this many looks, a tenth of
// a second apart, is the real period; automation and loops split calls differently each time.
#define STEADY_LOOKS 5U

// No host that is paced by a sound card gets this far ahead of the clock.
#define FLAT_OUT_SECONDS 0.25

static bool is_starting(const Binfold* convolver)
{
    return convolver->next_call <= BF_CALL_RESET;
}

static void expect_change(Binfold* convolver)
{
    if (convolver->next_call == BF_CALL_STEADY) {
        convolver->next_call = BF_CALL_CHANGING;
    }
}

// Values that another thread has put play already, and the controls go on from there.
static void take_post(Binfold* convolver)
{
    BfPost* post = &convolver->to_audio;
    if (bf_exchange_take(&post->exchange)) {
        const BfLetter* letter = &post->letters[post->exchange.reading];
        BfAudioSide* audio = &convolver->audio;
        bf_controls_reset(&audio->controls, &letter->values);
        audio->epoch = letter->epoch;
        audio->is_opening |= is_starting(convolver) || letter->moment == BF_MOMENT_OPENING;
    }
}

void binfold_set(Binfold* convolver, BinfoldParam param, double value)
{
    const BinfoldParamInfo* info = binfold_param_info(param);
    if (!bf_is_live(convolver) || !info || info->scope == BINFOLD_OF_FILE || isnan(value)) {
        return;
    }
    BfAudioSide* audio = &convolver->audio;
    value = bf_param_clamp(param, value);
    if (bf_param_rows[param].effect != BF_EFFECT_MIX) {
        take_post(convolver);
        bf_controls_set(&audio->controls, param, value);
    } else if (audio->mix.of[param] != value) {
        audio->mix.of[param] = value;
        const bool is_head = param >= BINFOLD_PARAM_YAW && param <= BINFOLD_PARAM_ROLL;
        *(is_head ? &audio->has_new_head : &audio->has_new_mix) = true;
    }
    expect_change(convolver);
}

void binfold_set_mode(Binfold* convolver, BinfoldMode mode)
{
    if (bf_is_live(convolver) && mode != convolver->audio.next_mode &&
        (mode == BINFOLD_LIVE || mode == BINFOLD_EXPORT)) {
        convolver->audio.next_mode = mode;
        expect_change(convolver);
    }
}

uint32_t binfold_call(Binfold* convolver)
{
    if (!bf_is_live(convolver)) {
        return 0;
    }
    convolver->audio.is_called = true;
    expect_change(convolver);
    return convolver->audio.ticket + 1;
}

void binfold_set_host(Binfold* convolver, uint32_t block, int priority)
{
    if (!bf_is_live(convolver)) {
        return;
    }
    block = block < BF_MAX_CALL ? block : BF_MAX_CALL;
    bool is_new = block && atomic_exchange(&convolver->block, block) != block;
    is_new |=
        priority > 0 && atomic_exchange(&convolver->worker_priority, priority - 1) != priority - 1;
    if (is_new) {
        atomic_fetch_add(&convolver->asked_plans, 1);
        atomic_store(&convolver->has_mail, true);
        binfold_wake(convolver);
    }
}

void binfold_reset(Binfold* convolver)
{
    if (!bf_is_live(convolver)) {
        return;
    }
    bf_player_reset(&convolver->player);
    if (convolver->next_call != BF_CALL_FIRST) {
        convolver->next_call = BF_CALL_RESET;
    }
}

// 0 on an ordinary thread. Unlike pthread_getschedparam(), this takes no lock.
static int realtime_priority(void)
{
    struct sched_param parameters = {0};
    return sched_getparam(0, &parameters) == 0 ? parameters.sched_priority : 0;
}

// Returns true if the engine must be planned anew.
static bool follow_mode(Binfold* convolver, bool* begins_export)
{
    BfAudioSide* audio = &convolver->audio;
    const bool is_export = audio->next_mode == BINFOLD_EXPORT;
    *begins_export = is_export && (audio->mode != BINFOLD_EXPORT || is_starting(convolver));
    if (!*begins_export && audio->mode == audio->next_mode) {
        return false;
    }
    audio->mode = audio->next_mode;
    bf_player_set_freewheel(&convolver->player, is_export);
    atomic_store(&convolver->export_number, is_export ? ++audio->exports : 0);
    return true;
}

// Values that differ in the live stage alone need no round, and are only posted to be saved.
static void ask(Binfold* convolver, bool takes_all, bool must_ask)
{
    BfAudioSide* audio = &convolver->audio;
    BfControls* controls = &audio->controls;
    const BfEffect effect =
        takes_all ? bf_controls_take_all(controls) : bf_controls_take_due(controls);
    const bool rests = controls->until_rest == 0;
    must_ask |= effect > BF_EFFECT_LIVE ||
                (rests && atomic_load(&convolver->served_ticket) == audio->ticket &&
                 atomic_load(&convolver->is_put_off));
    if (!must_ask && effect == BF_EFFECT_NONE) {
        return;
    }
    audio->ticket += must_ask;
    BfPost* post = &convolver->to_rounds;
    BfLetter* letter = &post->letters[post->exchange.writing];
    memcpy(letter->values.of, controls->asked.of, BINFOLD_PARAM_COUNT * sizeof(double));
    memccpy(letter->values.speakers, controls->asked.speakers, 0, sizeof letter->values.speakers);
    letter->epoch = audio->epoch;
    letter->ticket = audio->ticket;
    letter->moment = audio->is_opening && must_ask ? BF_MOMENT_OPENING
                     : rests                       ? BF_MOMENT_RESTING
                                                   : BF_MOMENT_MOVING;
    bf_exchange_publish(&post->exchange);
    if (must_ask) {
        binfold_wake(convolver);
    }
}

static bool is_filter_owed(const Binfold* convolver)
{
    return atomic_load(&convolver->served_ticket) != convolver->audio.ticket ||
           atomic_load(&convolver->served_loads) != atomic_load(&convolver->asked_loads);
}

static bool is_busy(const Binfold* convolver)
{
    return is_filter_owed(convolver) ||
           atomic_load(&convolver->served_plans) != atomic_load(&convolver->asked_plans);
}

// Whether audio must wait for the filter that is being built. Live, it never does: the old
// filter plays on. But a project's first frame has no old filter, and a render has no deadline.
static bool must_wait(Binfold* convolver, uint32_t frames)
{
    BfAudioSide* audio = &convolver->audio;
    if ((audio->is_opening && is_filter_owed(convolver)) || audio->mode == BINFOLD_EXPORT ||
        (is_starting(convolver) && realtime_priority() == 0)) {
        return true;
    }
    const uint64_t now = bf_now();
    if (audio->loading_frames == 0) {
        audio->loading_since = now;
    }
    const double ahead = (double)audio->loading_frames / convolver->config.rate -
                         (double)(now - audio->loading_since) / BF_SECOND;
    audio->loading_frames += frames;
    return ahead > FLAT_OUT_SECONDS;
}

static void wait_for_rounds(Binfold* convolver)
{
    for (uint32_t seen; (seen = atomic_load(&convolver->progress), is_busy(convolver));) {
        bf_futex_wait(&convolver->progress, seen, BF_FOREVER);
    }
}

// For a call in which something has changed. Inlined, its stack frame would cost every call.
__attribute__((noinline)) static void follow_changes(Binfold* convolver, uint32_t frames)
{
    BfAudioSide* audio = &convolver->audio;
    if (atomic_load(&convolver->has_mail)) {
        atomic_store(&convolver->has_mail, false);
    }
    take_post(convolver);
    audio->is_opening |= convolver->next_call == BF_CALL_FIRST;
    if (audio->is_opening) {
        bf_player_reset(&convolver->player); // so that a project's controls need no ramp
    }
    if (is_starting(convolver)) {
        binfold_set_host(convolver, 0, realtime_priority());
    }
    const bool is_afresh = audio->is_opening || is_starting(convolver);
    bool begins_export = false;
    bool needs_plan = follow_mode(convolver, &begins_export);
    if (audio->has_new_mix) {
        bf_pass_on_mix(convolver, &audio->mix);
    }
    // Live, a turn of the head is a chore, and does not count as loading.
    if (audio->has_new_head) {
        bf_pass_on_head(convolver, &audio->mix);
        needs_plan |= is_afresh || audio->mode == BINFOLD_EXPORT;
    }
    ask(convolver, is_afresh || begins_export || audio->is_called, audio->is_called);
    if (needs_plan) {
        atomic_fetch_add(&convolver->asked_plans, 1);
    }
    if (needs_plan || audio->has_new_head) {
        binfold_wake(convolver);
    }
    if (is_busy(convolver) && must_wait(convolver, frames)) {
        wait_for_rounds(convolver);
    }
    audio->is_opening = audio->is_called = audio->has_new_mix = audio->has_new_head = false;

    const bool is_owed = is_busy(convolver);
    audio->loading_frames = is_owed ? audio->loading_frames : 0;
    const BfLiveSettings live = bf_live_of(&audio->controls.wanted, audio->controls.is_checked);
    bf_player_set_live(&convolver->player, &live);
    const bool is_loading =
        is_owed || atomic_load(&convolver->is_put_off) || audio->controls.is_held;
    atomic_store_explicit(&convolver->is_loading, is_loading, memory_order_relaxed);
    bf_controls_advance(&audio->controls, frames);
    convolver->next_call =
        !is_loading && bf_controls_are_idle(&audio->controls) ? BF_CALL_STEADY : BF_CALL_CHANGING;
}

// Not in an export, which would then differ from the next one, and lose the history of its engine.
static void watch_period(Binfold* convolver, uint32_t frames)
{
    BfAudioSide* audio = &convolver->audio;
    const bool holds = frames == audio->last_frames && audio->mode == BINFOLD_LIVE;
    audio->steady_looks = holds ? audio->steady_looks + 1 : 1;
    audio->last_frames = frames;
    if (audio->steady_looks == STEADY_LOOKS) {
        binfold_set_host(convolver, frames, realtime_priority());
    }
}

// About ten times a second.
BF_WARM __attribute__((noinline)) static void look_around(Binfold* convolver, uint32_t frames)
{
    // Over about a second, like the player's load.
    const float seconds = (float)convolver->unlooked_frames / (float)convolver->config.rate;
    const float spent = (float)atomic_exchange(&convolver->round_time, 0) / BF_SECOND;
    convolver->unlooked_frames = 0;
    atomic_store_explicit(&convolver->round_load,
                          (atomic_load(&convolver->round_load) + spent) / (1 + seconds),
                          memory_order_relaxed);

    watch_period(convolver, frames);
    const uint64_t overflows = bf_player_status(&convolver->player).overflows;
    if (overflows != convolver->audio.overflows || bf_builder_wants_service(convolver->builder)) {
        binfold_wake(convolver);
    }
    convolver->audio.overflows = overflows;
}

BF_HOT void binfold_expect(const Binfold* convolver)
{
    bf_fetch(convolver, offsetof(Binfold, player.offered));
}

BF_HOT static bool has_outputs(const Binfold* convolver, float* const* outputs)
{
    bool has_all = outputs;
    for (uint32_t o = 0; has_all && o < convolver->player.outputs; ++o) {
        has_all = outputs[o];
    }
    return has_all;
}

BF_HOT bool binfold_process(Binfold* convolver, const float* const* inputs, float* const* outputs,
                            size_t frames)
{
    if (!bf_is_live(convolver) || !has_outputs(convolver, outputs)) {
        return false;
    }
    static const float* const silence[BF_MAX_CHANNELS];
    inputs = inputs ? inputs : silence;
    const uint32_t length = frames < UINT32_MAX ? (uint32_t)frames : UINT32_MAX;
    const bool has_changes = convolver->next_call != BF_CALL_STEADY ||
                             atomic_load_explicit(&convolver->has_mail, memory_order_relaxed);
    if (has_changes) {
        follow_changes(convolver, length);
    }
    convolver->unlooked_frames += length;
    if (bf_player_process(&convolver->player, inputs, outputs, frames)) {
        look_around(convolver, length);
        return true;
    }
    return has_changes;
}
