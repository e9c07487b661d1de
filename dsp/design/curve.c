#include "dsp/design/curve.h"

#include <math.h>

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
