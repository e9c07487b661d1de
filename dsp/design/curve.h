// A value that depends on frequency, given as points.
#pragma once

#include <stddef.h>

typedef struct {
    double hz;
    double value;
} BfPoint;

// At least one point, with frequencies that are above 0 and rise.
typedef struct {
    BfPoint* points;
    size_t count;
} BfCurve;

// Straight lines over a logarithmic frequency axis, level before the first point and after the
// last.
double bf_curve_at(const BfCurve* curve, double hz);

double bf_curve_highest(const BfCurve* curve);
