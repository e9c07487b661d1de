// Undoes the convolution with one sweep, in double precision. Where the sweep has no sound, the
// result fades out, so that noise there is not raised.
#pragma once

#include "dsp/filter/dft.h"
#include "dsp/measure/programme.h"

typedef struct {
    BfDft* dft; // keeps the sweep's spectrum, and has each result in its samples
    uint32_t rate;
    // In its band, the sweep's power is near the lower of `level` and `slope` over the bin.
    double level;
    double slope;
} BfDeconvolver;

// For stretches of up to `frames`. Free `dft` afterwards, after a failure too.
BfStatus bf_deconvolver_init(BfDeconvolver* self, BfFir sweep, uint32_t rate, size_t frames,
                             BfError* error);

// Takes a channel's frames from `from` up to `to`. Time 0 of the result is a sweep whose first
// sample was recorded at `zero`.
void bf_deconvolve(BfDeconvolver* self, const BfAudio* recorded, uint32_t channel, int64_t zero,
                   int64_t from, int64_t to);

// The result lies on a circle, with the times before 0 at its end.
static inline double* bf_result_at(const BfDeconvolver* self, int64_t time)
{
    return &self->dft->samples[(size_t)time & (self->dft->size - 1)];
}

// Convolves the result with the sweep again.
void bf_reconvolve(BfDeconvolver* self);

// How much of a frequency the result keeps: 1 in the sweep's band, and 0 far from it.
double bf_swept_share(const BfDeconvolver* self, double hz);

// L, in frames, if the sweep rises exponentially; else 0.
BfStatus bf_sweep_pace(const BfDeconvolver* self, BfFir sweep, double* pace, BfError* error);
