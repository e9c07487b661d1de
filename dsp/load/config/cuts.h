// Refuses a step of a config that would give a driver what its cut was meant to keep from it.
#pragma once

#include "dsp/load/matrix.h"

// Fails if a line on a cut's path passes what the cut removes, or is added to a correction.
BfStatus bf_check_cuts(const BfMatrix* matrix, BfError* error);

// The line that makes the step a crossover, or 0.
uint32_t bf_crossover_line(const BfMatrix* matrix);
