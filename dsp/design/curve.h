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

// Makes a curve of points in any order. Those at one frequency become a step, and 0 Hz counts as
// 1 Hz.
void bf_curve_put_in_order(BfCurve* curve);
