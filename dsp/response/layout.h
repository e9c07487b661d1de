// Which channel of a filter lies on which path.
#pragma once

#include "dsp/response/matrix.h"
#include "dsp/response/sound.h"

// Routes the channels of `count` sounds, side by side, as the request says or the counts decide.
BfStatus bf_layout_route(BfLoader* loader, const BfSound* sounds, size_t count, BfMatrix* matrix);

// Adds the `inputs` filters that follow each other in each channel of `sound`. `term` gives the
// gain and delay, and a length that is 0 for all of each filter after `offset`.
BfStatus bf_layout_unpack(BfLoader* loader, const BfSound* sound, uint32_t inputs, uint64_t offset,
                          BfTerm term, BfMatrix* matrix);
