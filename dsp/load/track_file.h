// The text that gives the way of a head.
#pragma once

#include "dsp/base/status.h"
#include "dsp/spatial/track.h"

// Reads lines of SECONDS YAW PITCH ROLL, in order of time. The caller frees the waypoints, also
// after a failure, whose message names the file and the line.
BfStatus bf_track_read(const char* path, BfTrack* track, BfError* error);
