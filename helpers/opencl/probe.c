#include "helpers/opencl/probe.h"

#include "dsp/base/clock.h"
#include "dsp/base/memory.h"

#include <stdlib.h>

#define PATIENCE (60 * BF_SECOND)

BfStatus bf_probe_init(BfProbe* probe, BfDevice* device, BfNoiseShape shape, uint32_t block,
                       uint32_t steps, uint32_t jobs, BfError* error)
{
    const size_t span = (size_t)block * steps;
    const size_t input_floats = span * shape.inputs * jobs;
    *probe = (BfProbe){
        .stage = {block, (shape.taps + block - 1) / block, steps, .place = BF_PLACE_DEVICE},
        .slots = {.inputs = shape.inputs,
                  .outputs = shape.outputs,
                  .span = (uint32_t)span,
                  .input_slots = jobs,
                  .output_slots = 1,
                  .input = bf_floats_new(input_floats),
                  .output = bf_floats_new(span * shape.outputs),
                  .notes = calloc(jobs, sizeof(BfJobNote))},
    };
    if (!probe->slots.input || !probe->slots.output || !probe->slots.notes) {
        return BF_FAIL_MEMORY(error);
    }
    uint32_t state = 2;
    bf_fill_noise(probe->slots.input, input_floats, &state);
    for (uint32_t job = 0; job < jobs; ++job) {
        probe->slots.notes[job].history = probe->stage.partitions;
    }
    BF_TRY(bf_noise_response(shape, &probe->response, error));
    return device->make_executor(device, probe->response, &probe->stage, &probe->slots,
                                 &probe->executor, error);
}

void bf_probe_destroy(BfProbe* probe)
{
    if (probe->executor) {
        probe->executor->free(probe->executor);
    }
    bf_response_free(probe->response);
    free(probe->slots.input);
    free(probe->slots.output);
    free(probe->slots.notes);
}

BfStatus bf_probe_run(BfProbe* probe, BfError* error)
{
    BfExecutor* executor = probe->executor;
    const uint64_t job = probe->jobs++;
    executor->submit(executor, job);
    switch (executor->collect(executor, job, bf_now() + PATIENCE)) {
    case BF_JOB_DONE:
        return BF_OK;
    case BF_JOB_PENDING:
        return BF_FAIL(error, BF_DEVICE_FAILED, "the OpenCL device gave no answer");
    default:
        return BF_FAIL(error, BF_DEVICE_FAILED, "%s", executor->failure.message);
    }
}
