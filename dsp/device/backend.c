#include "dsp/device/backend.h"

#include "dsp/base/fork.h"
#include "dsp/base/memory.h"
#include "dsp/cpu/kernels.h"
#include "dsp/device/remote.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define MILLION 1e6
#define MOST_COUNTED 16.0 // cores: more decides nothing

// What others must have given back before another engine is worth building.
#define MORE_TIME 0.05
#define MORE_MEMORY 0.1

// Millionths of a core, in the live instances under `auto` that a GPU could relieve.
BF_PER_PROCESS static _Atomic uint64_t process_load;

// A bit for each thing that is awaited.
enum {
    AWAITS_NEWS = 1,  // the helper starts or ends
    AWAITS_REST = 2,  // the device's rest after a setback is over
    AWAITS_ROOM = 4,  // others give back some of the device
    AWAITS_CROWD = 8, // the process as a whole has work for a device, and one is ready
};

// What would make a backend choose otherwise, in a form that the audio thread can look at. All
// zeros awaits nothing. One thread at a time sets it.
typedef struct {
    _Atomic uint32_t awaits;
    _Atomic BfSupervisorNews seen;
    _Atomic bool overdue; // an engine has given the device up
    _Atomic float load;   // with `memory`, what others had taken of the device
    _Atomic uint64_t memory;
    uint32_t counted; // millionths of a core: this backend's part of the process's load
} Watch;

struct BfBackend {
    int index;
    BfSupervisor* supervisor;
    bool holding;
    bool gpu_only; // of the hold
    // The device that was last seen, which is not started again only to be left idle.
    BfDevice known;
    uint64_t last_helper; // the start time of the one that had the last engine
    Watch watch;
};

// One call of bf_backend_build().
typedef struct {
    const BfResponse* response;
    const BfBuildRequest* request;
    BfDimensions dimensions;
    BfPlanRequest plan_request;
    BfPlan cpu_plan;
    BfEngineOptions options;
    BfEngine* engine;
    BfChoice choice;
    bool is_beyond_cpu;
    bool is_light;     // alone it would not repay a GPU
    bool wants_device; // now, or when it is to be had
    uint32_t awaits;   // as in Watch
} Build;

// Makes `cores` the backend's part, and returns the whole process's load.
static double count_load(Watch* watch, double cores)
{
    const uint32_t part = (uint32_t)(fmin(cores, MOST_COUNTED) * MILLION);
    const uint64_t change = (uint64_t)part - watch->counted;
    const uint64_t all = atomic_fetch_add(&process_load, change) + change;
    watch->counted = part;
    return (double)all / MILLION;
}

BfBackend* bf_backend_new(int device)
{
    BfBackend* backend = calloc(1, sizeof *backend);
    if (backend) {
        backend->index = device;
        backend->supervisor = bf_supervisor_for(device);
    }
    return backend;
}

// Engines that are still on the device have holds of their own.
static void let_go(BfBackend* backend)
{
    if (backend->holding) {
        bf_supervisor_release(backend->supervisor);
    }
    backend->holding = false;
}

void bf_backend_withdraw(BfBackend* backend)
{
    backend->watch.awaits = 0;
    count_load(&backend->watch, 0);
    let_go(backend);
}

void bf_backend_free(BfBackend* backend)
{
    if (backend) {
        bf_backend_withdraw(backend);
        free(backend);
    }
}

static BfStatus hold(BfBackend* backend, bool gpu_only, BfError* error)
{
    if (!backend->supervisor) {
        return bf_no_such_device(backend->index, error);
    }
    if (backend->holding && backend->gpu_only == gpu_only) {
        return BF_OK;
    }
    BF_TRY(bf_supervisor_hold(backend->supervisor, gpu_only, error));
    let_go(backend);
    backend->holding = true;
    backend->gpu_only = gpu_only;
    return BF_OK;
}

static BfPlanRequest offering(const Build* build, const BfDeviceCosts* costs)
{
    const BfBuildRequest* request = build->request;
    BfPlanRequest offer = build->plan_request;
    offer.device = costs;
    offer.prefer_device = request->kind == BF_BACKEND_OPENCL;
    offer.no_standby =
        build->is_beyond_cpu || (offer.prefer_device && request->mode == BINFOLD_OFFLINE);
    return offer;
}

