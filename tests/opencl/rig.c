#include "tests/opencl/rig.h"

#include "dsp/base/clock.h"
#include "dsp/base/memory.h"
#include "tests/support/suite.h"

#include <stdlib.h>
#include <string.h>

BfDevice* open_test_device(void)
{
    const char* index = getenv("BINFOLD_TEST_DEVICE");
    BfDevice* device = NULL;
    BfError error;
    assert_ok(bf_opencl_open(index ? (uint32_t)strtoul(index, NULL, 10) : 0, &device, &error),
              error);
    return device;
}

void rig_start(Rig* rig, BfDevice* device, const BfResponse* response, uint32_t block,
               uint32_t steps, uint32_t jobs)
{
    const size_t span = (size_t)block * steps;
    Random random = random_new(block + steps);
    *rig = (Rig){
        .stage = {block, (bf_response_length(response) + block - 1) / block, steps,
                  .place = BF_PLACE_DEVICE},
        .slots = {.inputs = response->inputs,
                  .outputs = response->outputs,
                  .span = (uint32_t)span,
                  .input_slots = RIG_SLOTS,
                  .output_slots = RIG_SLOTS,
                  .input = bf_floats_new(RIG_SLOTS * span * response->inputs),
                  .output = bf_floats_new(RIG_SLOTS * span * response->outputs),
                  .notes = calloc(RIG_SLOTS, sizeof(BfJobNote))},
        .input = signal_noise(&random, response->inputs, span * jobs),
        .output = signal_silent(response->outputs, span * jobs),
    };
    BfError error;
    assert_ok(
        device->make_executor(device, response, &rig->stage, &rig->slots, &rig->executor, &error),
        error);
}

void rig_submit(Rig* rig, uint32_t job)
{
    const size_t span = rig->slots.span;
    for (uint32_t i = 0; i < rig->slots.inputs; ++i) {
        memcpy(bf_slots_input(&rig->slots, job) + i * span, rig->input.data[i] + job * span,
               span * sizeof(float));
    }
    const uint32_t heard = (job < rig->reset ? job : job - rig->reset) * rig->stage.steps;
    bf_slots_note(&rig->slots, job)->history =
        heard < rig->stage.partitions ? heard : rig->stage.partitions;
    rig->executor->submit(rig->executor, job);
}

void rig_collect(Rig* rig, uint32_t job)
{
    const size_t span = rig->slots.span;
    const BfJobState state = rig->executor->collect(rig->executor, job, BF_FOREVER);
    ck_assert_msg(state == BF_JOB_DONE, "%s", rig->executor->failure.message);
    for (uint32_t o = 0; o < rig->slots.outputs; ++o) {
        memcpy(rig->output.data[o] + job * span, bf_slots_output(&rig->slots, job) + o * span,
               span * sizeof(float));
    }
}

void rig_run(Rig* rig)
{
    const uint32_t jobs = (uint32_t)(rig->input.frames / rig->slots.span);
    for (uint32_t job = 0; job < jobs + RIG_SLOTS; ++job) {
        if (job >= RIG_SLOTS) {
            rig_collect(rig, job - RIG_SLOTS);
        }
        if (job < jobs) {
            rig_submit(rig, job);
        }
    }
}

void rig_free(Rig* rig)
{
    rig->executor->free(rig->executor);
    free(rig->slots.input);
    free(rig->slots.output);
    free(rig->slots.notes);
    signal_free(&rig->input);
    signal_free(&rig->output);
}

static void silence_start(Signal* signal, size_t frames)
{
    for (uint32_t c = 0; c < signal->channels; ++c) {
        memset(signal->data[c], 0, frames * sizeof(float));
    }
}

double stage_residual_db(BfDevice* device, const BfResponse* response, uint32_t block,
                         uint32_t steps, uint32_t jobs, uint32_t reset)
{
    Rig rig;
    rig_start(&rig, device, response, block, steps, jobs);
    rig.reset = reset;
    rig_run(&rig);
    silence_start(&rig.input, (size_t)reset * rig.slots.span);
    silence_start(&rig.output, (size_t)reset * rig.slots.span);
    const double residual = residual_db(response, &rig.input, &rig.output, 0);
    rig_free(&rig);
    return residual;
}
