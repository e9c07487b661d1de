// Where a deconvolved recording rises out of its noise, and where it sinks back.
#pragma once

#include "dsp/filter/dft.h"
#include "dsp/measure/audio.h"

#include <stdbool.h>

#define BF_TAIL_BANDS 5U
#define BF_TAIL_FADE 0.25 // of a tail's length, which is added to fade it out

// Places count from the first sample.
typedef struct {
    bool is_heard; // else there is no response, and the rest means little
    size_t start;  // a little before the first sound
    size_t peak;
    size_t end;
    size_t tails[BF_TAIL_BANDS]; // frames from the peak to each band's own end
    double noise;                // its power in one tap
    bool is_cut_off;             // it still sounds at the last sample
    double smear;                // seconds between the arrivals of its first band and its last
} BfSounding;

// `reach` is how long before the peak the sound may begin. The peak is looked for from twice that
// on.
BfStatus bf_find_extent(const float* samples, size_t count, size_t reach, uint32_t rate,
                        BfSounding* extent, BfError* error);

// Fades each band out at its own end, so that no hiss is kept while the bass rings on. `dft` keeps
// the spectrum of samples whose peak is at `peak`. Its other buffers are spoilt.
BfStatus bf_fade_bands(BfDft* dft, const BfSounding* extent, size_t peak, uint32_t rate,
                       BfError* error);
