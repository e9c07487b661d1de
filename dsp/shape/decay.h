// Makes a reverb die away sooner or later, and leaves its reflections where they are.
#pragma once

#include "dsp/filter/response.h"

#define BF_MOST_DECAY 2.0 // also the most that a filter's length grows

// What is found out about a response before its decay can be changed.
typedef struct BfOctaves BfOctaves;

// Accepts null.
void bf_octaves_free(BfOctaves* octaves);

// Multiplies the decay time of every octave by `factor`, and from 4 kHz up by `high_factor` too.
// The direct sound keeps its taps. `*known` is null at first, and is then kept for equal responses.
BfStatus bf_change_decay(BfResponse* response, BfOctaves** known, double factor, double high_factor,
                         BfError* error);
