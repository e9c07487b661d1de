// What designing and shaping both do with taps. Lengths come from arithmetic on what a user wrote,
// so they are doubles until they have been checked.
#pragma once

#include "dsp/base/status.h"
#include "dsp/filter/response.h"

#include <stdint.h>

// The two kinds of filter that a designer can make for one magnitude response.
typedef enum {
    BF_PHASE_MINIMUM,
    BF_PHASE_LINEAR,
} BfPhase;

// To the nearest frame.
double bf_ms_to_frames(double ms, uint32_t rate);

// Fails if `length` taps are more than a path may have.
BfStatus bf_check_length(double length, BfError* error);

// Appends a filter of `length` zeros, and gives its taps.
BfStatus bf_append_fir(BfResponse* response, double length, float** taps, BfError* error);

// Half a cosine, from 1 at `position` 0 to 0 at 1, and constant outside.
double bf_fade_out(double position);

// The function that a Kaiser window is made of.
double bf_bessel_i0(double x);

// Multiplies every filter by `gain`.
void bf_scale_firs(BfResponse* response, double gain);

// Puts zeros in front of every filter.
BfStatus bf_delay_firs(BfResponse* response, double frames, BfError* error);

// Replaces every filter with its convolution with `kernel`. Long runs of zeros stay exact zeros,
// which cost the engine nothing.
BfStatus bf_convolve_firs(BfResponse* response, const BfFir* kernel, BfError* error);

// Delays every filter, with an error below -120 dB up to 0.454 of the rate. A part of a frame rings
// for 47 frames before its time: what of that does not fit into the delay is added to the latency.
BfStatus bf_delay_exactly(BfResponse* response, double frames, BfError* error);
