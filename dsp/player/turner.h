// Turns the head for a routed response, which is other paths through the same filters.
#pragma once

#include "dsp/engine/engine.h"
#include "dsp/spatial/scene.h"

// A response as its engine plays it. The filters are another's. It points into itself, so it must
// not be copied.
typedef struct {
    BfResponse response;
    BfPath paths[2 * BF_MAX_SPEAKERS];
} BfAimed;

// For a response that has no engine yet. With no `head`, its paths stay as they were read.
void bf_aim(BfAimed* aimed, const BfResponse* response, const BfScene* scene, const BfHead* head);

// For one that `engine` plays. It does nothing unless the response is routed. A failure changes
// nothing.
BfStatus bf_turn(BfAimed* aimed, const BfScene* scene, BfHead head, BfEngine* engine,
                 BfError* error);
