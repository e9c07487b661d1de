// What binfold plays for a measurement: a synchronised exponential sweep (Novak 2015) on each
// channel in turn.
//
//     x(t) = sin(2 pi f1 L exp(t / L)),   where f1 L is a whole number
//
// Deconvolved, harmonic n arrives L ln(n) seconds before the response itself.
#pragma once

#include "dsp/measure/audio.h"

#include <stdbool.h>

typedef struct {
    double low_hz;
    double high_hz; // the sweep ends sooner at half the rate, and is otherwise the same at any rate
    double seconds; // about
    double level_db;
    double tail_seconds; // of silence after each
    uint32_t channels;
    uint32_t repeats;
    bool has_markers; // a short chirp at each end, which shows how the recorder's clock drifts
} BfSweepDesign;

BfStatus bf_sweep_make(const BfSweepDesign* design, uint32_t rate, BfAudio* audio, BfError* error);
