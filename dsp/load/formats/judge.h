// Whether the numbers of a text can be a filter.
#pragma once

#include "dsp/load/formats/preamble.h"
#include "dsp/load/sound.h"

// Drops from `sound` what is surely a column of times or indices, or a row of column numbers, and
// refuses all else that is not taps. `row_length` is how many of one channel's values stood on a
// line.
BfStatus bf_judge_table(BfLoader* loader, const BfPreamble* preamble, uint64_t row_length,
                        BfSound* sound);
