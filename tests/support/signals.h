// Seeded signals and filters, and their comparison with the direct sum.
// These fail the running test when memory runs out.
#pragma once

#include "dsp/base/limits.h"
#include "dsp/filter/response.h"
#include "tests/support/random.h"

#include <stddef.h>
#include <stdint.h>

// What every fast path must reach against the direct sum.
#define EXACT_DB (-125.0)

typedef struct {
    uint32_t channels;
    size_t frames;
    float* data[BF_MAX_CHANNELS];
} Signal;

Signal signal_silent(uint32_t channels, size_t frames);
Signal signal_noise(Random* random, uint32_t channels, size_t frames);
void signal_free(Signal* signal);

// Adds a path with its own filter of zeros, and returns the taps.
float* add_silent_path(BfResponse* response, uint32_t input, uint32_t output, uint32_t length);

// Adds a path with its own filter of noise that decays by 20 dB.
void add_noise_path(BfResponse* response, Random* random, uint32_t input, uint32_t output,
                    uint32_t length);

// At 48 kHz: with no paths, and with a noise path from every input to every output.
BfResponse* empty_response(uint32_t inputs, uint32_t outputs);
BfResponse* dense_response(Random* random, uint32_t inputs, uint32_t outputs, uint32_t length);

// The energy of (output - direct sum) over that of the direct sum, in dB, where `output` is
// `latency` frames late. When checking every frame would be slow, it checks a spread of them.
double residual_db(const BfResponse* response, const Signal* input, const Signal* output,
                   uint32_t latency);

// Null where there is no path.
const BfFir* filter_between(const BfResponse* response, uint32_t input, uint32_t output);
