// The words of /design/correct: its measurements, and what it is to do with them.
#pragma once

#include "dsp/load/config/arguments.h"
#include "dsp/load/config/finder.h"

// Reads the line, and adds a correction to the report for each speaker: one for all, or one for
// each of `inputs`. With `is_one_path` there is one. `*count` says how many.
BfStatus bf_read_corrections(BfArguments* arguments, BfFinder* finder, uint32_t inputs,
                             bool is_one_path, uint32_t* count);
