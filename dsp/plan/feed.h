// A stage's filters as a device takes them: the paths, the list of pieces, and then the pieces'
// taps a few at a time. So the taps may come from another process, and are never all there at once.
#pragma once

#include "dsp/plan/runs.h"

typedef struct BfFeed BfFeed;
struct BfFeed {
    // Writes the taps of the next `count` pieces, as bf_piece_taps() does. False if they are lost.
    bool (*read)(BfFeed* feed, uint32_t count, float* taps);
    BfResponse response; // only `read` may look at its filters
    BfStage stage;
    BfPieces pieces; // whoever takes these over leaves zeros
    uint32_t done;   // pieces that have been read
};

// Without `has_taps` it has only the paths, for a set that shares another's spectra. `response`
// outlives it. Release `pieces` with bf_pieces_destroy().
BfStatus bf_feed_init(BfFeed* feed, const BfResponse* response, const BfStage* stage, bool has_taps,
                      BfError* error);
