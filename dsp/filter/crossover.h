// Tells a crossover from other filters, by measuring what each output is given.
#pragma once

#include "dsp/filter/response.h"

// Fills one for each output.
BfStatus bf_response_bands(const BfResponse* response, BinfoldBand* bands, BfError* error);
