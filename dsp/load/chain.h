// The steps of a load: files side by side, a preset, and files that follow.
#pragma once

#include "dsp/load/locate.h"
#include "dsp/load/series.h"

// The request's whole filter, unshaped, which is the caller's to free even after a failure. Unless
// `peak` is null, each step adds to it the frames from its latency to its peak. A preset's do not
// count.
BfStatus bf_chain_load(BfLoader* loader, BfResponse** response, uint32_t* peak);

// Appends a file of any format, laid out for the outputs of the series, or for `inputs` if that is
// empty.
BfStatus bf_chain_follow(BfLoader* loader, BfSeries* series, uint32_t inputs,
                         const BfLocation* file);