static BfPlan plan_alone(const Build* build, const BfDeviceCosts* costs)
{
    const BfPlanRequest offer = offering(build, costs);
    return bf_plan(&build->dimensions, &offer);
}

// Says why the plan does or does not use the device, and returns whether it does.
static bool explain(Build* build, const BfDevice* device, const BfPlan* plan)
{
    bf_explain_plan(plan, &build->cpu_plan, build->dimensions.length, device,
                    build->request->kind == BF_BACKEND_OPENCL, &build->choice);
    return plan->device.memory > 0;
}

// Live, light instances count together, as far as even a very good GPU would be of use to them.
static bool repays_a_gpu(BfBackend* backend, Build* build)
{
    static const BfDeviceCosts very_good = {.round_trip = 2e-4, .host_job = 2e-5};
    build->is_light = bf_is_light_work(&build->cpu_plan, build->request->frames, &build->choice);
    const bool counts = build->request->mode == BINFOLD_LIVE &&
                        (!build->is_light || plan_alone(build, &very_good).device.memory);
    const double all = count_load(&backend->watch, counts ? build->cpu_plan.load : 0);
    build->awaits = counts && backend->supervisor ? AWAITS_CROWD : 0;
    return !build->is_light || (counts && all >= BF_LIGHT_LOAD);
}

static bool wants_device(BfBackend* backend, Build* build)
{
    const BfBuildRequest* request = build->request;
    const bool is_auto = request->kind == BF_BACKEND_AUTO;
    if (!is_auto) {
        count_load(&backend->watch, 0);
    }
    if (request->kind == BF_BACKEND_CPU) {
        bf_choice_say(&build->choice, false, "the CPU was asked for");
        return false;
    }
    if (is_auto && !repays_a_gpu(backend, build)) {
        return false;
    }
    build->awaits = 0;
    const BfDevice* known = &backend->known;
    if (request->mode == BINFOLD_OFFLINE || !known->name[0] || (is_auto && !known->is_gpu)) {
        return true;
    }
    const BfPlan plan = plan_alone(build, &known->costs);
    return explain(build, known, &plan);
}

static bool insists(const BfBuildRequest* request)
{
    return request->kind == BF_BACKEND_OPENCL && request->mode == BINFOLD_OFFLINE;
}

// The taps, the engine and what the helper takes for it are checked together.
static BfStatus build_on_device(Build* build, BfRemote* remote, const BfPlan* plan, BfError* error)
{
    uint64_t bytes = plan->memory;
    for (uint32_t f = 0; f < build->response->fir_count; ++f) {
        bytes += build->response->firs[f].length * sizeof(float);
    }
    BfEngineOptions options = build->options;
    options.device = &remote->device;
    options.standby = !offering(build, NULL).no_standby;
    options.is_impatient = build->request->mode != BINFOLD_OFFLINE;
    BF_TRY(bf_memory_check_all(bytes, "the filter", error));
    BF_TRY(bf_engine_new(build->response, plan, &options, &build->engine, error));
    build->choice.on_device = true;
    build->choice.is_gpu = remote->device.is_gpu;
    build->choice.has_standby = options.standby;
    snprintf(build->choice.device, sizeof build->choice.device, "%s", remote->device.name);
    return BF_OK;
}

// True if the filter cannot be played with what is left of the device, but could with all of it.
static bool must_wait_for_room(const Build* build, const BfRemote* remote, const BfPlan* plan)
{
    const uint32_t threads = build->plan_request.threads;
    if (build->request->mode != BINFOLD_LIVE || !plan->is_cramped ||
        !bf_is_beyond_cpu(plan, threads)) {
        return false;
    }
    const BfPlan alone = plan_alone(build, &remote->device.costs);
    return !bf_is_beyond_cpu(&alone, threads);
}

static BfStatus use_remote(BfBackend* backend, Build* build, BfRemote* remote, BfError* error)
{
    BfDeviceShare taken;
    const BfPlan plan =
        bf_remote_plan(remote, &build->dimensions, offering(build, &remote->device.costs), &taken);
    backend->watch.load = (float)taken.load;
    backend->watch.memory = taken.memory;
    build->awaits |= plan.is_cramped ? AWAITS_ROOM : 0;
    if (must_wait_for_room(build, remote, &plan)) {
        return BF_FAIL(error, BF_OVER_LIMIT, "other filters have taken %s", remote->device.name);
    }
    if (!explain(build, &remote->device, &plan)) {
        build->wants_device = plan.is_cramped && taken.memory;
        return BF_OK;
    }
    remote->priority = build->request->worker_priority;
    const BfStatus status = build_on_device(build, remote, &plan, error);
    if (status != BF_OK && status != BF_OVER_LIMIT) {
        bf_supervisor_set_back(backend->supervisor, error);
        build->awaits |= AWAITS_REST;
    }
    return status;
}

