#include "bench/live/convolver.h"
#include "bench/workload.h"
#include "dsp/base/limits.h"
#include "dsp/device/backend.h"

static struct {
    BfBackend* backend;
    BfEngine* engine;
    const BfResponse* response;
    uint32_t block;
} ours;

void convolver_start(const BfResponse* response, uint32_t block)
{
    ours.backend = bf_backend_new(BF_ANY_DEVICE);
    ours.response = response;
    ours.block = block;
    bench_require(ours.backend, "out of memory");
    const BfBuildRequest request = {.kind = BF_BACKEND_CPU, .block = block};
    BfChoice choice;
    BfError error;
    bench_require(
        bf_backend_build(ours.backend, response, &request, &ours.engine, &choice, &error) == BF_OK,
        error.message);
    bf_engine_set_freewheel(ours.engine, true);
}

void convolver_process(float* const* inputs, float* const* outputs, size_t at)
{
    const float* input_blocks[BF_MAX_CHANNELS];
    float* output_blocks[BF_MAX_CHANNELS];
    for (uint32_t i = 0; i < ours.response->inputs; ++i) {
        input_blocks[i] = inputs[i] + at;
    }
    for (uint32_t o = 0; o < ours.response->outputs; ++o) {
        output_blocks[o] = outputs[o] + at;
    }
    bf_engine_process(ours.engine, input_blocks, output_blocks, ours.block);
}

void convolver_stop(void)
{
    bf_engine_free(ours.engine);
    bf_backend_free(ours.backend);
}
