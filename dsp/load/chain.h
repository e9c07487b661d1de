// One step of a series: files side by side, or a file that follows.
#pragma once

#include "dsp/load/series.h"
#include "dsp/load/sound.h"

// Lays out sounds that have been read. `*response` is the caller's even after a failure.
BfStatus bf_chain_route(BfLoader* loader, const BfSound* sounds, size_t count,
                        BfResponse** response);

// Reads them first: only their files are filled in.
BfStatus bf_chain_read(BfLoader* loader, BfSound* sounds, size_t count, BfResponse** response);

// What the step after `series` is asked for. The speakers stay known while the channels stay as
// many.
BfLoadRequest bf_chain_request(const BfLoader* loader, const BfSeries* series, uint32_t inputs);

// Appends a file of any format, laid out for the outputs of the series, or for `inputs` if that is
// empty.
BfStatus bf_chain_follow(BfLoader* loader, BfSeries* series, uint32_t inputs,
                         const BfLocation* file);
