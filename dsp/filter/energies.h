// A filter's energy, spread over frequencies so that its energy through a cut is a weighted sum.
//
// One transform would have to hold the whole filter and the ringing of the lowest cut. But only
// low cuts ring for long. So the bass is measured finely, on the filter at a sixteenth of its rate,
// and the rest coarsely, from its autocorrelation at short lags. The two overlap, and sum to the
// whole. This is several times faster, and as exact for any Linkwitz-Riley cut of up to 120 dB an
// octave between 10 Hz and 0.49 of the rate.
#pragma once

#include "dsp/base/status.h"
#include "dsp/filter/dft.h"
#include "dsp/filter/response.h"

#include <stddef.h>

// values[k] is at k * spacing of the rate. One may be negative: only their sums mean anything.
typedef struct {
    const double* values;
    size_t count;
    double spacing;
} BfEnergyRow;

typedef struct {
    BfEnergyRow bass;
    BfEnergyRow rest;

    // Private.
    BfDft* fine;
    BfDft* coarse;
    BfComplex* sums;
    double* window;
} BfEnergies;

// For filters of up to `length` taps.
BfStatus bf_energies_init(BfEnergies* energies, uint32_t length, uint32_t rate, BfError* error);

// Accepts one that failed.
void bf_energies_destroy(BfEnergies* energies);

// Fills the rows, which last until the next call.
void bf_energies_take(BfEnergies* energies, const BfFir* fir);
