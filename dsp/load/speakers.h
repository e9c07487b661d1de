// Which speaker each channel of the audio is for.
#pragma once

#include "dsp/load/load.h"

// The bits of a WAV channel mask, from the lowest. Channels follow each other in this order.
typedef enum {
    BF_SPEAKER_FL,
    BF_SPEAKER_FR,
    BF_SPEAKER_FC,
    BF_SPEAKER_LFE,
    BF_SPEAKER_BL,
    BF_SPEAKER_BR,
    BF_SPEAKER_FLC,
    BF_SPEAKER_FRC,
    BF_SPEAKER_BC,
    BF_SPEAKER_SL,
    BF_SPEAKER_SR,
    BF_SPEAKER_OTHER, // overhead, or not known
} BfSpeaker;

// Whether the request's mask has one speaker for each of its inputs.
bool bf_has_speakers(const BfLoadRequest* request);

// By that mask, or else in the order of 7.1: FL FR FC LFE BL BR SL SR.
BfSpeaker bf_speaker_of(const BfLoadRequest* request, uint32_t input);
