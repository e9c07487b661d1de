// The filters of a BruteFIR config, which may feed each other.
#pragma once

#include "dsp/load/brutefir/coeffs.h"
#include "dsp/load/pipeline.h"

// Leads from the channels of the inputs to those of the outputs.
BfStatus bf_brute_add_network(BfBruteOutline* outline, BfBruteCoeffs* coeffs, BfPipeline* pipeline);
