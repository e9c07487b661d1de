// What must hold of a movable engine wherever its stages run.
#pragma once

#include "tests/engine/properties.h"

enum {
    SWITCHING_CASES = 18
};

// Switches among random filters at random frames, in calls of random lengths. The output must be
// the direct sum with the weights that bf_engine_switch() documents, and in the end the last
// filter's convolution with all the input. `in_mid_fade` is null, or is called once while a stage
// fades.
BfEngineStats check_switching(const Subject* subject, int index, void (*in_mid_fade)(void));

// Moves a playing engine from a filter whose energy is all late to one whose energy is all early,
// or back if `index` is odd. The output must be one fade between the two convolutions.
void check_moving(const Subject* subject, int index);
