// Text filters: a column for each channel, rows, one list, or miniDSP's "b0 = 0.5,".
#pragma once

#include "dsp/load/formats/preamble.h"
#include "dsp/load/sound.h"

// Reads the taps that follow the preamble, if that is what they are.
BfStatus bf_table_read(BfLoader* loader, const BfPreamble* preamble, BfSound* sound);

// Reads a text's columns into channels, whatever they are.
BfStatus bf_table_read_columns(BfLoader* loader, BfSpan text, BfSound* sound);
