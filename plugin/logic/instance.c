#include "plugin/logic/instance.h"

#include "dsp/base/clock.h"

#include <math.h>
#include <sched.h>
#include <string.h>

// Hosts announce one call length and run another. One that holds for this many looks, a tenth of
// a second apart, is the real period; automation and loops split calls differently each time.
#define STEADY_LOOKS 5U

// No host that is paced by a sound card gets this far ahead of the clock.
#define FLAT_OUT_SECONDS 0.25

// A host sets a preset's controls after it has restored the state, and may run us in between.
#define RECALL_MS 250U

bool bf_instance_init(BfInstance* instance, const BfSetup* setup)
{
    BfWorker* worker = bf_worker_new(setup);
    if (!worker) {
        return false;
    }
    *instance = (BfInstance){
        .phase = BF_INSTANCE_NEW,
        .player = bf_worker_player(worker),
        .reports = bf_worker_reports(worker),
        .controls = {setup->rate, bf_settings_initial(), bf_settings_initial(), 0, 0, 0},
        .setup = *setup,
        .worker = worker,
    };
    for (BfParameter parameter = BF_FIRST_INPUT; parameter < BF_PARAM_COUNT; ++parameter) {
        instance->spare[parameter] = bf_parameters[parameter].initial;
        instance->values[parameter] = instance->spare[parameter];
        bf_instance_connect(instance, parameter, NULL);
    }
    return true;
}

void bf_instance_clear(BfInstance* instance)
{
    bf_worker_free(instance->worker);
}

void bf_instance_connect(BfInstance* instance, BfParameter parameter, float* value)
{
    instance->ports[parameter] = value ? value : &instance->spare[parameter];
}

void bf_instance_activate(BfInstance* instance)
{
    bf_player_reset(instance->player);
    if (instance->phase != BF_INSTANCE_NEW) {
        instance->phase = BF_INSTANCE_ACTIVATED;
    }
}

static void expect_change(BfInstance* instance)
{
    if (instance->phase == BF_INSTANCE_STEADY) {
        instance->phase = BF_INSTANCE_CHANGING;
    }
}

void bf_instance_follow_host(BfInstance* instance, uint32_t block, int audio_priority)
{
    BfSetup* setup = &instance->setup;
    block = block > 0 ? block : setup->block;
    const int priority = audio_priority > 0 ? audio_priority - 1 : setup->worker_priority;
    if (block != setup->block || priority != setup->worker_priority) {
        setup->block = block;
        setup->worker_priority = priority;
        bf_worker_ask_plan(instance->worker, block, priority);
        expect_change(instance);
    }
}

void bf_instance_choose(BfInstance* instance, BfText kind, const char* name)
{
    bf_worker_ask_file(instance->worker, kind, name);
    expect_change(instance);
}

static float input_of(const BfInstance* instance, BfParameter parameter)
{
    return bf_parameter_clamp(parameter, instance->values[parameter]);
}

static float gain_of(const BfInstance* instance, BfParameter parameter)
{
    const float level = input_of(instance, parameter);
    return level > bf_parameters[parameter].minimum ? (float)pow(10, level / 20.0) : 0;
}

static bool is_freewheeling(const BfInstance* instance)
{
    return input_of(instance, BF_PARAM_FREEWHEEL) > 0;
}

static bool is_starting(const BfInstance* instance)
{
    return instance->phase == BF_INSTANCE_NEW || instance->phase == BF_INSTANCE_ACTIVATED;
}

// 0 on an ordinary thread. Unlike pthread_getschedparam(), this takes no lock.
static int realtime_priority(void)
{
    struct sched_param parameters = {0};
    return sched_getparam(0, &parameters) == 0 ? parameters.sched_priority : 0;
}

// Compares bits, which is cheaper than comparing floats.
static bool inputs_differ(const BfInstance* instance, BfParameter first, BfParameter end)
{
    uint32_t difference = 0;
#pragma GCC unroll 64
    for (BfParameter parameter = first; parameter < end; ++parameter) {
        uint32_t now;
        uint32_t before;
        memcpy(&now, instance->ports[parameter], sizeof now);
        memcpy(&before, &instance->values[parameter], sizeof before);
        difference |= now ^ before;
    }
    return difference != 0;
}

// Returns true if the port has moved. One that is NaN says nothing, and its last value holds.
static bool read_port(BfInstance* instance, BfParameter parameter)
{
    const float value = *instance->ports[parameter];
    if (isnan(value) || !inputs_differ(instance, parameter, parameter + 1)) {
        return false;
    }
    instance->values[parameter] = value;
    return true;
}

