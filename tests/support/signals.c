#include "tests/support/signals.h"

#include "dsp/filter/direct.h"
#include "tests/support/suite.h"

#include <math.h>
#include <stdlib.h>

// Multiplications that one comparison may spend.
#define DIRECT_BUDGET 2e7
// Over all outputs, whatever that costs. With 64, the estimate can be off by 4 dB.
#define LEAST_SAMPLES 512.0

Signal signal_silent(uint32_t channels, size_t frames)
{
    Signal signal = {.channels = channels, .frames = frames};
    for (uint32_t c = 0; c < channels; ++c) {
        signal.data[c] = calloc(frames + 1, sizeof(float));
        ck_assert_ptr_nonnull(signal.data[c]);
    }
    return signal;
}

Signal signal_noise(Random* random, uint32_t channels, size_t frames)
{
    const Signal signal = signal_silent(channels, frames);
    for (uint32_t c = 0; c < channels; ++c) {
        for (size_t t = 0; t < frames; ++t) {
            signal.data[c][t] = random_sample(random);
        }
    }
    return signal;
}

void signal_free(Signal* signal)
{
    for (uint32_t c = 0; c < signal->channels; ++c) {
        free(signal->data[c]);
    }
    signal->channels = 0;
}

float* add_silent_path(BfResponse* response, uint32_t input, uint32_t output, uint32_t length)
{
    BfError error;
    const BfPath path = {input, output, response->fir_count};
    assert_ok(bf_response_add_fir(response, length, &error), error);
    assert_ok(bf_response_add_path(response, path, &error), error);
    return response->firs[path.fir].taps;
}

void add_noise_path(BfResponse* response, Random* random, uint32_t input, uint32_t output,
                    uint32_t length)
{
    float* taps = add_silent_path(response, input, output, length);
    const double decay = pow(0.1, 1.0 / length);
    double gain = 1 / sqrt(length);
    for (uint32_t t = 0; t < length; ++t) {
        taps[t] = (float)gain * random_sample(random);
        gain *= decay;
    }
}

BfResponse* empty_response(uint32_t inputs, uint32_t outputs)
{
    BfError error;
    BfResponse* response = NULL;
    assert_ok(bf_response_new(48000, inputs, outputs, &response, &error), error);
    return response;
}

BfResponse* dense_response(Random* random, uint32_t inputs, uint32_t outputs, uint32_t length)
{
    BfResponse* response = empty_response(inputs, outputs);
    for (uint32_t i = 0; i < inputs; ++i) {
        for (uint32_t o = 0; o < outputs; ++o) {
            add_noise_path(response, random, i, o, length);
        }
    }
    return response;
}

double residual_db(const BfResponse* response, const Signal* input, const Signal* output,
                   uint32_t latency)
{
    const double window = fmin(bf_response_length(response), (double)input->frames);
    const double least = fmax(64, LEAST_SAMPLES / response->outputs);
    const double frames = fmax(least, DIRECT_BUDGET / (1 + window * response->path_count));
    // An odd stride visits every position within a block.
    const size_t stride = (size_t)((double)output->frames / frames) | 1;

    double error = 0;
    double energy = 0;
    for (uint32_t o = 0; o < response->outputs; ++o) {
        for (size_t t = o % stride; t < output->frames; t += stride) {
            const double exact = bf_direct_sample(response, (const float* const*)input->data,
                                                  input->frames, o, (int64_t)t - latency);
            error += (output->data[o][t] - exact) * (output->data[o][t] - exact);
            energy += exact * exact;
        }
    }
    return error == 0 ? -INFINITY : 10 * log10(error / energy);
}

const BfFir* filter_between(const BfResponse* response, uint32_t input, uint32_t output)
{
    for (uint32_t p = 0; p < response->path_count; ++p) {
        if (response->paths[p].input == input && response->paths[p].output == output) {
            return &response->firs[response->paths[p].fir];
        }
    }
    return NULL;
}
