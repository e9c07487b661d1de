// A response split into octave bands that sum to it again, with the envelope of each.
#pragma once

#include "dsp/design/envelope.h"
#include "dsp/filter/response.h"

// The lowest is 125 Hz and all below it, the highest 16 kHz and all above.
#define BF_OCTAVE_COUNT 8U
#define BF_LOWEST_OCTAVE_HZ 125.0

// An envelope is that of all filters together, from just after the direct sound.
typedef struct {
    BfResponse* bands[BF_OCTAVE_COUNT]; // each has the response's filters, in zero phase
    BfEnvelope envelopes[BF_OCTAVE_COUNT];
    BfEnvelope whole;
    uint32_t start; // the frame after the direct sound
} BfOctaves;

// Takes eight times the response's memory, and a tenth of a second for 10 s of stereo.
BfStatus bf_octaves_new(const BfResponse* response, BfOctaves** octaves, BfError* error);

// Accepts null.
void bf_octaves_free(BfOctaves* octaves);
