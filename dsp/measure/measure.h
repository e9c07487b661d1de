// From what was played and what was recorded to the impulse responses between them.
//
//   programme.c    finds the takes in what was played
//   timing.c       finds them in the recording, and the drift of its clock
//   deconvolver.c  turns each into an impulse, with its harmonics before it
//   faults.c       finds clipping and dropouts
//   extent.c       finds where the mean of a path's takes begins and ends
//   path.c         cuts that out, and measures it
#pragma once

#include "dsp/measure/path.h"

typedef struct {
    const BfAudio* played; // at any rate
    const BfAudio* recorded;
    // Both began at the same moment and have one clock. Then `latency` is that of the loop.
    bool is_in_step;
    uint32_t latency;
    uint32_t reference; // from 1, a recorded channel that hears the sweep with no delay; or 0
    BfCurve microphone; // its gains in dB, or no points
} BfMeasureRequest;

// What time zero is.
typedef enum {
    BF_ZERO_AT_FIRST_SOUND, // nothing says when the sweep was played
    BF_ZERO_BY_LATENCY,
    BF_ZERO_BY_REFERENCE,
} BfZero;

// All zeros is none.
typedef struct {
    // Its inputs are the channels that have sweeps, and its outputs the recorded ones but the
    // reference. Path and FIR i * outputs + o are from input i to output o.
    BfResponse* response;
    BfPathFacts* paths;
    uint32_t repeats; // of the first input
    BfZero zero;
    uint32_t early;   // frames by which time zero was moved, because sound came before it
    double drift_ppm; // that was taken out; NaN if it could not be measured
    bool has_more_sweeps;
} BfCapture;

// A message does not name the recording. Free the result after a failure too.
BfStatus bf_measure(const BfMeasureRequest* request, BfCapture* measured, BfError* error);

void bf_capture_free(BfCapture* measured);
