// Makes a reverb die away sooner or later, and leaves its reflections where they are.
#pragma once

#include "dsp/shape/octaves.h"

#define BF_LEAST_DECAY 0.1
#define BF_MOST_DECAY 2.0 // also the most that a filter's length grows

// Multiplies the decay time of every octave by `factor`, and from 4 kHz up by `high_factor` too.
// `octaves` are those of `response`. The direct sound keeps its taps.
BfStatus bf_change_decay(BfResponse* response, const BfOctaves* octaves, double factor,
                         double high_factor, BfError* error);
