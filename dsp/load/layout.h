// Which channel of a filter lies on which path.
#pragma once

#include "dsp/load/matrix.h"
#include "dsp/load/sound.h"

// Routes the channels of `count` sounds, side by side, as the request or the file says, or
// else as the counts decide.
BfStatus bf_layout_route(BfLoader* loader, const BfSound* sounds, size_t count, BfMatrix* matrix);

// Whether it names a routing, and does not leave that to the counts.
bool bf_layout_is_routing(BfLayoutKind kind);

typedef struct {
    uint32_t inputs;       // whose filters follow each other in each channel
    uint32_t offset;       // frames to skip at the start of each filter
    uint32_t first_output; // where the first channel goes
} BfPacking;

// The frames in each packed filter. Fails unless they come out even.
BfStatus bf_layout_packed_length(const BfSound* sound, uint32_t inputs, uint64_t* length,
                                 BfError* error);

// Adds every packed filter of `sound`, with the gain, delay and length of `term`.
BfStatus bf_layout_unpack(BfLoader* loader, const BfSound* sound, BfPacking packing, BfTerm term,
                          BfMatrix* matrix);
