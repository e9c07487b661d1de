// Tells the filters whose level is an accident of their recording from those whose level is meant.
#pragma once

#include "dsp/base/status.h"
#include "dsp/filter/response.h"

typedef enum {
    BF_CHARACTER_OTHER, // a correction, a crossover, a head, an encoder, or anything in doubt
    BF_CHARACTER_REVERB,
    BF_CHARACTER_CABINET, // a guitar's loudspeaker
} BfCharacter;

// Judges by the taps alone, whatever their level and rate. It allocates.
BfStatus bf_response_character(const BfResponse* response, BfCharacter* character, BfError* error);
