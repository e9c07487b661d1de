// Keeping a value within bounds.
#pragma once

#include <math.h>

// NaN counts as 0.
static inline double bf_clamp(double value, double least, double most)
{
    value = isnan(value) ? 0 : value;
    return value < least ? least : value > most ? most : value;
}
