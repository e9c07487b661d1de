#include "helper/stage.h"

#include "dsp/base/clock.h"
#include "dsp/device/upload.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

// A response that lies in the host's upload.
typedef struct {
    BfShared shared;
    BfResponse response;
} Upload;

// Call close_upload() even if this fails.
static BfStatus open_upload(Upload* upload, int descriptor, const BfOrder* order, BfError* error)
{
    *upload = (Upload){0};
    const BfStatus status = bf_shared_map(descriptor, &upload->shared, error);
    return status == BF_OK ? bf_upload_unpack(upload->shared.data, order, &upload->response, error)
                           : status;
}

static void close_upload(Upload* upload)
{
    free(upload->response.filters);
    bf_shared_unmap(&upload->shared);
}

static BfStatus make_executor(Stage* stage, BfDevice* device, const BfOrder* order, int descriptor,
                              BfError* error)
{
    Upload upload;
    BfStatus status = open_upload(&upload, descriptor, order, error);
    if (status == BF_OK) {
        status = device->make_executor(device, &upload.response, &order->stage, &stage->ring.slots,
                                       &stage->executor, error);
    }
    close_upload(&upload);
    return status;
}

BfStatus stage_load(Stage* stage, const BfQuestion* question, int upload, BfError* error)
{
    Upload opened;
    BfStatus status = open_upload(&opened, upload, &question->order, error);
    if (status == BF_OK) {
        status = stage->executor->load(stage->executor, question->index, &opened.response,
                                       question->like, error);
    }
    close_upload(&opened);
    return status;
}

void stage_drop_sets(Stage* stage)
{
    const uint32_t dropped = atomic_exchange(&stage->ring.counts->dropped, 0);
    // Reading this puts the pump's last use of them before what follows, in this process too.
    (void)atomic_load(&stage->ring.counts->finished);
    for (uint32_t set = 0; set < BF_MAX_SETS; ++set) {
        if (dropped & 1U << set) {
            stage->executor->drop(stage->executor, set);
        }
    }
}

BfStatus stage_new(BfDevice* device, const BfOrder* order, int ring, int upload, Stage** stage,
                   BfError* error)
{
    Stage* fresh = calloc(1, sizeof *fresh);
    if (!fresh) {
        return BF_FAIL_MEMORY(error);
    }
    BfStatus status = bf_shared_map(ring, &fresh->shared, error);
    if (status == BF_OK) {
        fresh->id = order->id;
        fresh->ring = bf_ring_at(fresh->shared.data, order);
        status = make_executor(fresh, device, order, upload, error);
    }
    if (status != BF_OK) {
        bf_shared_unmap(&fresh->shared);
        free(fresh);
        return status;
    }
    *stage = fresh;
    return BF_OK;
}

void stage_free(Stage* stage)
{
    stage->executor->free(stage->executor);
    bf_shared_unmap(&stage->shared);
    free(stage);
}

void stage_send(Stage* stage)
{
    for (const uint64_t submitted = stage->ring.counts->submitted; stage->sent < submitted;) {
        stage->executor->submit(stage->executor, stage->sent++);
    }
}

// Taps and input are finite, so anything else is a fault that the self-test came too early for.
static bool is_finite(const BfSlots* slots, uint64_t job)
{
    const float* samples = bf_slots_output(slots, job);
    const size_t count = (size_t)slots->outputs * slots->span;
    int finite = 1;
    for (size_t s = 0; s < count; ++s) {
        finite &= fabsf(samples[s]) <= FLT_MAX;
    }
    return finite;
}

BfStatus stage_collect(Stage* stage, BfError* error)
{
    BfExecutor* executor = stage->executor;
    while (stage->finished < stage->sent) {
        const BfJobState state = executor->collect(executor, stage->finished, 0);
        if (state == BF_JOB_PENDING) {
            break;
        }
        if (state == BF_JOB_FAILED) {
            return BF_FAIL(error, BF_DEVICE_FAILED, "%s", executor->failure.message);
        }
        if (!is_finite(&stage->ring.slots, stage->finished)) {
            return BF_FAIL(error, BF_DEVICE_FAILED,
                           "the OpenCL device returned samples that are not finite");
        }
        bf_ring_times(&stage->ring, stage->finished)->finished = bf_now();
        stage->ring.counts->finished = ++stage->finished;
    }
    return BF_OK;
}
