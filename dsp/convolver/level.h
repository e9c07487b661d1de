// The level of a filter's files: what "auto" makes of their gains, and what Match measures.
#pragma once

#include "dsp/convolver/filter.h"

// Puts numbers in place of "auto" among the values of `shaped`, and tells it what its parent keeps.
// The parent chooses each gain once, when it is first asked.
BfStatus bf_settle_gains(BinfoldFilter* shaped, BfError* error);

// Sets the biases, so that Match counts only the inputs that the files use, and so that neither it
// nor Normalize depends on the head.
void bf_bias_levels(const BinfoldFilter* plain, const BinfoldValues* values,
                    BfShapingContext* context);
