// Numbers of a header that stand among a table's taps.
#pragma once

#include "dsp/load/sound.h"

// Refuses a rate, a count of the taps or the like among the first values or the last.
BfStatus bf_check_strays(BfLoader* loader, const BfSound* sound);

bool bf_table_has_fractions(const BfSound* sound, uint64_t first_frame);
