#include "dsp/device/backend.h"

#include "dsp/base/clock.h"
#include "dsp/cpu/kernels.h"
#include "dsp/device/backoff.h"
#include "dsp/device/reasons.h"
#include "dsp/device/remote.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

// Longer than it takes to find that a late helper has hung, so a retry does not wait on that one.
#define FIRST_RETRY (4 * BF_SECOND)

// The supervisor retries a helper that has ended. This is about one that runs but has let this
// backend's engines down, by being late or by refusing their stages.
typedef struct {
    uint64_t helper; // its start time; with another helper, all this is void
    BfBackoff backoff;
    double slack;      // seconds, of the tightest stage that was last given to it
    double round_trip; // to plan for, where that is more than was measured
    BfError cause;
} Setbacks;

struct BfBackend {
    int index;
    BfSupervisor* supervisor;
    bool holding;
    bool gpu_only; // of the hold
    Setbacks setbacks;

    // The device that was last seen, which is not started again only to be left idle.
    BfDevice known;

    // For bf_backend_wants_rebuild().
    _Atomic bool watching;
    _Atomic bool overdue;
    _Atomic BfSupervisorNews seen;
    _Atomic uint64_t retry_at; // or 0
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
    bool wants_device; // now, or when it is to be had
} Build;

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
    backend->watching = false;
    if (backend->holding) {
        bf_supervisor_release(backend->supervisor);
    }
    backend->holding = false;
}

