// Checks that a device gives the right numbers: once when it is opened, and then now and again.

#include "dsp/base/clock.h"
#include "dsp/filter/direct.h"
#include "helpers/opencl/device.h"
#include "helpers/opencl/probe.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define PASS_DB (-125.0)
#define JOBS 3U
#define INPUTS 2U
#define CHECKED_FRAMES 192U // of each output in each job
#define SPOT_INTERVAL (BF_SECOND / 4)

typedef struct {
    BfNoiseShape shape;
    uint32_t block;
    uint32_t steps;
} Trial;

// Between them: every kernel, transforms of one pass and of two, and sums in several slices.
static const Trial trials[] = {
    {{INPUTS, 5, true, 64 * 20}, 64, 1},
    {{INPUTS, 2, true, 128 * 3}, 128, 3},
    {{INPUTS, 2, false, 4096 + 64}, 4096, 1},
};

typedef struct {
    double error;
    double signal;
} Energies;

// Adds the job that has just run to `heard`, which is each input from its start, and compares.
static void compare_job(const BfProbe* probe, float* heard, Energies* energies)
{
    const size_t span = probe->slots.span;
    const size_t start = (size_t)(probe->jobs - 1) * span;
    const float* inputs[INPUTS];
    for (size_t i = 0; i < INPUTS; ++i) {
        inputs[i] = heard + i * JOBS * span;
        memcpy(heard + i * JOBS * span + start,
               bf_slots_input(&probe->slots, probe->jobs - 1) + i * span, span * sizeof *heard);
    }
    // An odd stride meets every work-item of a wave in turn.
    const size_t stride = span / CHECKED_FRAMES | 1;
    for (uint32_t o = 0; o < probe->slots.outputs; ++o) {
        for (size_t t = 0; t < span; t += stride) {
            const double exact =
                bf_direct_sample(probe->response, inputs, start + span, o, (int64_t)(start + t));
            const double difference = probe->slots.output[o * span + t] - exact;
            energies->error += difference * difference;
            energies->signal += exact * exact;
        }
    }
}

static BfStatus run_trial(BfDevice* device, Trial trial, double* residual_db, BfError* error)
{
    BfProbe probe;
    BfStatus status =
        bf_probe_init(&probe, device, trial.shape, trial.block, trial.steps, JOBS, error);
    float* heard = calloc((size_t)INPUTS * JOBS * probe.slots.span, sizeof *heard);
    if (status == BF_OK && !heard) {
        status = BF_FAIL_MEMORY(error);
    }
    Energies energies = {0};
    for (uint32_t job = 0; job < JOBS && status == BF_OK; ++job) {
        status = bf_probe_run(&probe, error);
        if (status == BF_OK) {
            compare_job(&probe, heard, &energies);
        }
    }
    if (status == BF_OK) {
        *residual_db =
            isnan(energies.error) ? INFINITY : 10 * log10(energies.error / energies.signal);
    }
    free(heard);
    bf_probe_destroy(&probe);
    return status;
}

enum {
    SPOT_BLOCK = 128,
    SPOT_OUTPUTS = 4,
    SPOT_JOBS = 2, // that take turns, so that a device which does nothing shows too
};

// A small job with a known answer, sent now and then among the real ones. It passes through the
// same queue, staging, twiddles and kernels, and a device gives the same bits for the same input.
struct BfSpotCheck {
    BfProbe probe;
    unsigned char answers[SPOT_JOBS][sizeof(float) * SPOT_OUTPUTS * SPOT_BLOCK];
    bool is_pending;
    uint64_t next;    // bf_now()
    uint64_t batches; // that the device had been sent when the last check ended
};

// Notes the answers that bf_opencl_spot_check() expects.
static BfStatus start_spot_check(BfClDevice* device, BfError* error)
{
    bf_spot_check_stop(device);
    BfSpotCheck* self = device->spot_check = calloc(1, sizeof *self);
    if (!self) {
        return BF_FAIL_MEMORY(error);
    }
    const BfNoiseShape shape = {2, SPOT_OUTPUTS, true, SPOT_BLOCK};
    BfStatus status =
        bf_probe_init(&self->probe, &device->base, shape, SPOT_BLOCK, 1, SPOT_JOBS, error);
    for (size_t job = 0; job < SPOT_JOBS && status == BF_OK; ++job) {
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
            self->next = bf_now() + SPOT_INTERVAL;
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
        if (memcmp(self->answers[self->probe.jobs++ % SPOT_JOBS], output, sizeof *self->answers) !=
            0) {
            return BF_FAIL(error, BF_DEVICE_FAILED,
                           "%s has begun to return wrong numbers: it failed a spot check",
                           device->name);
        }
    }
    return BF_OK;
}

BfStatus bf_opencl_self_test(BfDevice* device, double* residual_db, BfError* error)
{
    for (size_t t = 0; t < sizeof trials / sizeof *trials; ++t) {
        double residual = 0;
        BF_TRY(run_trial(device, trials[t], &residual, error));
        *residual_db = t == 0 ? residual : fmax(*residual_db, residual);
        if (residual > PASS_DB) {
            return BF_FAIL(error, BF_DEVICE_FAILED,
                           "%s failed its self-test: its output differs from the direct sum by "
                           "%.1f dB, where %.0f dB is allowed",
                           device->name, residual, PASS_DB);
        }
    }
    return start_spot_check(bf_cl_device(device), error);
}
