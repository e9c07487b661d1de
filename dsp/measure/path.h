// From one deconvolved recording to a path's taps and figures.
#pragma once

#include "dsp/design/curve.h"
#include "dsp/filter/spectrum.h"
#include "dsp/measure/deconvolver.h"
#include "dsp/measure/extent.h"

// Figures that could not be measured are NaN.
typedef struct {
    bool is_heard;
    bool is_cut_off;
    int64_t delay; // frames from time zero to the peak
    double peak_over_noise_db;
    double distortion; // of harmonics 2 to 5, as a part of the amplitude, over the whole sweep
    double decay_seconds;
    BfLevelCurve response;
    BfLevelCurve harmonics; // at the frequency that caused them
    BfLevelCurve noise;
} BfPathFacts;

typedef struct {
    const float* samples;
    size_t count;
    BfSounding extent;
    const BfDeconvolver* sweep;
    double pace; // as from bf_sweep_pace()
} BfRawPath;

// Appends the FIR, whose first tap is sample `zero`. That is not after the peak. `microphone` has
// the gains in dB to take out, or no points.
BfStatus bf_cut_path(const BfRawPath* raw, size_t zero, const BfCurve* microphone,
                     BfResponse* response, BfError* error);

// `taps` are those that were cut.
BfStatus bf_describe_path(const BfRawPath* raw, size_t zero, BfFir taps, BfPathFacts* facts,
                          BfError* error);
