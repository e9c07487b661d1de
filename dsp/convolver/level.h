// The level of a filter's files: what "auto" makes of their gains, and what Match measures.
#pragma once

#include "dsp/convolver/filter.h"

// Puts numbers in place of "auto" among the values of `shaped`, and tells it what its parent keeps.
// The parent chooses each gain once, when it is first asked.
BfStatus bf_settle_gains(BinfoldFilter* shaped, BfError* error);

// So that Match counts only the inputs that the files use, and does not depend on the head.
double bf_match_bias(const BinfoldFilter* plain, const BinfoldValues* values);
