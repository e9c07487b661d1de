// The audio thread: everything that happens in run() and activate().
#include "plugin/instance.h"

#include "dsp/base/clock.h"

#include <math.h>
#include <sched.h>
#include <string.h>

// Hosts announce one call length and run another. One that holds for this many looks, a tenth of
// a second apart, is the real period; automation and loops split calls differently each time.
#define STEADY_LOOKS 5U

// No host that is paced by a sound card gets this far ahead of the clock.
#define FLAT_OUT_SECONDS 0.25

// A host sets a preset's ports after restore() has returned, and may call run() in between.
#define PRESET_GRACE_MS 250U

static float input_of(const BfInstance* instance, BfPort port)
{
    return bf_port_clamp(port, instance->values[port]);
}

static float gain_of(const BfInstance* instance, BfPort port)
{
    const float level = input_of(instance, port);
    return level > bf_ports[port].minimum ? (float)pow(10, level / 20.0) : 0;
}

// 0 on an ordinary thread. Unlike pthread_getschedparam(), this takes no lock.
static int realtime_priority(void)
{
    struct sched_param parameters = {0};
    return sched_getparam(0, &parameters) == 0 ? parameters.sched_priority : 0;
}

void bf_instance_follow_host(BfInstance* instance, uint32_t block, int audio_priority)
{
    block = block > 0 ? block : instance->block;
    const int priority = audio_priority > 0 ? audio_priority - 1 : instance->worker_priority;
    if (block != instance->block || priority != instance->worker_priority) {
        instance->block = block;
        instance->worker_priority = priority;
        bf_loader_ask_plan(instance->loader, block, priority);
        instance->loader_has_work = true;
        instance->needs_care = true;
    }
}

// Compares bits, so that a NaN equals itself.
static bool inputs_differ(const BfInstance* instance, BfPort first, BfPort end)
{
    uint32_t difference = 0;
#pragma GCC unroll 32
    for (BfPort port = first; port < end; ++port) {
        uint32_t now;
        uint32_t before;
        memcpy(&now, instance->ports[port], sizeof now);
        memcpy(&before, &instance->values[port], sizeof before);
        difference |= now ^ before;
    }
    return difference != 0;
}

static void take_report(BfInstance* instance)
{
    instance->report = bf_loader_take_report(instance->loader);
    bf_messenger_notice(&instance->messenger, instance->report);
    instance->has_messages = true;
}

static void read_mix(BfInstance* instance, bool is_opening)
{
    if (instance->has_run && !inputs_differ(instance, BF_FIRST_INPUT, BF_FIRST_SETTING)) {
        return;
    }
    for (BfPort port = BF_FIRST_INPUT; port < BF_FIRST_SETTING; ++port) {
        instance->values[port] = *instance->ports[port];
    }
    if (is_opening) {
        bf_player_reset(instance->player); // so that a project's gains need no ramp
    }
    bf_player_set_mix(instance->player, (BfMix){
                                            .wet = gain_of(instance, BF_PORT_WET),
                                            .dry = gain_of(instance, BF_PORT_DRY),
                                            .bypass = input_of(instance, BF_PORT_ENABLED) == 0,
                                        });
}

static void read_settings(BfInstance* instance)
{
    BfSettings settings = instance->settings;
    for (BfPort port = BF_FIRST_SETTING; port < BF_FIRST_OUTPUT; ++port) {
        if (!instance->grace_frames || inputs_differ(instance, port, port + 1)) {
            instance->values[port] = *instance->ports[port];
            settings.values[port] = input_of(instance, port);
        }
    }
    if (instance->must_ask ||
        bf_settings_compare(&instance->settings, &settings) != BF_REDO_NOTHING) {
        instance->settings = settings;
        instance->must_ask = false;
        bf_loader_ask_settings(instance->loader, &settings);
        instance->loader_has_work = true;
    }
}

static void read_freewheel(BfInstance* instance)
{
    const bool is_freewheeling = input_of(instance, BF_PORT_FREEWHEEL) > 0;
    if (is_freewheeling != instance->is_freewheeling) {
        instance->is_freewheeling = is_freewheeling;
        bf_player_set_freewheel(instance->player, is_freewheeling);
        if (is_freewheeling) {
            bf_loader_ask_device(instance->loader);
        }
    }
}

// Whether audio must wait for the filter that is being built. On stage it never does: the old
// filter plays on. But a project's first frame has no old filter, and a render has no deadline.
static bool must_wait(BfInstance* instance, bool is_opening, uint32_t frames)
{
    if (is_opening || instance->is_freewheeling ||
        (instance->is_activated && realtime_priority() == 0)) {
        return true;
    }
    const uint64_t now = bf_now();
    if (!instance->is_loading) {
        instance->loading_since = now;
        instance->loading_frames = 0;
    }
    const double ahead = (double)instance->loading_frames / instance->rate -
                         (double)(now - instance->loading_since) / BF_SECOND;
    instance->loading_frames += frames;
    return ahead > FLAT_OUT_SECONDS;
}

