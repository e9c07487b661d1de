// Turns the head along a track, for an offline pass. When it turns depends on frame counts alone.
#pragma once

#include "dsp/engine/engine.h"
#include "dsp/spatial/scene.h"
#include "dsp/spatial/track.h"

typedef struct BfTurner BfTurner;

// `engine` is new, and built from `response`; it is movable if that is routed. All four must
// outlive the turner. Null when out of memory.
BfTurner* bf_turner_new(const BfResponse* response, const BfScene* scene, const BfTrack* track,
                        BfEngine* engine);

// Accepts null.
void bf_turner_free(BfTurner* turner);

// Comes before each of the engine's calls, with that call's input, which it may change.
BfStatus bf_turner_run(BfTurner* turner, float* const* inputs, size_t frames, BfError* error);
