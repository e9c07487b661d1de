// One "Filter:" line of Equalizer APO, REW or AutoEq.
#pragma once

#include "dsp/design/parametric.h"
#include "dsp/load/text/words.h"

// Reads what follows the colon, such as "ON PK Fc 250 Hz Gain 3.5 dB Q 1.2". False for a filter
// that is off or empty, and after a fault, which is left in `words`.
bool bf_apo_read_filter(BfWords* words, uint32_t rate, BfEqBand* band);

// Takes a number from `least` to `most`, and `unit` if that follows, with or without a blank.
double bf_apo_read_number(BfWords* words, const char* what, double least, double most,
                          const char* unit);

// Takes `word` if the line goes on with it.
bool bf_apo_take(BfWords* words, const char* word);