static BfStatus use_helper(BfBackend* backend, Build* build, const BfSupervisorView* view,
                           BfError* error)
{
    BfHelper* helper = view->helper;
    const BfOpenclInfo* info = &helper->info;
    if (build->request->kind == BF_BACKEND_AUTO && info->type != BF_OPENCL_GPU) {
        return BF_FAIL(error, BF_NO_DEVICE, "%s is not a GPU", info->name);
    }
    backend->known = (BfDevice){.is_gpu = info->type == BF_OPENCL_GPU};
    backend->known.costs = helper->findings.costs;
    snprintf(backend->known.name, sizeof backend->known.name, "%s", info->name);
    if (view->is_resting && !insists(build->request)) {
        build->awaits |= AWAITS_REST;
        return BF_FAIL(error, BF_DEVICE_FAILED, "%s", view->error.message);
    }
    BfRemote* remote = bf_remote_new(backend->supervisor, helper, &backend->watch.overdue);
    if (!remote) {
        return BF_FAIL_MEMORY(error);
    }
    backend->last_helper = helper->started;
    const BfStatus status = use_remote(backend, build, remote, error);
    bf_remote_close(remote);
    return status;
}

// Leaves either an engine, or a reason to use the CPU, or a failure.
static BfStatus try_device(BfBackend* backend, Build* build, bool was_late, BfError* error)
{
    const BfBuildRequest* request = build->request;
    BfStatus status = hold(backend, request->kind == BF_BACKEND_AUTO, error);
    if (status != BF_OK) {
        build->wants_device = false;
        return status;
    }
    if (was_late) {
        bf_supervisor_note_lateness(backend->supervisor, backend->last_helper);
    }
    if (insists(request)) {
        bf_supervisor_hurry(backend->supervisor);
    }
    BfSupervisorView view;
    bf_supervisor_look(backend->supervisor, request->mode == BINFOLD_OFFLINE, &view);
    backend->watch.seen = view.news;
    build->awaits = AWAITS_NEWS;

    if (view.state == BF_SUPERVISOR_READY) {
        status = use_helper(backend, build, &view, error);
        bf_helper_release(view.helper);
    } else if (view.state != BF_SUPERVISOR_STARTING) {
        status = BF_FAIL(error, view.status, "%s", view.error.message);
    } else if (build->is_light) {
        // On most machines none will be found, and then this engine need not be built again.
        build->awaits = AWAITS_CROWD;
        bf_choice_say(&build->choice, false,
                      "it stays here unless a GPU is found to relieve all instances together");
    } else {
        build->choice.is_waiting = true;
        bf_choice_say(&build->choice, false, "%s",
                      backend->gpu_only ? "a GPU is being looked for" : "OpenCL is starting");
    }
    return status;
}

static void explain_fallback(Build* build, BfStatus status, const BfError* failure)
{
    const BfBuildRequest* request = build->request;
    const bool is_fault = status != BF_NO_DEVICE;
    const bool retries = request->mode != BINFOLD_OFFLINE && build->wants_device && is_fault;
    bf_choice_say(&build->choice, is_fault || request->kind == BF_BACKEND_OPENCL, "%.360s%s",
                  failure->message,
                  retries && status != BF_OVER_LIMIT ? "; the device will be tried again" : "");
}

