// A small job with a known answer, sent now and then among the real ones. It passes through the
// same queue, staging, twiddles and kernels, and a device gives the same bits for the same input.

#include "dsp/base/clock.h"
#include "helpers/opencl/device.h"
#include "helpers/opencl/probe.h"

#include <stdlib.h>
#include <string.h>

#define INTERVAL (BF_SECOND / 4)

enum {
    BLOCK = 128,
    OUTPUTS = 4,
    JOBS = 2, // that take turns, so that a device which does nothing shows too
};

struct BfSpotCheck {
    BfProbe probe;
    unsigned char answers[JOBS][sizeof(float) * OUTPUTS * BLOCK];
    bool is_pending;
    uint64_t next;    // bf_now()
    uint64_t batches; // that the device had been sent when the last check ended
};

BfStatus bf_spot_check_start(BfClDevice* device, BfError* error)
{
    bf_spot_check_stop(device);
    BfSpotCheck* self = device->spot_check = calloc(1, sizeof *self);
    if (!self) {
        return BF_FAIL_MEMORY(error);
    }
    const BfNoiseShape shape = {2, OUTPUTS, true, BLOCK};
    BfStatus status = bf_probe_init(&self->probe, &device->base, shape, BLOCK, 1, JOBS, error);
    for (size_t job = 0; job < JOBS && status == BF_OK; ++job) {
        self->probe.slots.notes[job].history = 0;
        status = bf_probe_run(&self->probe, error);
        memcpy(self->answers[job], self->probe.slots.output, sizeof self->answers[job]);
    }
    return status;
}

void bf_spot_check_stop(BfClDevice* device)
{
    if (device->spot_check) {
        bf_probe_destroy(&device->spot_check->probe);
        free(device->spot_check);
        device->spot_check = NULL;
    }
}

BfStatus bf_opencl_spot_check(BfDevice* device, BfError* error)
{
    BfSpotCheck* self = bf_cl_device(device)->spot_check;
    BfExecutor* executor = self->probe.executor;
    const uint64_t batches = bf_cl_device(device)->dispatcher.table.sealed;
    if (!self->is_pending) {
        if (batches != self->batches && bf_now() >= self->next) {
            executor->submit(executor, self->probe.jobs);
            self->is_pending = true;
            self->next = bf_now() + INTERVAL;
        }
        return BF_OK;
    }
    const BfJobState state = executor->collect(executor, self->probe.jobs, 0);
    if (state == BF_JOB_FAILED) {
        return BF_FAIL(error, BF_DEVICE_FAILED, "%s", executor->failure.message);
    }
    if (state == BF_JOB_DONE) {
        self->is_pending = false;
        self->batches = batches;
        const unsigned char* output = (const unsigned char*)self->probe.slots.output;
        if (memcmp(self->answers[self->probe.jobs++ % JOBS], output, sizeof *self->answers) != 0) {
            return BF_FAIL(error, BF_DEVICE_FAILED,
                           "%s has begun to return wrong numbers: it failed a spot check",
                           device->name);
        }
    }
    return BF_OK;
}
