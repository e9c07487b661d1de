#include "plugin/logic/instance.h"

#include <math.h>
#include <string.h>

// A host sets a preset's controls after it has restored the state, and may run us in between.
#define RECALL_MS 250U

bool bf_instance_init(BfInstance* instance, const BfSetup* setup)
{
    BfProject* project = bf_project_new(setup);
    if (!project) {
        return false;
    }
    *instance = (BfInstance){
        .convolver = bf_project_convolver(project),
        .reports = bf_project_reports(project),
        .is_starting = true,
        .setup = *setup,
        .project = project,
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
    bf_project_free(instance->project);
}

void bf_instance_connect(BfInstance* instance, BfParameter parameter, float* value)
{
    instance->ports[parameter] = value ? value : &instance->spare[parameter];
}

void bf_instance_activate(BfInstance* instance)
{
    binfold_reset(instance->convolver);
    instance->is_starting = true;
    instance->is_steady = instance->is_recalling = false;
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

// Unless `takes_all`, a value whose port has not moved stays, as that of a preset must. A port that
// is NaN says nothing, and its last value holds.
static void read_ports(BfInstance* instance, bool takes_all)
{
    for (BfParameter parameter = BF_FIRST_INPUT; parameter < BF_FIRST_OUTPUT; ++parameter) {
        const float value = *instance->ports[parameter];
        const bool has_moved = !isnan(value) && inputs_differ(instance, parameter, parameter + 1);
        if (has_moved) {
            instance->values[parameter] = value;
        } else if (!takes_all ||
                   bf_variant_index(instance->setup.variant, parameter) == BF_NO_INDEX) {
            continue;
        }
        const double meant = bf_parameter_meaning(parameter, instance->values[parameter]);
        if (parameter == BF_PARAM_FREEWHEEL) {
            binfold_set_mode(instance->convolver, meant > 0 ? BINFOLD_EXPORT : BINFOLD_LIVE);
        } else if (parameter == BF_PARAM_BUILT_IN && has_moved) {
            bf_request_built_in(bf_project_requests(instance->project), (uint32_t)meant);
        } else {
            binfold_set(instance->convolver, bf_parameters[parameter].param, meant);
        }
    }
}

// A restored state has a copy of the controls, which plays already. Where the controls themselves
// differ, they win: at once for a project, and for a live preset when the host has had time.
__attribute__((noinline)) static void follow_ports(BfInstance* instance, uint32_t frames)
{
    const BfReport* report = instance->report = bf_project_take_report(instance->project);
    bool takes_all = instance->is_starting;
    if (report->restores != instance->restores) {
        instance->restores = report->restores;
        instance->is_recalling = report->restored_live && !instance->is_starting;
        instance->recall_frames = instance->setup.rate * RECALL_MS / 1000;
        takes_all = !instance->is_recalling;
    }
    if (instance->is_recalling) {
        takes_all = instance->recall_frames == 0;
        instance->is_recalling = !takes_all;
        instance->recall_frames -=
            frames < instance->recall_frames ? frames : instance->recall_frames;
    }
    read_ports(instance, takes_all);
    instance->is_starting = false;
    instance->is_steady = !instance->is_recalling;
}

// The report is taken second, so it is never older than the end of a load. Returns true if it is
// new.
BF_WARM __attribute__((noinline)) static bool follow_state(BfInstance* instance)
{
    const BfReport* before = instance->report;
    const BinfoldState state = binfold_state(instance->convolver);
    const BfReport* report = instance->report = bf_project_take_report(instance->project);
    instance->is_steady &= report->restores == instance->restores;
    const BfDeviceKind device = report->is_gpu ? BF_DEVICE_KIND_GPU : BF_DEVICE_KIND_OTHER;
    float* values = instance->values;
    values[BF_PARAM_STATUS] = (float)(state.is_loading ? BF_FILTER_LOADING : report->status);
    values[BF_PARAM_LATENCY] = (float)state.latency;
    values[BF_PARAM_LOAD] = fminf(100 * state.load, 100);
    values[BF_PARAM_LATE] = (float)state.late;
    values[BF_PARAM_DEVICE] = (float)(state.device_share > 0 ? device : BF_DEVICE_KIND_CPU);
    values[BF_PARAM_DEVICE_SHARE] = 100 * state.device_share;
    values[BF_PARAM_ROUND_TRIP] = 1000 * state.round_trip;
    values[BF_PARAM_SLACK] = 1000 * state.slack;
    values[BF_PARAM_FAILOVERS] = (float)state.failovers;
    return report != before;
}

BF_HOT bool bf_instance_run(BfInstance* instance, const float* const* inputs, float* const* outputs,
                            uint32_t frames)
{
    bool has_changes = !instance->is_steady || bf_exchange_is_fresh(instance->reports) ||
                       inputs_differ(instance, BF_FIRST_INPUT, BF_FIRST_OUTPUT);
    if (has_changes) {
        follow_ports(instance, frames);
    }
    if (binfold_process(instance->convolver, inputs, outputs, frames) || has_changes) {
        has_changes |= follow_state(instance);
    }
    // A host may move or clear an output between calls, so each call writes them all.
#pragma GCC unroll 16
    for (BfParameter parameter = BF_FIRST_OUTPUT; parameter < BF_PARAM_COUNT; ++parameter) {
        *instance->ports[parameter] = instance->values[parameter];
    }
    return has_changes;
}
