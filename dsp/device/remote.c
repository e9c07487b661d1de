#include "dsp/device/remote.h"

#include "dsp/base/clock.h"
#include "dsp/base/fork.h"
#include "dsp/base/futex.h"
#include "dsp/device/protocol.h"

#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

typedef struct {
    BfRemote remote;
    _Atomic uint32_t references; // whoever opened it, and each executor
    BfSupervisor* supervisor;
    BfHelper* helper;
    _Atomic bool* overdue;
    BfDeviceShare share;
} Device;

typedef struct {
    BfExecutor executor;
    Device* device;
    const BfSlots* slots;
    BfOrder order;
    BfShared shared;
    BfRing ring;
} Executor;

static void submit(BfExecutor* executor, uint64_t job)
{
    const Executor* self = (Executor*)executor;
    const BfRing* ring = &self->ring;
    *bf_slots_note(&ring->slots, job) = *bf_slots_note(self->slots, job);
    bf_ring_times(ring, job)->submitted = bf_now();
    ring->counts->submitted = job + 1;
    bf_helper_ring(self->device->helper);
}

static BfJobState collect(BfExecutor* executor, uint64_t job, uint64_t deadline)
{
    const Executor* self = (Executor*)executor;
    const BfRing* ring = &self->ring;
    BfHelper* helper = self->device->helper;
    for (uint32_t seen = helper->board->progress; ring->counts->finished <= job;
         seen = helper->board->progress) {
        if (helper->ended) {
            executor->failure = helper->failure;
            return BF_JOB_FAILED;
        }
        if (!deadline || bf_now() >= deadline) {
            return BF_JOB_PENDING;
        }
        bf_futex_wait(&helper->board->progress, seen, deadline);
    }
    const BfJobTimes* times = bf_ring_times(ring, job);
    executor->round_trip = times->finished - times->submitted;
    return BF_JOB_DONE;
}

static void abandon(BfExecutor* executor)
{
    const Device* device = ((Executor*)executor)->device;
    device->helper->doubts = bf_now();
    if (device->overdue && !device->helper->ended) {
        *device->overdue = true;
    }
}

// It asks the helper nothing, so it never waits for one that hangs.
static void free_executor(BfExecutor* executor)
{
    Executor* self = (Executor*)executor;
    self->ring.counts->closed = 1;
    bf_helper_ring(self->device->helper);
    bf_shared_unmap(&self->shared);
    bf_remote_close(&self->device->remote);
    free(self);
}

static BfStatus load(BfExecutor* executor, uint32_t set, const BfResponse* response, uint32_t like,
                     BfError* error)
{
    const Executor* self = (Executor*)executor;
    const BfQuestion question = {BF_ASK_SET, set, like, self->order};
    return bf_helper_load(self->device->helper, question, -1, response, error);
}

static void drop(BfExecutor* executor, uint32_t set)
{
    ((Executor*)executor)->ring.counts->dropped |= 1U << set;
}

static BfStatus make_executor(BfDevice* device, const BfResponse* response, const BfStage* stage,
                              const BfSlots* slots, BfExecutor** executor, BfError* error)
{
    Executor* self = calloc(1, sizeof *self);
    if (!self) {
        return BF_FAIL_MEMORY(error);
    }
    self->executor = (BfExecutor){.submit = submit,
                                  .collect = collect,
                                  .abandon = abandon,
                                  .load = load,
                                  .drop = drop,
                                  .free = free_executor};
    self->device = (Device*)device;
    self->slots = slots;
    self->order = (BfOrder){
        .id = ++self->device->helper->stages,
        .stage = *stage,
        .rate = response->rate,
        .inputs = slots->inputs,
        .outputs = slots->outputs,
        .input_slots = slots->input_slots,
        .output_slots = slots->output_slots,
        .priority = self->device->remote.priority,
    };
    int ring = -1;
    BfStatus status = bf_shared_new(bf_ring_size(&self->order), &self->shared, &ring, error);
    if (status == BF_OK) {
        const BfQuestion question = {BF_ASK_STAGE, .like = BF_NO_SET, .order = self->order};
        status = bf_helper_load(self->device->helper, question, ring, response, error);
        close(ring);
    }
    if (status != BF_OK) {
        bf_shared_unmap(&self->shared);
        free(self);
        return status;
    }
    self->ring = bf_ring_at(self->shared.data, &self->order);
    self->executor.input = self->ring.slots.input;
    self->executor.output = self->ring.slots.output;
    ++self->device->references;
    *executor = &self->executor;
    return BF_OK;
}

