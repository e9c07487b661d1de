// A table of frequencies and levels, taken for an EQ curve because the user says so.
#pragma once

#include "dsp/design/curve.h"
#include "dsp/load/sound.h"

// Whether the first two channels of a table can be Hz and dB.
bool bf_table_may_be_curve(const BfSound* table);

// Replaces such a table with the minimum-phase filter for it, at the engine's rate.
BfStatus bf_table_design_curve(BfLoader* loader, BfSound* table);

// Reads a file that must be such a table, and reports it. The points are in the loader's memory.
BfStatus bf_curve_read(BfLoader* loader, const BfLocation* file, BfCurve* curve);
