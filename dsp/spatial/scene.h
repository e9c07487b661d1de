// A listener among the inputs: which pair of a set's filters each speaker plays through, for any
// way that the head points. It is always the nearest pair that was measured. A mix of neighbours
// would comb, since their delays differ.
#pragma once

#include "dsp/filter/response.h"
#include "dsp/spatial/rig.h"

#define BF_MAX_BEARINGS (1U << 20)

// How one pair of filters was measured. Directions are of unit length.
typedef struct {
    BfVector heard;  // where the sound came from, for the head
    BfVector stood;  // and in the room, whose front is the listener's at rest
    BfVector view;   // where the head looked, in the room
    double distance; // in any unit
} BfBearing;

// Bearing b is of emitter b modulo `emitters`: in a room with several loudspeakers, each input
// stays with one. While `turns`, its filters are 2b for the left ear and 2b + 1 for the right.
typedef struct {
    BfRig rig;
    BfHead head; // as it was loaded
    bool turns;  // else the response holds only what that head needs
    // How much louder it is for a head that faces the front than for `head`. Levels are set for the
    // front, so that they do not depend on the head.
    double front_lu;
    uint32_t count;     // of bearings; 0 if the filters came as harmonics
    bool has_way_round; // one more bearing follows, whose pair is for the LFE
    uint32_t emitters;
    uint32_t emitter_of[BF_MAX_SPEAKERS];
    BfBearing bearings[];
} BfScene;

// All zeros but the count. Null when out of memory. Release it with free().
BfScene* bf_scene_new(uint32_t count);

// The reach that the response's engine needs for the head to turn; 0 if a still one will do.
static inline uint32_t bf_least_reach(const BfResponse* response)
{
    const uint32_t length = bf_response_length(response);
    return !response->is_routed ? 0 : length > 2 ? length : 2;
}

// The emitter that stands nearest to a direction in the room.
uint32_t bf_scene_emitter(const BfScene* scene, BfVector direction);

// The bearing of that emitter for a sound from that direction.
uint32_t bf_scene_bearing(const BfScene* scene, uint32_t emitter, BfVector direction,
                          const BfPose* pose);

// Writes the left and the right ear's path for each speaker, and returns how many that is.
uint32_t bf_scene_paths(const BfScene* scene, BfHead head, BfPath* paths);
