// One "Filter:" line of Equalizer APO, REW or AutoEq.
#pragma once

#include "dsp/design/parametric.h"
#include "dsp/design/recursion.h"
#include "dsp/load/text/words.h"

typedef struct {
    BfEqBand band;
    bool may_mean_middle; // a shelf with its corner and a Q, as AutoEq once wrote in error
} BfApoFilter;

// Reads what follows the colon, such as "ON PK Fc 250 Hz Gain 3.5 dB Q 1.2". False for a filter
// that is off or empty, and after a fault, which is left in `words`.
bool bf_apo_read_filter(BfWords* words, uint32_t rate, BfApoFilter* filter);

// The same for "ON IIR Order 1 Coefficients b0 b1 a0 a1". False, with nothing taken, for any other.
bool bf_apo_read_recursion(BfWords* words, BfCoefficients* filter);

// Takes a number from `least` to `most`, and `unit` if that follows, with or without a blank.
double bf_apo_read_number(BfWords* words, const char* what, double least, double most,
                          const char* unit);

// Takes `word` if the line goes on with it.
bool bf_apo_take(BfWords* words, const char* word);
