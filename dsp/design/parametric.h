// Parametric EQ: the biquads of the Audio EQ Cookbook, and Butterworth cuts, as taps.
#pragma once

#include "dsp/design/section.h"

#include <stdbool.h>
#include <stddef.h>

#define BF_MAX_EQ_BANDS 256U   // in one filter
#define BF_BUTTERWORTH_STEP 6U // dB per octave for each order

typedef enum {
    BF_EQ_PEAK,
    BF_EQ_LOW_SHELF,
    BF_EQ_HIGH_SHELF,
    BF_EQ_LOWPASS,
    BF_EQ_HIGHPASS,
    BF_EQ_BANDPASS, // 0 dB at its top
    BF_EQ_NOTCH,
    BF_EQ_ALLPASS,
    BF_EQ_FIRST_ORDER_LOWPASS,
    BF_EQ_FIRST_ORDER_HIGHPASS,
} BfEqKind;

typedef struct {
    BfEqKind kind;
    double hz; // of a shelf, where half of its gain is reached
    double db; // for a peak or a shelf
    double q;  // over 0; not for the first order
} BfEqBand;

// Refuses a frequency that is not under half the rate.
BfStatus bf_section_of_band(const BfEqBand* band, uint32_t rate, BfSection* section,
                            BfError* error);

// Appends one filter: the bands in series.
BfStatus bf_design_parametric(const BfEqBand* bands, size_t count, BfResponse* response,
                              BfError* error);

// Writes the bands of a Butterworth cut, which is 3 dB down at `hz`, and returns their count:
// (order + 1) / 2.
size_t bf_butterworth_bands(bool is_highpass, double hz, unsigned order, BfEqBand* bands);
