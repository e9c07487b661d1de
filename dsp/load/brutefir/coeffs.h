// The taps of a BruteFIR config's coeffs. Only those that a filter uses are read.
#pragma once

#include "dsp/load/brutefir/outline.h"
#include "dsp/load/config/finder.h"
#include "dsp/load/matrix.h"

typedef struct BfBruteFile BfBruteFile;

// It starts as zeros, with an open finder.
typedef struct {
    BfFinder finder;
    bool is_equalizer[BF_BRUTE_MOST_COEFFS];
    BfBruteFile* files; // that have been read
} BfBruteCoeffs;

// `*term` comes as a filter's delay of `delay` blocks, and gains that coeff. The delay takes the
// place of the last blocks that filter_length allows.
BfStatus bf_brute_coeff(BfBruteOutline* outline, BfBruteCoeffs* coeffs, uint32_t index,
                        uint32_t delay, BfTerm* term);
