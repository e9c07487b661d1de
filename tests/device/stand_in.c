// helpers/opencl/opencl.h with no OpenCL. The helper that is linked with it starts in a millisecond
// and claims the same costs every time, so tests can end hundreds and foresee what `auto` chooses.
#include "dsp/base/clock.h"
#include "helpers/opencl/opencl.h"
#include "tests/device/control.h"
#include "tests/engine/fake_executor.h"

#include <poll.h>
#include <sched.h>
#include <stdlib.h>

static Control* control;
static bool batch_has_work;

static void submit(BfExecutor* executor, uint64_t job)
{
    control_abort_on(control, "abort");
    if (control_says(control, "slow")) {
        poll(NULL, 0, 300);
    }
    while (control_says(control, "spin") &&
           (sched_getscheduler(0) & ~SCHED_RESET_ON_FORK) == SCHED_FIFO) {
    }
    fake_executor_run(executor, job);
    batch_has_work = true;
}

static BfJobState collect(BfExecutor* executor, uint64_t job, uint64_t deadline)
{
    (void)executor, (void)job, (void)deadline;
    return control_says(control, "stall") ? BF_JOB_PENDING : BF_JOB_DONE;
}

static void free_executor(BfExecutor* executor)
{
    fake_executor_free(executor);
    --control->stages;
}

// The response that a feed stands for, with the stage's first tap at 0.
static BfResponse* gather(BfFeed* feed)
{
    const BfResponse* from = &feed->response;
    const size_t block = feed->stage.block;
    BfResponse* response = NULL;
    bool is_whole =
        bf_response_new(from->rate, from->inputs, from->outputs, &response, NULL) == BF_OK;
    for (uint32_t f = 0; is_whole && f < from->fir_count; ++f) {
        is_whole = bf_response_add_fir(response, feed->stage.partitions * block, NULL) == BF_OK;
    }
    for (uint32_t p = 0; is_whole && p < from->path_count; ++p) {
        is_whole = bf_response_add_path(response, from->paths[p], NULL) == BF_OK;
    }
    for (uint32_t s = 0; is_whole && s < feed->pieces.count; ++s) {
        const BfPiece piece = feed->pieces.pieces[s];
        float* taps = response->firs[piece.filter].taps + piece.partition * block;
        is_whole = feed->read(feed, 1, taps);
        for (size_t t = 0; t < block; ++t) {
            taps[t] *= (float)block;
        }
    }
    if (!is_whole) {
        abort();
    }
    return response;
}

BfStatus bf_opencl_load(BfExecutor* executor, uint32_t set, BfFeed* feed, uint32_t like,
                        BfError* error)
{
    BfResponse* response = gather(feed);
    const BfStatus status = fake_executor_load(executor, set, response, like, error);
    bf_response_free(response);
    return status;
}

BfStatus bf_opencl_make_executor(BfDevice* device, BfFeed* feed, const BfSlots* slots,
                                 BfExecutor** executor, BfError* error)
{
    control_hang_on(control, "hang-in-build");
    if (control_says(control, "no-memory")) {
        return BF_FAIL(error, BF_DEVICE_FAILED, "Stand-in is out of memory");
    }
    BfResponse* response = gather(feed);
    BfStage stage = feed->stage;
    stage.first_tap = 0;
    BfExecutor* made = *executor = fake_executor_new(device, response, &stage, slots);
    bf_response_free(response);
    if (!made) {
        return BF_FAIL_MEMORY(error);
    }
    ++control->stages;
    made->submit = submit;
    made->collect = collect;
    made->free = free_executor;
    return BF_OK;
}

void bf_opencl_list(BfOpenclList* list)
{
    control = control_open();
    ++control->probes;
    control_abort_on(control, "abort-in-probe");
    control_hang_on(control, "hang-in-probe");
    *list = (BfOpenclList){
        .count = control_says(control, "no-device") ? 0
                 : control_says(control, "no-gpu")  ? 1
                                                    : 3,
        .devices = {{.index = 0, .type = BF_OPENCL_CPU, .name = "Stand-in CPU"},
                    {.index = 1, .type = BF_OPENCL_GPU, .integrated = true, .name = "Integrated"},
                    {.index = 2, .type = BF_OPENCL_GPU, .name = "Stand-in"}},
    };
}

BfStatus bf_opencl_open(uint32_t index, BfDevice** device, BfError* error)
{
    (void)error;
    static BfDevice only;
    if (!control) {
        control = control_open();
    }
    if (index == 2) {
        control_abort_on(control, "best-gpu-aborts");
    }
    *device = &only;
    return BF_OK;
}

uint64_t bf_opencl_tend(BfDevice* device)
{
    (void)device;
    control->flushes += batch_has_work;
    batch_has_work = false;
    return BF_FOREVER;
}

BfStatus bf_opencl_spot_check(BfDevice* device, BfError* error)
{
    (void)device, (void)error;
    return BF_OK;
}

BfStatus bf_opencl_self_test(BfDevice* device, double* residual_db, BfError* error)
{
    (void)device;
    *residual_db = 0;
    return control_says(control, "wrong") ? BF_FAIL(error, BF_DEVICE_FAILED, "failed its self-test")
                                          : BF_OK;
}

BfStatus bf_opencl_measure(BfDevice* device, double* bandwidth, BfError* error)
{
    (void)error;
    const double slowness = control_says(control, "weak") ? 1e5 : 1;
    *bandwidth = 1e12 / slowness;
    device->costs = (BfDeviceCosts){
        .round_trip = 1e-4,
        .host_job = 1e-5,
        .transfer_byte = 1 / *bandwidth,
        .fft_frame = 1 / *bandwidth,
        .multiply_byte = 1 / *bandwidth,
    };
    return BF_OK;
}
