#include "dsp/plan/noise.h"

#include <stdlib.h>

void bf_fill_noise(float* samples, size_t count, uint32_t* state)
{
    uint32_t value = *state;
    for (size_t t = 0; t < count; ++t) {
        value = value * 1664525U + 1013904223U;
        samples[t] = (float)(value >> 8) * 0x1p-23F - 1.0F;
    }
    *state = value;
}

BfStatus bf_noise_response(BfNoiseShape shape, BfResponse** response, BfError* error)
{
    uint32_t state = 1;
    BF_TRY(bf_response_new(BF_NOISE_RATE, shape.inputs, shape.outputs, response, error));
    for (uint32_t pair = 0; pair < shape.inputs * shape.outputs; ++pair) {
        const BfPath path = {pair % shape.inputs, pair / shape.inputs, (*response)->fir_count};
        if (!shape.dense && path.input != path.output) {
            continue;
        }
        BF_TRY(bf_response_add_fir(*response, shape.taps, error));
        bf_fill_noise((*response)->firs[path.fir].taps, shape.taps, &state);
        BF_TRY(bf_response_add_path(*response, path, error));
    }
    return BF_OK;
}

static int compare_times(const void* left, const void* right)
{
    const double a = *(const double*)left;
    const double b = *(const double*)right;
    return (a > b) - (a < b);
}

void bf_sort_times(double* seconds, size_t count)
{
    qsort(seconds, count, sizeof *seconds, compare_times);
}

BfDimensions bf_noise_dimensions(BfNoiseShape shape)
{
    const uint32_t paths = shape.dense ? shape.inputs * shape.outputs : shape.outputs;
    BfDimensions dimensions = {BF_NOISE_RATE,        shape.inputs,   shape.outputs,
                               .length = shape.taps, .paths = paths, .filters = paths};
    for (uint32_t k = 0; k < BF_OCTAVES && shape.taps > 1U << k; ++k) {
        dimensions.paths_past[k] = dimensions.filters_past[k] = paths;
    }
    return dimensions;
}
