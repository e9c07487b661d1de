#include "dsp/device/reasons.h"

#include "dsp/base/memory.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

// Offline, the seconds that starting a driver may take; and the seconds for each second of audio
// below which reading and writing set the pace.
#define LIGHT_RENDER 2.0
#define LIGHT_TIME 0.004
// The part of its cores that a live plan may take, with the host's own work beside it.
#define FULL_LOAD 0.85
// How much faster than the cost model's a core may be.
#define FASTEST_CORE 2.0

void bf_choice_say(BfChoice* choice, bool is_warning, const char* format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(choice->reason, sizeof choice->reason, format, arguments);
    va_end(arguments);
    choice->is_warning = is_warning;
}

bool bf_is_light_work(const BfPlan* cpu, uint64_t frames, BfChoice* choice)
{
    if (cpu->block) {
        if (cpu->load >= BF_LIGHT_LOAD) {
            return false;
        }
        bf_choice_say(choice, false, "about %.1f%% of a core is too little work to repay a GPU",
                      100 * cpu->load);
        return true;
    }
    const double seconds = cpu->time * (double)frames / cpu->rate;
    if (cpu->time >= LIGHT_TIME && (!frames || seconds >= LIGHT_RENDER)) {
        return false;
    }
    bf_choice_say(choice, false, "the render is too little work to repay starting a GPU");
    return true;
}

static void __attribute__((format(printf, 2, 3)))
add_to_reason(BfChoice* choice, const char* format, ...)
{
    const size_t said = strlen(choice->reason);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(choice->reason + said, sizeof choice->reason - said, format, arguments);
    va_end(arguments);
}

static void explain_used(const BfPlan* plan, const BfPlan* cpu, uint32_t taps, bool was_asked_for,
                         BfChoice* choice)
{
    if (was_asked_for) {
        bf_choice_say(choice, false, "OpenCL was asked for, and takes %.0f%% of the taps",
                      100 * bf_plan_device_share(plan, taps));
    } else if (cpu->block) {
        bf_choice_say(choice, false,
                      "by its measured costs the GPU cuts the load from %.0f%% of a core to %.0f%%",
                      100 * cpu->load, 100 * plan->load);
    } else {
        bf_choice_say(choice, false,
                      "by its measured costs the GPU is %.1f times as fast as the CPU",
                      cpu->time / plan->time);
    }
    if (plan->is_cramped) {
        add_to_reason(choice, "; it has no room for more");
    }
}

void bf_explain_plan(const BfPlan* plan, const BfPlan* cpu, uint32_t taps, const BfDevice* device,
                     bool was_asked_for, BfChoice* choice)
{
    const double milliseconds = 1000 * device->costs.round_trip;
    if (plan->device.memory) {
        explain_used(plan, cpu, taps, was_asked_for, choice);
    } else if (!taps) {
        bf_choice_say(choice, false, "the filter is silent");
    } else if (plan->is_cramped) {
        bf_choice_say(choice, false, "%s has no room for any of this filter", device->name);
    } else if (!cpu->block) {
        bf_choice_say(choice, false, "by its measured costs %s is slower than the CPU",
                      device->name);
    } else if (was_asked_for) {
        bf_choice_say(choice, false,
                      "%s could not finish any part of this filter in time (its round trip is "
                      "%.1f ms); more latency may let it",
                      device->name, milliseconds);
    } else {
        bf_choice_say(
            choice, false,
            "by its measured costs %s would not lower the load (its round trip is %.1f ms)",
            device->name, milliseconds);
    }
}

bool bf_is_beyond_cpu(const BfPlan* plan, uint32_t threads)
{
    return (plan->block && plan->load > FASTEST_CORE * threads) ||
           bf_memory_check(plan->memory, "", NULL) != BF_OK;
}

static bool warn_of_load(const BfPlan* plan, uint32_t threads, const char* when, const char* what,
                         BfChoice* choice)
{
    const bool is_head = plan->callback_load > FULL_LOAD; // which no other core can help with
    if (!plan->block || (!is_head && plan->load <= FULL_LOAD * threads)) {
        return false;
    }
    add_to_reason(choice,
                  "; %sthe CPU cannot carry %s in real time: %s needs about %.1f cores and has %u",
                  when, what, is_head ? "the audio thread" : "it",
                  is_head ? plan->callback_load : plan->load, is_head ? 1 : threads);
    choice->is_warning = true;
    return true;
}

void bf_warn_of_overload(const BfPlan* cpu, const BfPlan* used, uint32_t threads, BfChoice* choice)
{
    if (choice->is_silent) {
        add_to_reason(choice,
                      "; the filter is silent meanwhile, since the CPU could never carry it");
        choice->is_warning = true;
    } else if (!choice->on_device) {
        warn_of_load(cpu, threads, "", "this filter", choice);
    } else if (warn_of_load(used, threads, "", "its part of this filter", choice)) {
        return;
    } else if (choice->has_standby) {
        warn_of_load(cpu, threads, "if the device fails, ", "this filter", choice);
    } else {
        add_to_reason(
            choice,
            "; if the device fails the filter falls silent, since the CPU could never carry it");
        choice->is_warning = true;
    }
}
