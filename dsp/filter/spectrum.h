// A filter in frequency: its magnitude response and its loudness, never below BF_SILENCE_DB.
#pragma once

#include "dsp/base/status.h"
#include "dsp/filter/dft.h"
#include "dsp/filter/levels.h"
#include "dsp/filter/response.h"

#include <stddef.h>
#include <stdint.h>

// The exact gain at one frequency, by one pass over the taps.
double bf_filter_gain_db(const BfFir* fir, uint32_t rate, double hz);

// The gain at each of `count` frequencies: the mean power in a band `octaves` wide around each. A
// reverb wants about 1/6 to be legible. Where a band is too narrow for the filter to vary in it,
// and always for 0 octaves, this is the exact gain. Frequencies past half the rate get
// BF_SILENCE_DB. It allocates, and takes some tens of milliseconds for 10 s of taps.
BfStatus bf_filter_spectrum_db(const BfFir* fir, uint32_t rate, double octaves, const double* hz,
                               size_t count, float* db, BfError* error);

#define BF_LEVELS_AN_OCTAVE 48
#define BF_LEVEL_POINTS 541U // from 10 Hz to 24 kHz

// A level at each bf_level_hz(). NaN where there is none.
typedef struct {
    float db[BF_LEVEL_POINTS];
} BfLevelCurve;

double bf_level_hz(size_t point);

// As bf_filter_spectrum_db(), but NaN past half the rate.
BfStatus bf_levels_of(const BfFir* fir, uint32_t rate, double octaves, BfLevelCurve* levels,
                      BfError* error);

typedef struct {
    double power;
    BfComplex mean; // of the gain with its phase: the part that adds to or cancels a dry signal
} BfBandGain;

// The same bands, not in dB. Phases are against the input delayed by `latency` frames.
BfStatus bf_filter_bands(const BfFir* fir, uint32_t rate, uint32_t latency, double octaves,
                         const double* hz, size_t count, BfBandGain* bands, BfError* error);

// The highest gain of any path at any frequency.
typedef struct {
    double db;
    double hz;
} BfHighestGain;

// Searches the bins of one FFT for each filter, so it may read a sharp resonance a little low.
BfStatus bf_response_highest_gain(const BfResponse* response, BfHighestGain* highest,
                                  BfError* error);

// How many LU louder pink noise (20 Hz to 20 kHz, uncorrelated on all inputs) comes out than it
// went in, with all channels counted alike, as ITU-R BS.1770 weighs it. It does not depend on the
// rate, and is BF_SILENCE_DB for a silent response. It allocates. `is_rough` is quick for a large
// matrix, and may then be some tenths of an LU off; up to 32 FIRs it changes nothing.
BfStatus bf_response_loudness(const BfResponse* response, bool is_rough, double* lu,
                              BfError* error);
