// The steps of a load: files side by side, a preset, and files that follow.
#pragma once

#include "dsp/load/locate.h"
#include "dsp/load/series.h"

// The request's whole series, which is the caller's to free even after a failure.
BfStatus bf_chain_load(BfLoader* loader, BfResponse** response);

// Appends a file of any format, laid out for the outputs of the series, or for `inputs` if that is
// empty.
BfStatus bf_chain_follow(BfLoader* loader, BfSeries* series, uint32_t inputs,
                         const BfLocation* file);
