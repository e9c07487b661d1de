#include "helpers/opencl/served.h"

#include "dsp/base/clock.h"
#include "dsp/device/upload.h"
#include "helpers/opencl/opencl.h"

#include <stdlib.h>

static BfStatus make_executor(Stage* stage, BfDevice* device, const BfOrder* order, int socket,
                              BfError* error)
{
    BfUpload upload;
    BfStatus status = bf_upload_open(&upload, socket, order, error);
    if (status == BF_OK) {
        status = bf_opencl_make_executor(device, &upload.feed, &stage->ring.slots, &stage->executor,
                                         error);
    }
    bf_upload_close(&upload);
    return status;
}

BfStatus stage_load(Stage* stage, const BfQuestion* question, int upload, BfError* error)
{
    BfUpload opened;
    BfStatus status = bf_upload_open(&opened, upload, &question->order, error);
    if (status == BF_OK) {
        status =
            bf_opencl_load(stage->executor, question->index, &opened.feed, question->like, error);
    }
    bf_upload_close(&opened);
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
        fresh->is_live = order->stage.allowance > 0;
        fresh->priority = order->priority;
        fresh->ring = bf_ring_at(fresh->shared.data, order);
        bf_ring_protect_input(&fresh->ring);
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
        bf_ring_times(&stage->ring, stage->finished)->finished = bf_now();
        stage->ring.counts->finished = ++stage->finished;
    }
    return BF_OK;
}
