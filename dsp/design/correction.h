// The EQ curve that brings a measured loudspeaker to a target.
#pragma once

#include "dsp/design/curve.h"
#include "dsp/filter/spectrum.h"

typedef struct {
    BfCurve target; // in dB, at any level; no points for a flat one
    double from_hz; // 0 for the speaker's own
    double to_hz;
    double boost_db; // the most
} BfCorrectionWish;

// The levels are smoothed.
typedef struct {
    double from_hz;
    double to_hz;
    double own_from_hz; // the speaker's range
    double own_to_hz;
    double headroom_db; // by which `gain` is lowered
    BfLevelCurve measured;
    BfLevelCurve target;    // at the level of the speaker's own midrange
    BfLevelCurve predicted; // before the headroom
    BfLevelCurve gain;
} BfCorrection;

// `measured` is not smoothed beyond its points. False if it is silent.
bool bf_design_correction(const BfLevelCurve* measured, const BfCorrectionWish* wish,
                          BfCorrection* correction);