static Build begin_build(const BfResponse* response, const BfBuildRequest* request)
{
    Build build = {
        .response = response,
        .request = request,
        .dimensions = bf_dimensions_to_move(response, request->reach),
        .plan_request.block = request->block,
        .plan_request.latency = request->latency,
        .plan_request.frames = request->frames,
        .plan_request.threads = request->threads ? request->threads : bf_core_count(),
        .options = {.worker_priority = request->worker_priority,
                    .stagger = request->stagger,
                    .has_retired = request->has_retired},
    };
    build.options.build_threads = build.plan_request.threads;
    build.cpu_plan = bf_plan(&build.dimensions, &build.plan_request);
    if (request->is_roomy) {
        bf_plan_room(&build.cpu_plan, &build.dimensions, bf_response_sounding_length(response));
    }
    build.is_beyond_cpu = request->mode != BINFOLD_EXPORT &&
                          bf_is_beyond_cpu(&build.cpu_plan, build.plan_request.threads);
    snprintf(build.choice.device, sizeof build.choice.device, "CPU (%s)", bf_kernels_best()->name);
    return build;
}

// An engine that the CPU could never run would only stall the host, so while there is hope of a
// device it has no stages. `status` is the device's.
static BfStatus build_on_cpu(Build* build, BfStatus status, BfError* error)
{
    const bool has_hope = status == BF_OVER_LIMIT ? build->awaits & AWAITS_ROOM
                          : status == BF_OK       ? build->choice.is_waiting
                                                  : status != BF_NO_DEVICE;
    build->choice.is_silent =
        build->is_beyond_cpu && build->request->mode == BINFOLD_LIVE && has_hope;
    if (build->request->has_cpu_engine && !build->choice.is_silent) {
        return BF_OK;
    }
    const BfPlan* plan = &build->cpu_plan;
    const BfPlan silence = {plan->rate, plan->block, .latency = plan->latency};
    build->options.is_broken = build->choice.is_silent;
    return bf_engine_new(build->response, build->choice.is_silent ? &silence : plan,
                         &build->options, &build->engine, error);
}

BfStatus bf_backend_build(BfBackend* backend, const BfResponse* response,
                          const BfBuildRequest* request, BfEngine** engine, BfChoice* choice,
                          BfError* error)
{
    *engine = NULL;
    Build build = begin_build(response, request);
    const bool was_late = atomic_exchange(&backend->watch.overdue, false);
    build.wants_device = wants_device(backend, &build);
    BfError failure;
    BfStatus status = build.wants_device ? try_device(backend, &build, was_late, &failure) : BF_OK;
    // Also if this build fails, so that what prompted it does not prompt the next at once.
    backend->watch.awaits = request->mode != BINFOLD_OFFLINE ? build.awaits : 0;
    if (status != BF_OK) {
        if (insists(request)) {
            return BF_FAIL(error, status, "%s", failure.message);
        }
        explain_fallback(&build, status, &failure);
    }
    status = build.engine ? BF_OK : build_on_cpu(&build, status, error);
    if (status != BF_OK) {
        return status;
    }
    if (request->mode != BINFOLD_OFFLINE) {
        bf_warn_of_overload(&build.cpu_plan,
                            build.engine ? bf_engine_plan(build.engine) : &build.cpu_plan,
                            build.plan_request.threads, &build.choice);
        // Off stage the helper is kept, for the next file of a batch.
        if (!build.wants_device) {
            backend->watch.awaits &= AWAITS_CROWD;
            let_go(backend);
        }
    }
    *engine = build.engine;
    *choice = build.choice;
    return BF_OK;
}

// What is taken now includes the backend's own share, which its next engine could not use either.
static bool has_more_room(const Watch* watch, BfSupervisor* supervisor)
{
    const BfDeviceShare taken = bf_ledger_taken(bf_supervisor_ledger(supervisor));
    return taken.load + MORE_TIME < watch->load ||
           (double)taken.memory < (1 - MORE_MEMORY) * (double)watch->memory;
}

BF_WARM bool bf_backend_wants_rebuild(const BfBackend* backend)
{
    const Watch* watch = &backend->watch;
    BfSupervisor* supervisor = backend->supervisor;
    const uint32_t awaits = watch->awaits;
    if (!awaits) {
        return false;
    }
    // A device that rests takes no engine, so building then would only drive one off it.
    const bool wants_device =
        awaits & AWAITS_REST || (awaits & AWAITS_ROOM && has_more_room(watch, supervisor)) ||
        (awaits & AWAITS_CROWD && (double)process_load / MILLION >= BF_LIGHT_LOAD);
    return watch->overdue ||
           (awaits & AWAITS_NEWS && watch->seen != bf_supervisor_news(supervisor)) ||
           (wants_device && bf_supervisor_is_usable(supervisor));
}
