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

BfStatus bf_opencl_self_test(BfDevice* device, double* residual_db, BfError* error)
{
    for (size_t t = 0; t < sizeof trials / sizeof *trials; ++t) {
        double residual = 0;
        const BfStatus status = run_trial(device, trials[t], &residual, error);
        if (status != BF_OK) {
            return status;
        }
        *residual_db = t == 0 ? residual : fmax(*residual_db, residual);
        if (residual > PASS_DB) {
            return BF_FAIL(error, BF_DEVICE_FAILED,
                           "%s failed its self-test: its output differs from the direct sum by "
                           "%.1f dB, where %.0f dB is allowed",
                           device->name, residual, PASS_DB);
        }
    }
    return bf_spot_check_start(bf_cl_device(device), error);
}
