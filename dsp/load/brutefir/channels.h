// A BruteFIR config's inputs or outputs. Its filters see *channels*, and each of those is on one of
// binfold's *ports*. The ports are all the channels that its devices open, in order, so that what
// the config sends to a card's sixth channel leaves by the sixth port.
#pragma once

#include "dsp/load/brutefir/outline.h"
#include "dsp/load/pipeline.h"

typedef struct {
    uint32_t port;
    int32_t delay;    // frames
    int32_t subdelay; // hundredths of a frame
    bool is_muted;
} BfBruteChannel;

typedef struct {
    BfBruteKind kind;
    uint32_t count;
    uint32_t ports;
    uint32_t half_length; // of the filters for sub-sample delays, or 0
    BfBruteChannel channels[BF_MAX_CHANNELS];
} BfBruteSide;

// Also reports the ports' names and connections.
BfStatus bf_brute_read_side(BfBruteOutline* outline, BfBruteKind kind, BfBruteSide* side);

// Leads from the ports to the channels of the inputs, or from the channels of the outputs to the
// ports.
BfStatus bf_brute_add_side(BfPipeline* pipeline, const BfBruteSide* side);
