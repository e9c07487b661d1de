// What a loudspeaker on each output would be given, so that a set-up can be checked in silence.
#pragma once

#include "dsp/filter/response.h"

// With the same sound on every input. If that nearly cancels, as in the difference of left and
// right, it is of the output's loudest path.
typedef struct {
    bool is_silent; // then the rest is 0
    double gain_db; // in its band
    double low_hz;  // where it is 6 dB under that; 0 unless it is 18 dB under at 10 Hz
    double high_hz; // likewise at 20 kHz, or near half the rate
    double bass_db; // the highest gain from 10 to 100 Hz
    uint32_t delay; // frames to its largest tap
} BfOutputFacts;

// Fills one for each output.
BfStatus bf_describe_outputs(const BfResponse* response, BfOutputFacts* outputs, BfError* error);

// A response with one output, and for each input the sum of its paths.
BfStatus bf_sum_outputs(const BfResponse* response, BfResponse** sums, BfError* error);

// In frames, at each of `count` frequencies: the mean in a band `octaves` wide, weighted by power.
// NaN where there is no sound.
BfStatus bf_group_delay(const BfFir* fir, uint32_t rate, double octaves, const double* hz,
                        size_t count, double* frames, BfError* error);
