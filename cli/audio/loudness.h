// The integrated loudness of a sound by ITU-R BS.1770, in a memory that its length does not change.
#pragma once

#include "cli/audio/channel_map.h"

typedef struct CliLoudness CliLoudness;

// Null when out of memory.
CliLoudness* cli_loudness_new(uint32_t rate, uint32_t channels, CliSpeakers speakers);

// Accepts null.
void cli_loudness_free(CliLoudness* meter);

// Takes interleaved frames.
void cli_loudness_add(CliLoudness* meter, const float* samples, size_t frames);

// Ends both measurements, and gives the linear gain that makes `output` as loud as `input`. It is 1
// if the input is silent, and infinite if only the output is.
double cli_loudness_gain(CliLoudness* input, CliLoudness* output);
