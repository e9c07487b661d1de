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
        .settings = bf_settings_initial(),
        .setup = *setup,
        .worker = worker,
    };
    for (BfParameter parameter = BF_FIRST_INPUT; parameter < BF_PARAM_COUNT; ++parameter) {
        instance->spare[parameter] = bf_parameters[parameter].initial;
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
    instance->controls[parameter] = value ? value : &instance->spare[parameter];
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
    bf_worker_ask_origin(instance->worker, kind == BF_TEXT_PRESET, name);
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

static bool is_loading(const BfInstance* instance)
{
    return instance->values[BF_PARAM_STATUS] == BF_FILTER_LOADING;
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

// Compares bits, so that a NaN equals itself.
static bool inputs_differ(const BfInstance* instance, BfParameter first, BfParameter end)
{
    uint32_t difference = 0;
#pragma GCC unroll 64
    for (BfParameter parameter = first; parameter < end; ++parameter) {
        uint32_t now;
        uint32_t before;
        memcpy(&now, instance->controls[parameter], sizeof now);
        memcpy(&before, &instance->values[parameter], sizeof before);
        difference |= now ^ before;
    }
    return difference != 0;
}

static void read_mix(BfInstance* instance, bool is_opening)
{
    const bool was_freewheeling = input_of(instance, BF_PARAM_FREEWHEEL) > 0;
    bool has_moved = instance->phase == BF_INSTANCE_NEW;
    for (BfParameter parameter = BF_FIRST_INPUT; parameter < BF_FIRST_OUTPUT; ++parameter) {
        if (!bf_is_setting(parameter)) {
            has_moved |= inputs_differ(instance, parameter, parameter + 1);
            instance->values[parameter] = *instance->controls[parameter];
        }
    }
    if (!has_moved) {
        return;
    }
    if (is_opening) {
        bf_player_reset(instance->player); // so that a project's gains need no ramp
    }
    bf_player_set_mix(instance->player, (BfMix){
                                            .wet = gain_of(instance, BF_PARAM_WET),
                                            .dry = gain_of(instance, BF_PARAM_DRY),
                                            .bypass = input_of(instance, BF_PARAM_ENABLED) == 0,
                                        });
    const bool is_freewheeling = input_of(instance, BF_PARAM_FREEWHEEL) > 0;
    bf_player_set_freewheel(instance->player, is_freewheeling);
    if (is_freewheeling && !was_freewheeling) {
        bf_worker_ask_device(instance->worker);
    }
}

// While a preset is recalled, a control that has not moved keeps the preset's value.
static void read_settings(BfInstance* instance, bool must_ask)
{
    BfSettings settings = instance->settings;
    for (BfParameter parameter = BF_FIRST_INPUT; parameter < BF_FIRST_OUTPUT; ++parameter) {
        if (bf_is_setting(parameter) && (instance->phase != BF_INSTANCE_RECALLING ||
                                         inputs_differ(instance, parameter, parameter + 1))) {
            instance->values[parameter] = *instance->controls[parameter];
            settings.values[parameter] = input_of(instance, parameter);
        }
    }
    if (must_ask || bf_settings_compare(&instance->settings, &settings) >= BF_EFFECT_ENGINE) {
        instance->settings = settings;
        bf_worker_ask_settings(instance->worker, &settings);
    }
}

// Whether audio must wait for the filter that is being built. On stage it never does: the old
// filter plays on. But a project's first frame has no old filter, and a render has no deadline.
static bool must_wait(BfInstance* instance, bool is_opening, uint32_t frames)
{
    if (is_opening || input_of(instance, BF_PARAM_FREEWHEEL) > 0 ||
        (is_starting(instance) && realtime_priority() == 0)) {
        return true;
    }
    const uint64_t now = bf_now();
    if (!is_loading(instance)) {
        instance->loading_since = now;
        instance->loading_frames = 0;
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
    instance->settings = report->settings;
    if (is_starting(instance)) {
        return true;
    }
    instance->phase = report->restored_live ? BF_INSTANCE_RECALLING : BF_INSTANCE_CHANGING;
    instance->recall_frames = instance->setup.rate * RECALL_MS / 1000;
    return !report->restored_live;
}

static BfInstancePhase next_phase(BfInstance* instance, uint32_t frames)
{
    if (instance->phase == BF_INSTANCE_RECALLING) {
        if (instance->recall_frames <= frames) {
            return BF_INSTANCE_CHANGING; // for one more reading of the controls
        }
        instance->recall_frames -= frames;
        return BF_INSTANCE_RECALLING;
    }
    return is_loading(instance) || instance->report->restores != instance->restores
               ? BF_INSTANCE_CHANGING
               : BF_INSTANCE_STEADY;
}

// For a call in which something has changed.
static void follow_changes(BfInstance* instance, uint32_t frames)
{
    BfWorker* worker = instance->worker;
    instance->report = bf_worker_take_report(worker);
    const bool is_restored = instance->report->restores != instance->restores;
    const bool is_opening =
        is_restored ? take_restore(instance) : instance->phase == BF_INSTANCE_NEW;
    if (is_starting(instance)) {
        bf_instance_follow_host(instance, 0, realtime_priority());
    }
    read_mix(instance, is_opening);
    // A request from before the restore may still be served after it, so another must follow.
    read_settings(instance, is_restored && is_loading(instance));
    bf_worker_submit(worker, is_opening);
    if (bf_worker_is_busy(worker) && must_wait(instance, is_opening, frames)) {
        bf_worker_wait(worker);
    }

    const bool is_busy = bf_worker_is_busy(worker);
    instance->report = bf_worker_take_report(worker);
    instance->values[BF_PARAM_STATUS] =
        (float)(is_busy ? BF_FILTER_LOADING : instance->report->status);
    instance->phase = next_phase(instance, frames);
}

static void watch_period(BfInstance* instance, uint32_t frames)
{
    instance->steady_looks = frames == instance->last_frames ? instance->steady_looks + 1 : 1;
    instance->last_frames = frames;
    if (instance->steady_looks == STEADY_LOOKS) {
        bf_instance_follow_host(instance, frames, realtime_priority());
    }
}

// About ten times a second.
static void look_around(BfInstance* instance, uint32_t frames)
{
    const BfPlayerStatus status = bf_player_status(instance->player);
    const BfDeviceKind device =
        instance->report->is_gpu ? BF_DEVICE_KIND_GPU : BF_DEVICE_KIND_OTHER;
    float* values = instance->values;
    values[BF_PARAM_LATENCY] = (float)status.latency;
    values[BF_PARAM_LOAD] = 100 * status.load;
    values[BF_PARAM_LATE] = (float)status.stats.late;
    values[BF_PARAM_DEVICE] = (float)(status.stats.device_share > 0 ? device : BF_DEVICE_KIND_CPU);
    values[BF_PARAM_DEVICE_SHARE] = 100 * status.stats.device_share;
    values[BF_PARAM_ROUND_TRIP] = 1000 * status.stats.round_trip;
    values[BF_PARAM_SLACK] = 1000 * status.stats.slack;
    values[BF_PARAM_FAILOVERS] = (float)status.stats.failovers;

    watch_period(instance, frames);
    bf_worker_tend(instance->worker);
}

bool bf_instance_run(BfInstance* instance, const float* const* inputs, float* const* outputs,
                     uint32_t frames)
{
    const bool has_changes = instance->phase != BF_INSTANCE_STEADY ||
                             bf_exchange_is_fresh(instance->reports) ||
                             inputs_differ(instance, BF_FIRST_INPUT, BF_FIRST_OUTPUT);
    if (has_changes) {
        follow_changes(instance, frames);
    }
    if (bf_player_process(instance->player, inputs, outputs, frames)) {
        look_around(instance, frames);
    }
    // A host may move or clear an output between calls, so each call writes them all.
#pragma GCC unroll 16
    for (BfParameter parameter = BF_FIRST_OUTPUT; parameter < BF_PARAM_COUNT; ++parameter) {
        *instance->controls[parameter] = instance->values[parameter];
    }
    return has_changes;
}