// Unless `takes_all`, a setting whose port has not moved stays, as that of a preset must.
static void read_ports(BfInstance* instance, bool takes_all)
{
    bool mix_has_moved = false;
    for (BfParameter parameter = BF_FIRST_INPUT; parameter < BF_FIRST_OUTPUT; ++parameter) {
        const bool has_moved = read_port(instance, parameter);
        if (!bf_is_setting(parameter)) {
            mix_has_moved |= has_moved;
        } else if (has_moved || takes_all) {
            bf_controls_set(&instance->controls, parameter, input_of(instance, parameter));
        }
    }
    if (mix_has_moved) {
        bf_player_set_mix(instance->player, (BfMix){
                                                .wet = gain_of(instance, BF_PARAM_WET),
                                                .dry = gain_of(instance, BF_PARAM_DRY),
                                                .bypass = input_of(instance, BF_PARAM_ENABLED) == 0,
                                            });
        bf_player_set_freewheel(instance->player, is_freewheeling(instance));
    }
}

// The live cuts are set in linear phase too, for any engine that does not have them in its taps.
static void set_live_stage(BfInstance* instance)
{
    BfSettings settings = instance->controls.wanted;
    settings.values[BF_PARAM_PHASE] = 0;
    const BfLiveSettings live = bf_settings_live(settings.values, instance->setup.rate);
    bf_player_set_live(instance->player, &live);
}

static void ask_worker(BfInstance* instance, bool is_opening, bool takes_all, bool must_ask)
{
    BfControls* controls = &instance->controls;
    const BfEffect effect =
        takes_all ? bf_controls_take_all(controls) : bf_controls_take_due(controls);
    const bool rests = controls->until_rest == 0;
    if (must_ask || effect > BF_EFFECT_LIVE ||
        (rests && instance->report->is_put_off && !bf_worker_is_busy(instance->worker))) {
        bf_worker_ask_settings(instance->worker, &controls->asked);
    } else if (effect == BF_EFFECT_LIVE) {
        bf_worker_note_settings(instance->worker, &controls->asked);
    }
    bf_worker_submit(instance->worker, is_opening ? BF_MOMENT_OPENING
                                       : rests    ? BF_MOMENT_RESTING
                                                  : BF_MOMENT_MOVING);
}

// Whether audio must wait for the filter that is being built. On stage it never does: the old
// filter plays on. But a project's first frame has no old filter, and a render has no deadline.
static bool must_wait(BfInstance* instance, bool is_opening, uint32_t frames)
{
    if (is_opening || is_freewheeling(instance) ||
        (is_starting(instance) && realtime_priority() == 0)) {
        return true;
    }
    const uint64_t now = bf_now();
    if (instance->loading_frames == 0) {
        instance->loading_since = now;
    }
    const double ahead = (double)instance->loading_frames / instance->setup.rate -
                         (double)(now - instance->loading_since) / BF_SECOND;
    instance->loading_frames += frames;
    return ahead > FLAT_OUT_SECONDS;
}

// The worker has built with the restored state's copy of the controls. Where the controls
// themselves differ, they win. Returns true for a project, and false for a preset on stage.
static bool take_restore(BfInstance* instance)
{
    const BfReport* report = instance->report;
    instance->restores = report->restores;
    bf_controls_reset(&instance->controls, &report->restored);
    if (is_starting(instance)) {
        return true;
    }
    instance->phase = report->restored_live ? BF_INSTANCE_RECALLING : BF_INSTANCE_CHANGING;
    instance->recall_frames = instance->setup.rate * RECALL_MS / 1000;
    return !report->restored_live;
}

// Returns true if the recall of a preset has just ended.
static bool follow_recall(BfInstance* instance, uint32_t frames)
{
    if (instance->phase != BF_INSTANCE_RECALLING) {
        return false;
    }
    if (instance->recall_frames == 0) {
        instance->phase = BF_INSTANCE_CHANGING;
        return true;
    }
    instance->recall_frames -= frames < instance->recall_frames ? frames : instance->recall_frames;
    return false;
}