BfRemote* bf_remote_new(BfSupervisor* supervisor, BfHelper* helper, _Atomic bool* overdue)
{
    Device* device = calloc(1, sizeof *device);
    if (!device) {
        return NULL;
    }
    bf_supervisor_retain(supervisor);
    device->references = 1;
    device->supervisor = supervisor;
    device->helper = bf_helper_retain(helper);
    device->overdue = overdue;

    BfRemote* remote = &device->remote;
    remote->process = helper->process;
    remote->residual_db = helper->findings.residual_db;
    remote->bandwidth = helper->findings.bandwidth;
    remote->device.make_executor = make_executor;
    remote->device.is_gpu = helper->info.type == BF_OPENCL_GPU;
    remote->device.has_audio = true;
    remote->device.costs = bf_helper_costs(helper);
    snprintf(remote->device.name, sizeof remote->device.name, "%s", helper->info.name);
    return remote;
}

// Instances may be built on several threads, which must not both plan with the same room.
BF_PER_PROCESS static pthread_mutex_t planning = PTHREAD_MUTEX_INITIALIZER;

static uint32_t units_of(BfDeviceShare share)
{
    return (uint32_t)ceil(share.load * BF_LEDGER_UNITS);
}

BfPlan bf_remote_plan(BfRemote* remote, const BfDimensions* dimensions, BfPlanRequest request,
                      BfDeviceShare* taken)
{
    Device* device = (Device*)remote;
    BfLedger* ledger = bf_supervisor_ledger(device->supervisor);
    pthread_mutex_lock(&planning);
    *taken = request.taken = bf_ledger_taken(ledger);
    const BfPlan plan = bf_plan(dimensions, &request);
    ledger->load += units_of(plan.device);
    ledger->memory += plan.device.memory;
    pthread_mutex_unlock(&planning);
    device->share = plan.device;
    return plan;
}

void bf_remote_close(BfRemote* remote)
{
    Device* device = (Device*)remote;
    if (device && --device->references == 0) {
        BfLedger* ledger = bf_supervisor_ledger(device->supervisor);
        ledger->load -= units_of(device->share);
        ledger->memory -= device->share.memory;
        bf_helper_release(device->helper);
        bf_supervisor_release(device->supervisor);
        free(device);
    }
}

BfStatus bf_remote_open(int index, BfRemote** remote, BfError* error)
{
    BfSupervisor* supervisor = bf_supervisor_for(index);
    if (!supervisor) {
        return bf_no_such_device(index, error);
    }
    BfStatus status = bf_supervisor_hold(supervisor, false, error);
    if (status != BF_OK) {
        return status;
    }
    BfSupervisorView view;
    bf_supervisor_hurry(supervisor);
    bf_supervisor_look(supervisor, true, &view);
    if (view.helper) {
        *remote = bf_remote_new(supervisor, view.helper, NULL);
        status = *remote ? BF_OK : BF_FAIL_MEMORY(error);
    } else {
        status = BF_FAIL(error, view.status, "%s", view.error.message);
    }
    bf_helper_release(view.helper);
    bf_supervisor_release(supervisor);
    return status;
}

BfStatus bf_remote_list(BfOpenclList* list, BfError* error)
{
    BfHelper* helper = NULL;
    BfStatus status = bf_helper_start(&helper, error);
    if (status == BF_OK) {
        status = bf_helper_list(helper, list, error);
    }
    bf_helper_release(helper);
    return status;
}