void bf_backend_free(BfBackend* backend)
{
    if (backend) {
        let_go(backend);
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
    const BfStatus status = bf_supervisor_hold(backend->supervisor, gpu_only, error);
    if (status == BF_OK) {
        if (backend->holding) {
            bf_supervisor_release(backend->supervisor);
        }
        backend->holding = true;
        backend->gpu_only = gpu_only;
    }
    return status;
}

// Plans with the device on offer, and says why the plan does or does not use it.
static bool plan_with(Build* build, const char* name, const BfDeviceCosts* costs, BfPlan* plan)
{
    BfPlanRequest request = build->plan_request;
    request.device = costs;
    request.prefer_device = build->request->kind == BF_BACKEND_OPENCL;
    *plan = bf_plan(&build->dimensions, &request);

    const BfComparison both = {
        build->request, &build->dimensions, &build->cpu_plan, plan, costs, name};
    const bool used = bf_plan_device_share(plan, build->dimensions.length) > 0;
    (used ? bf_explain_used : bf_explain_unused)(&both, &build->choice);
    return used;
}

static bool wants_device(const BfBackend* backend, Build* build)
{
    const BfBuildRequest* request = build->request;
    if (request->kind == BF_BACKEND_CPU) {
        bf_choice_say(&build->choice, false, "the CPU was asked for");
        return false;
    }
    const bool is_auto = request->kind == BF_BACKEND_AUTO;
    if (is_auto && bf_is_light_work(request, &build->cpu_plan, &build->choice)) {
        return false;
    }
    const BfDevice* known = &backend->known;
    const bool is_known = request->cpu_fallback && known->name[0] && (known->is_gpu || !is_auto);
    BfPlan plan;
    return !is_known || plan_with(build, known->name, &known->costs, &plan);
}

static double least_slack(const BfPlan* plan)
{
    double least = INFINITY;
    for (uint32_t s = 0; s < plan->stage_count; ++s) {
        if (plan->stages[s].place == BF_PLACE_DEVICE) {
            least = fmin(least, (double)bf_plan_slack(plan, &plan->stages[s]) / plan->rate);
        }
    }
    return least;
}

// One late job may be chance. After the next, the planner is given a round trip that the last
// plan's slack would not do for, and so leaves the device only stages with more.
static void update_setbacks(BfBackend* backend, const BfHelper* helper, bool overdue)
{
    Setbacks* setbacks = &backend->setbacks;
    if (setbacks->helper != helper->started) {
        *setbacks = (Setbacks){.helper = helper->started};
    } else if (overdue && bf_now() >= setbacks->backoff.until) {
        bf_backoff_fail(&setbacks->backoff, FIRST_RETRY, bf_now());
        setbacks->round_trip = setbacks->backoff.failures > 1 ? setbacks->slack / 4 : 0;
        bf_error_set(&setbacks->cause, "%s did not finish its work in time", helper->info.name);
    }
}

static BfStatus build_on_device(BfBackend* backend, Build* build, BfHelper* helper,
                                const BfPlan* plan, BfError* error)
{
    BfRemote* remote = bf_remote_new(backend->supervisor, helper, &backend->overdue);
    if (!remote) {
        return BF_FAIL_MEMORY(error);
    }
    BfEngineOptions options = build->options;
    options.device = &remote->device;
    options.standby = build->request->cpu_fallback || build->request->kind == BF_BACKEND_AUTO;
    const BfStatus status = bf_engine_new(build->response, plan, &options, &build->engine, error);
    if (status == BF_OK) {
        build->choice.on_device = true;
        build->choice.is_gpu = remote->device.is_gpu;
        snprintf(build->choice.device, sizeof build->choice.device, "%s", remote->device.name);
    }
    bf_remote_close(remote);
    return status;
}

static bool insists(const BfBuildRequest* request)
{
    return request->kind == BF_BACKEND_OPENCL && !request->cpu_fallback;
}

static BfStatus use_helper(BfBackend* backend, Build* build, BfHelper* helper, BfError* error)
{
    const BfOpenclInfo* info = &helper->info;
    if (build->request->kind == BF_BACKEND_AUTO && info->type != BF_OPENCL_GPU) {
        return BF_FAIL(error, BF_NO_DEVICE, "%s is not a GPU", info->name);
    }
    backend->known = (BfDevice){.is_gpu = info->type == BF_OPENCL_GPU};
    backend->known.costs = helper->findings.costs;
    snprintf(backend->known.name, sizeof backend->known.name, "%s", info->name);

    Setbacks* setbacks = &backend->setbacks;
    if (bf_now() < setbacks->backoff.until && !insists(build->request)) {
        backend->retry_at = setbacks->backoff.until;
        return BF_FAIL(error, BF_DEVICE_FAILED, "%s", setbacks->cause.message);
    }
    BfDeviceCosts costs = helper->findings.costs;
    costs.round_trip = fmax(costs.round_trip, setbacks->round_trip);
    BfPlan plan;
    if (!plan_with(build, info->name, &costs, &plan)) {
        build->wants_device = false;
        return BF_OK;
    }
    setbacks->slack = least_slack(&plan);
    const BfStatus status = build_on_device(backend, build, helper, &plan, error);
    if (status != BF_OK && status != BF_OVER_LIMIT) {
        setbacks->cause = *error;
        bf_backoff_fail(&setbacks->backoff, FIRST_RETRY, bf_now());
        backend->retry_at = setbacks->backoff.until;
    }
    return status;
}

// Leaves either an engine, or a reason to use the CPU, or a failure.
static BfStatus try_device(BfBackend* backend, Build* build, BfError* error)
{
    const BfBuildRequest* request = build->request;
    BfStatus status = hold(backend, request->kind == BF_BACKEND_AUTO, error);
    if (status != BF_OK) {
        build->wants_device = false;
        return status;
    }
    if (insists(request)) {
        bf_supervisor_hurry(backend->supervisor);
    }
    BfSupervisorView view;
    bf_supervisor_look(backend->supervisor, !request->cpu_fallback, &view);
    backend->seen = view.news;
    backend->retry_at = 0;
    backend->watching = request->cpu_fallback;
    const bool overdue = atomic_exchange(&backend->overdue, false);

    if (view.state == BF_SUPERVISOR_READY) {
        update_setbacks(backend, view.helper, overdue);
        status = use_helper(backend, build, view.helper, error);
        bf_helper_release(view.helper);
    } else if (view.state == BF_SUPERVISOR_STARTING) {
        build->choice.is_waiting = true;
        bf_choice_say(&build->choice, false, "%s",
                      backend->gpu_only ? "a GPU is being looked for" : "OpenCL is starting");
    } else {
        status = BF_FAIL(error, view.status, "%s", view.error.message);
    }
    return status;
}

static void explain_fallback(Build* build, BfStatus status, const BfError* failure)
{
    const BfBuildRequest* request = build->request;
    const bool is_fault = status != BF_NO_DEVICE;
    const bool retries = request->cpu_fallback && build->wants_device && is_fault;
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
    build.cpu_plan = bf_plan(&build.dimensions, &build.plan_request);
    snprintf(build.choice.device, sizeof build.choice.device, "CPU (%s)", bf_kernels_best()->name);
    return build;
}

BfStatus bf_backend_build(BfBackend* backend, const BfResponse* response,
                          const BfBuildRequest* request, BfEngine** engine, BfChoice* choice,
                          BfError* error)
{
    *engine = NULL;
    Build build = begin_build(response, request);
    build.wants_device = wants_device(backend, &build);
    BfError failure;
    BfStatus status = build.wants_device ? try_device(backend, &build, &failure) : BF_OK;
    if (status != BF_OK) {
        if (insists(request)) {
            return BF_FAIL(error, status, "%s", failure.message);
        }
        explain_fallback(&build, status, &failure);
    }
    if (!build.engine) {
        status = bf_engine_new(response, &build.cpu_plan, &build.options, &build.engine, error);
        if (status != BF_OK) {
            return status;
        }
    }
    if (request->cpu_fallback) {
        bf_warn_of_overload(&build.cpu_plan, build.plan_request.threads, &build.choice);
        // Off stage the helper is kept, for the next file of a batch.
        if (!build.wants_device) {
            let_go(backend);
        }
    }
    *engine = build.engine;
    *choice = build.choice;
    return BF_OK;
}

bool bf_backend_wants_rebuild(const BfBackend* backend)
{
    if (!backend->watching) {
        return false;
    }
    const uint64_t retry_at = backend->retry_at;
    return backend->overdue || backend->seen != bf_supervisor_news(backend->supervisor) ||
           (retry_at && bf_now() >= retry_at);
}
