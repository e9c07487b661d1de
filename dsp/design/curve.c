#include "dsp/design/curve.h"

#include <math.h>
#include <stdlib.h>

double bf_curve_at(const BfCurve* curve, double hz)
{
    const BfPoint* low = curve->points;
    const BfPoint* high = low + curve->count - 1;
    if (hz <= low->hz || hz >= high->hz) {
        return hz <= low->hz ? low->value : high->value;
    }
    while (high - low > 1) {
        const BfPoint* middle = low + (high - low) / 2;
        if (middle->hz <= hz) {
            low = middle;
        } else {
            high = middle;
        }
    }
    return low->value + (high->value - low->value) * log(hz / low->hz) / log(high->hz / low->hz);
}

double bf_curve_highest(const BfCurve* curve)
{
    double highest = curve->points[0].value;
    for (size_t p = 1; p < curve->count; ++p) {
        highest = fmax(highest, curve->points[p].value);
    }
    return highest;
}

static int compare_points(const void* first, const void* second)
{
    const double a = ((const BfPoint*)first)->hz;
    const double b = ((const BfPoint*)second)->hz;
    return (a > b) - (a < b);
}

// A logarithmic axis has no 0 Hz, and no two points in one place.
static void part_points(BfCurve* curve)
{
    for (size_t p = 0; p < curve->count; ++p) {
        BfPoint* point = &curve->points[p];
        point->hz = fmax(point->hz > 0 ? point->hz : 1, p ? point[-1].hz * 1.000001 : 0);
    }
}

void bf_curve_put_in_order(BfCurve* curve)
{
    // Their places decide between points at one frequency, which qsort() alone would not keep.
    for (size_t p = 0; p < curve->count; ++p) {
        curve->points[p].hz *= 1 + 1e-15 * (double)p;
    }
    if (curve->count) {
        qsort(curve->points, curve->count, sizeof *curve->points, compare_points);
    }
    part_points(curve);
}
