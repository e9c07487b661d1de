// dsp/opencl/opencl.h with no OpenCL. The helper that is linked with it starts in a millisecond and
// claims the same costs every time, so tests can end hundreds and foresee what `auto` chooses.
#include "dsp/opencl/opencl.h"
#include "tests/core/fake_executor.h"
#include "tests/device/control.h"

#include <poll.h>

static Control* control;
static bool batch_has_work;

static void submit(BfExecutor* executor, uint64_t job)
{
    control_abort_on(control, "abort");
    if (control_says(control, "slow")) {
        poll(NULL, 0, 300);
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

static BfStatus make_executor(BfDevice* device, const BfResponse* response, const BfStage* stage,
                              const BfSlots* slots, BfExecutor** executor, BfError* error)
{
    control_hang_on(control, "hang-in-build");
    if (control_says(control, "no-memory")) {
        return BF_FAIL(error, BF_DEVICE_FAILED, "Stand-in is out of memory");
    }
    BfExecutor* made = *executor = fake_executor_new(device, response, stage, slots);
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
    static BfDevice only = {.make_executor = make_executor};
    if (!control) {
        control = control_open();
    }
    if (index == 2) {
        control_abort_on(control, "best-gpu-aborts");
    }
    *device = &only;
    return BF_OK;
}

void bf_opencl_begin_batch(BfDevice* device)
{
    (void)device;
    batch_has_work = false;
}

void bf_opencl_end_batch(BfDevice* device)
{
    (void)device;
    control->flushes += batch_has_work;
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