// Returns true if this call is the first of a project, rather than of a preset chosen on stage.
static bool follow_restores(BfInstance* instance)
{
    if (bf_exchange_is_fresh(instance->reports)) {
        take_report(instance);
    }
    const BfReport* report = instance->report;
    if (report->restores == instance->restores) {
        return !instance->has_run;
    }
    // A state's settings are only a forecast of the ports, which have the last word.
    instance->restores = report->restores;
    instance->settings = report->settings;
    // Our last request may yet land on top of the state, so another must follow it.
    instance->must_ask = instance->is_loading;
    const bool is_opening = !instance->has_run || instance->is_activated || !report->restored_live;
    instance->grace_frames = is_opening ? 0 : instance->rate * PRESET_GRACE_MS / 1000;
    return is_opening;
}

// The long way, for a call in which something has changed.
static void attend(BfInstance* instance, uint32_t frames)
{
    const bool is_opening = follow_restores(instance);
    if (instance->is_activated) {
        bf_instance_follow_host(instance, 0, realtime_priority());
    }
    bf_loader_set_opening(instance->loader, is_opening);
    read_mix(instance, is_opening);
    read_settings(instance);
    if (instance->control && instance->control->atom.size > sizeof instance->control->body) {
        instance->loader_has_work |= bf_messenger_receive(&instance->messenger, instance->control);
        instance->has_messages = true;
    }
    read_freewheel(instance);

    if (bf_loader_is_busy(instance->loader) && must_wait(instance, is_opening, frames)) {
        bf_loader_wait(instance->loader);
    } else if (instance->loader_has_work) {
        bf_loader_wake(instance->loader);
    }
    instance->loader_has_work = false;
    instance->is_loading = bf_loader_is_busy(instance->loader);
    if (bf_exchange_is_fresh(instance->reports)) {
        take_report(instance);
    }
    instance->values[BF_PORT_STATUS] =
        (float)(instance->is_loading ? BF_FILTER_LOADING : instance->report->status);
    instance->needs_care = instance->is_loading || instance->grace_frames ||
                           instance->report->restores != instance->restores;
    instance->grace_frames -= frames < instance->grace_frames ? frames : instance->grace_frames;
    instance->has_run = true;
    instance->is_activated = false;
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
    values[BF_PORT_LATENCY] = (float)status.latency;
    values[BF_PORT_LOAD] = 100 * status.load;
    values[BF_PORT_LATE] = (float)status.stats.late;
    values[BF_PORT_DEVICE] = (float)(status.stats.device_share > 0 ? device : BF_DEVICE_KIND_CPU);
    values[BF_PORT_DEVICE_SHARE] = 100 * status.stats.device_share;
    values[BF_PORT_ROUND_TRIP] = 1000 * status.stats.round_trip;
    values[BF_PORT_SLACK] = 1000 * status.stats.slack;
    values[BF_PORT_FAILOVERS] = (float)status.stats.failovers;

    watch_period(instance, frames);
    if (bf_loader_wants_tending(instance->loader)) {
        bf_loader_wake(instance->loader);
    }
}

static void write_notify(BfInstance* instance, uint32_t frames)
{
    // The host leaves the buffer's capacity where the sequence's size goes.
    LV2_Atom_Sequence* notify = instance->notify;
    const uint32_t capacity = notify ? notify->atom.size : 0;
    if (capacity >= sizeof notify->body) {
        *notify = (LV2_Atom_Sequence){{sizeof notify->body, instance->sequence_type}, {0, 0}};
    } else {
        notify = NULL;
    }
    if (instance->has_messages) {
        instance->has_messages =
            bf_messenger_send(&instance->messenger, instance->report, notify, capacity, frames);
    }
}

void bf_instance_run(LV2_Handle handle, uint32_t frames)
{
    BfInstance* instance = handle;
    if (instance->is_unwired) {
        frames = 0;
    }
    const LV2_Atom_Sequence* control = instance->control;
    if (instance->needs_care || bf_exchange_is_fresh(instance->reports) ||
        (control && control->atom.size > sizeof control->body) ||
        inputs_differ(instance, BF_FIRST_INPUT, BF_FIRST_OUTPUT)) {
        attend(instance, frames);
    }
    if (bf_player_process(instance->player, instance->inputs, instance->outputs, frames)) {
        look_around(instance, frames);
    }
    // A host may move or clear an output between calls, so each call writes them all.
#pragma GCC unroll 16
    for (BfPort port = BF_FIRST_OUTPUT; port < BF_PORT_AUDIO; ++port) {
        *instance->ports[port] = instance->values[port];
    }
    write_notify(instance, frames);
}

void bf_instance_activate(LV2_Handle handle)
{
    BfInstance* instance = handle;
    bf_player_reset(instance->player);
    instance->is_activated = true;
    instance->grace_frames = 0;
    instance->needs_care = true;
    // A host may have emptied its worker's queue while we were not active.
    instance->loader_has_work |= instance->is_loading;
}
