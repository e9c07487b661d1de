// Text filters: a column for each channel, rows, one list, or miniDSP's "b0 = 0.5,".
#pragma once

#include "dsp/design/curve.h"
#include "dsp/load/formats/preamble.h"
#include "dsp/load/sound.h"

// Reads the taps that follow the preamble, if that is what they are.
BfStatus bf_table_read(BfLoader* loader, const BfPreamble* preamble, BfSound* sound);

// Reads a file that must be a table of Hz and dB, and reports it. The points are in the loader's
// memory.
BfStatus bf_curve_read(BfLoader* loader, const BfLocation* file, BfCurve* curve);

// The same for a curve whose shape alone counts, and which may so hold sound levels.
BfStatus bf_levels_read(BfLoader* loader, const BfLocation* file, BfCurve* curve);
