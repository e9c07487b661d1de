// Levels over frequency that are no filter's own, such as a measurement beside its target.
#pragma once

#include "dsp/filter/spectrum.h"

#define BF_MOST_CHARTS 4U // on one plot

typedef struct {
    const char* name;
    const BfLevelCurve* levels;
} BfChartLine;

typedef struct {
    char title[64];
    char caption[160];
    double span_db;       // from the top down
    BfChartLine lines[3]; // the first is in front, and the last is dashed
} BfChart;