// For a call in which something has changed. Inlined, its stack frame would cost every call.
__attribute__((noinline)) static void follow_changes(BfInstance* instance, uint32_t frames)
{
    BfWorker* worker = instance->worker;
    instance->report = bf_worker_take_report(worker);
    const bool is_restored = instance->report->restores != instance->restores;
    const bool is_opening =
        is_restored ? take_restore(instance) : instance->phase == BF_INSTANCE_NEW;
    if (is_opening) {
        bf_player_reset(instance->player); // so that a project's controls need no ramp
    }
    if (is_starting(instance)) {
        bf_instance_follow_host(instance, 0, realtime_priority());
    }
    const bool was_freewheeling = is_freewheeling(instance);
    const bool has_turned = inputs_differ(instance, BF_PARAM_YAW, BF_PARAM_ROLL + 1);
    read_ports(instance, follow_recall(instance, frames) || is_opening || is_starting(instance));
    if (has_turned) {
        const BfHead head = {input_of(instance, BF_PARAM_YAW), input_of(instance, BF_PARAM_PITCH),
                             input_of(instance, BF_PARAM_ROLL)};
        bf_worker_ask_head(worker, head,
                           is_opening || is_starting(instance) || is_freewheeling(instance));
    }
    const bool begins_export =
        is_freewheeling(instance) && (!was_freewheeling || is_starting(instance));
    if (begins_export || is_freewheeling(instance) != was_freewheeling) {
        bf_worker_ask_export(worker, begins_export ? ++instance->exports : 0);
    }
    // A request from before the restore may be served after it, so another must follow.
    ask_worker(instance, is_opening,
               is_opening || is_starting(instance) || begins_export || bf_worker_has_file(worker),
               is_restored);
    if (bf_worker_is_busy(worker) && must_wait(instance, is_opening, frames)) {
        bf_worker_wait(worker);
    }

    const bool is_busy = bf_worker_is_busy(worker);
    instance->loading_frames = is_busy ? instance->loading_frames : 0;
    const BfReport* report = instance->report = bf_worker_take_report(worker);
    set_live_stage(instance);
    const bool is_pending =
        is_busy || report->is_put_off || bf_controls_are_held(&instance->controls);
    instance->values[BF_PARAM_STATUS] = (float)(is_pending ? BF_FILTER_LOADING : report->status);
    bf_controls_advance(&instance->controls, frames);
    if (instance->phase != BF_INSTANCE_RECALLING) {
        const bool is_steady = !is_pending && report->restores == instance->restores &&
                               bf_controls_are_idle(&instance->controls);
        instance->phase = is_steady ? BF_INSTANCE_STEADY : BF_INSTANCE_CHANGING;
    }
}

// Not in an export, which would then differ from the next one, and lose the history of its engine.
static void watch_period(BfInstance* instance, uint32_t frames)
{
    const bool holds = frames == instance->last_frames && !is_freewheeling(instance);
    instance->steady_looks = holds ? instance->steady_looks + 1 : 1;
    instance->last_frames = frames;
    if (instance->steady_looks == STEADY_LOOKS) {
        bf_instance_follow_host(instance, frames, realtime_priority());
    }
}

// Over about a second, like the player's.
static float measure_building(BfInstance* instance)
{
    const float seconds = (float)instance->unlooked_frames / (float)instance->setup.rate;
    const float spent = (float)bf_worker_take_time(instance->worker) / BF_SECOND;
    instance->unlooked_frames = 0;
    instance->building_load = (instance->building_load + spent) / (1 + seconds);
    return instance->building_load;
}

// About ten times a second.
__attribute__((noinline)) static void look_around(BfInstance* instance, uint32_t frames)
{
    const BfPlayerStatus status = bf_player_status(instance->player);
    const BfDeviceKind device =
        instance->report->is_gpu ? BF_DEVICE_KIND_GPU : BF_DEVICE_KIND_OTHER;
    float* values = instance->values;
    values[BF_PARAM_LATENCY] = (float)status.latency;
    values[BF_PARAM_LOAD] = fminf(100 * (status.load + measure_building(instance)), 100);
    values[BF_PARAM_LATE] = (float)status.stats.late;
    values[BF_PARAM_DEVICE] = (float)(status.stats.device_share > 0 ? device : BF_DEVICE_KIND_CPU);
    values[BF_PARAM_DEVICE_SHARE] = 100 * status.stats.device_share;
    values[BF_PARAM_ROUND_TRIP] = 1000 * status.stats.round_trip;
    values[BF_PARAM_SLACK] = 1000 * status.stats.slack;
    values[BF_PARAM_FAILOVERS] = (float)status.stats.failovers;

    watch_period(instance, frames);
    bf_worker_tend(instance->worker, status.overflows != instance->overflows);
    instance->overflows = status.overflows;
}

BF_HOT bool bf_instance_run(BfInstance* instance, const float* const* inputs, float* const* outputs,
                            uint32_t frames)
{
    const bool has_changes = instance->phase != BF_INSTANCE_STEADY ||
                             bf_exchange_is_fresh(instance->reports) ||
                             inputs_differ(instance, BF_FIRST_INPUT, BF_FIRST_OUTPUT);
    if (has_changes) {
        follow_changes(instance, frames);
    }
    instance->unlooked_frames += frames;
    if (bf_player_process(instance->player, inputs, outputs, frames)) {
        look_around(instance, frames);
    }
    // A host may move or clear an output between calls, so each call writes them all.
#pragma GCC unroll 16
    for (BfParameter parameter = BF_FIRST_OUTPUT; parameter < BF_PARAM_COUNT; ++parameter) {
        *instance->ports[parameter] = instance->values[parameter];
    }
    return has_changes;
}
