// How far a filter can raise a signal, which is the room that must be left above it.
#pragma once

#include "dsp/filter/response.h"

// The gain into one output, in dB, when every input is at full scale.
typedef struct {
    double tone_db;  // for the worst steady tone; music seldom needs more
    double worst_db; // for any signal at all: the sum of the taps' magnitudes
} BfHeadroom;

// Fills one for each output. It takes an FFT of every path.
BfStatus bf_response_headroom(const BfResponse* response, BfHeadroom* outputs, BfError* error);

// The larger of the loudest output's gain for white noise and the highest gain of any filter, in
// dB, if that reaches `least_db`, and else something lower. It is quick enough for every load,
// since it looks only every few hertz, so it may read a reverb's resonances low.
BfStatus bf_response_loud_gain(const BfResponse* response, double least_db, double* db,
                               BfError* error);
