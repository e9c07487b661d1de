// The way of a head through time.
#pragma once

#include "dsp/base/head.h"

#include <stddef.h>

typedef struct {
    double seconds;
    BfHead head;
} BfWaypoint;

// At least one waypoint, and none earlier than the one before it.
typedef struct {
    BfWaypoint* waypoints;
    size_t count;
} BfTrack;

// Each angle goes straight from one waypoint to the next, and holds before the first and after the
// last. A step of more than 180 degrees but less than 360 is a tracker's wrap, and goes the short
// way.
BfHead bf_track_at(const BfTrack* track, double seconds);
