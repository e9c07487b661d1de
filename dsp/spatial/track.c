#include "dsp/spatial/track.h"

#include <math.h>

static double between(double from, double to, double share)
{
    const double step = to - from;
    return from + share * (fabs(step) < 360 ? remainder(step, 360) : step);
}

BfHead bf_track_at(const BfTrack* track, double seconds)
{
    size_t passed = 0; // waypoints
    for (size_t end = track->count; passed < end;) {
        const size_t middle = (passed + end) / 2;
        if (track->waypoints[middle].seconds <= seconds) {
            passed = middle + 1;
        } else {
            end = middle;
        }
    }
    if (passed == 0 || passed == track->count) {
        return track->waypoints[passed ? passed - 1 : 0].head;
    }
    const BfWaypoint from = track->waypoints[passed - 1];
    const BfWaypoint to = track->waypoints[passed];
    const double share = (seconds - from.seconds) / (to.seconds - from.seconds);
    return (BfHead){between(from.head.yaw, to.head.yaw, share),
                    between(from.head.pitch, to.head.pitch, share),
                    between(from.head.roll, to.head.roll, share)};
}
