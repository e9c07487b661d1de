// The controls that can act either on the sound, in the live stage, or on the taps: minimum-phase
// cuts, shelves and stereo width. Both take their filters from here. All zeros changes nothing.
#pragma once

#include "dsp/design/section.h"

#include <stdbool.h>

#define BF_STEEPEST_CUT 120U // dB per octave
#define BF_MAX_CUT_SECTIONS (2 * BF_STEEPEST_CUT / 12)
#define BF_MAX_SHELF_DB 24.0
#define BF_LOWEST_TONE_HZ 10.0 // of a shelf, and of a live cut
#define BF_HIGHEST_TONE 0.49   // of the rate: likewise
#define BF_LOW_SHELF_HZ 200.0
#define BF_HIGH_SHELF_HZ 4000.0

// Linkwitz-Riley filters, -6 dB at their frequency. A slope of 6 is one pole, and -3 dB there.
typedef struct {
    double low_hz; // 0 is off
    double high_hz;
    unsigned slope; // dB per octave: 6, 12, 24, 48 or 120; 0 for 120
} BfCuts;

typedef struct {
    double db; // 0 is off
    double hz; // where half of `db` is reached; 0 for BF_LOW_SHELF_HZ or BF_HIGH_SHELF_HZ
} BfShelf;

typedef struct {
    BfShelf low_shelf;
    BfShelf high_shelf;
    // The difference of two outputs is scaled by 1 + this, and their sum is kept: -1 is mono.
    double widening;
} BfTone;

BF_REALTIME bool bf_is_cut_slope(unsigned slope);

// The nearest tone that is in range at this rate, with its frequencies filled in. NaN counts as 0.
BF_REALTIME BfTone bf_tone_in_range(const BfTone* tone, uint32_t rate);

// Each writes its sections and returns their number: at most BF_MAX_CUT_SECTIONS for cuts, which
// must be under half the rate. Both shelves of a tone in range are always written, and count as
// none if both are off.
BF_REALTIME size_t bf_cut_sections(const BfCuts* cuts, uint32_t rate, BfSection* sections);
BF_REALTIME size_t bf_shelf_sections(const BfTone* tone, uint32_t rate, BfSection* sections);

// The power gain of the cuts at each of `count` frequencies, which are given as bf_warp(). It is
// the square of bf_sections_gain(), in a closed form that costs far less.
BF_REALTIME void bf_cut_powers(const BfCuts* cuts, uint32_t rate, const double* restrict warped,
                               size_t count, double* restrict powers);
