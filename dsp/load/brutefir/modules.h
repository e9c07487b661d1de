// What BruteFIR does besides filtering: its logic modules, its safety limit and its power saving.
#pragma once

#include "dsp/load/brutefir/outline.h"

// Refuses what would change the sound or may be protecting a driver, and notes the rest. Sets
// `is_equalizer` for each coeff that a flat run-time EQ takes the place of.
BfStatus bf_brute_check_modules(BfBruteOutline* outline, bool* is_equalizer);
