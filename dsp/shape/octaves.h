// A response split into bands of an octave or half of one, which sum to it again, with the envelope
// of each.
#pragma once

#include "dsp/filter/response.h"
#include "dsp/shape/envelope.h"

#define BF_OCTAVE_COUNT 11U

// The bands' centres. The outer bands take in all beyond them. In the treble, where air makes the
// decay change fastest with frequency, they are half octaves.
extern const double bf_octave_hz[BF_OCTAVE_COUNT];

// An envelope is that of all filters together, from just after the direct sound.
typedef struct {
    BfResponse* bands[BF_OCTAVE_COUNT]; // each has the response's filters, in zero phase
    BfEnvelope envelopes[BF_OCTAVE_COUNT];
    BfEnvelope whole;
    uint32_t start; // the frame after the direct sound
} BfOctaves;

// Takes the response's memory, and a transform of the whole of it, for each band.
BfStatus bf_octaves_new(const BfResponse* response, BfOctaves** octaves, BfError* error);

// Accepts null.
void bf_octaves_free(BfOctaves* octaves);
