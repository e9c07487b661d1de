// What the inputs are to a listener: speakers that stand somewhere, or ambisonic harmonics.
#pragma once

#include "dsp/base/head.h"
#include "dsp/base/status.h"
#include "dsp/filter/response.h"

#include <stdbool.h>

#define BF_MAX_SPEAKERS 64U

typedef struct {
    uint32_t count;    // of inputs; 0 for ambisonics whose order the audio is to give
    bool is_ambisonic; // then there are no stands
    bool is_n3d;       // its levels, if they are not SN3D
    uint32_t mask;     // of the stands, if they came from one
    BinfoldSpeaker stands[BF_MAX_SPEAKERS];
} BfRig;

// Reads a name such as "5.1" or "ambix3-n3d", or a list of AZIMUTH[:ELEVATION] or "lfe" with
// commas.
BfStatus bf_rig_parse(const char* text, BfRig* rig, BfError* error);

// The speakers of a WAV channel mask. False if it is 0, or has bits that stand for none.
bool bf_rig_of_mask(uint32_t mask, BfRig* rig);

// Each speaker on its own side, and those in the middle on both. Ambisonics has W on both.
BfDownmix bf_rig_downmix(const BfRig* rig);

// The mask that so many channels usually have, or 0.
uint32_t bf_usual_mask(uint32_t channels);
