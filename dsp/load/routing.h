// Lays the channels of sounds on their paths, once layout.c has chosen how.
#pragma once

#include "dsp/load/matrix.h"
#include "dsp/load/sound.h"

#define BF_EAR_PAIRS 16U // channels for the two ears of 7.1

// The files' channels side by side, and the matrix that they are going into.
typedef struct {
    BfLoader* loader;
    BfMatrix* matrix;
    const BfSound* sounds;
    size_t count; // of sounds
    uint32_t channels;
    uint32_t inputs;  // as asked for; 0 lets the filter say
    uint32_t outputs; // a plugin's, or 0
    uint32_t mask;    // of the inputs' speakers, or 0 if nothing says
    BfLayout layout;
    BfStatus status; // the first failure, after which nothing more is routed
} BfRouting;

// Whether the inputs can be told as speakers.
bool bf_routing_is_surround(const BfRouting* routing);

// Whether the channels can be the ears of 7.1, and the inputs some of those speakers.
bool bf_routing_has_7_1(const BfRouting* routing);

// Whether two files can be one for each ear, with a channel for each speaker. Two stereo files are
// one for each speaker.
bool bf_routing_is_by_ear(const BfRouting* routing);

// For a layout that fits, and is not packed.
BfStatus bf_route(BfRouting* routing);
