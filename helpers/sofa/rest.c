#include "helpers/sofa/rest.h"

#include <math.h>

#define ASKEW 0.05 // of a moment, in which each loudspeaker counts up to 1: about 3 degrees

enum {
    STEPS = 3600, // of a circle
    MOMENTS = 4,
};

static void turn_room(BfSofaPair* pairs, size_t count, const BfPose* rest)
{
    for (BfSofaPair* pair = pairs; pair < pairs + count; ++pair) {
        pair->bearing.stood = bf_seen_from(rest, pair->bearing.stood);
        pair->bearing.view = bf_seen_from(rest, pair->bearing.view);
    }
}

// Of the room's six half axes, the one nearest to `up` is its top.
static BfPose upright(BfVector up)
{
    if (fabs(up.z) >= fmax(fabs(up.x), fabs(up.y))) {
        return bf_pose_of((BfHead){.roll = up.z < 0 ? 180 : 0});
    }
    return bf_pose_of(fabs(up.y) >= fabs(up.x) ? (BfHead){.roll = copysign(90, -up.y)}
                                               : (BfHead){.pitch = copysign(90, -up.x)});
}

// The azimuths that the head went through, in degrees.
typedef struct {
    double middle;
    double width;
    bool is_circle;
} Arc;

// It is all but the widest gap between two views. In a circle no gap is much wider than the next.
static Arc arc_of_views(const BfSofaPair* pairs, size_t count)
{
    bool is_seen[STEPS] = {0};
    long first = 0;
    for (size_t p = 0; p < count; ++p) {
        const double yaw = bf_head_facing(pairs[p].bearing.view).yaw;
        first = isfinite(yaw) ? lround((yaw + 360) * STEPS / 360) % STEPS : 0;
        is_seen[first] = true;
    }
    long widest = 0;
    long second = 0;
    long start = 0;
    for (long step = first + 1, last = first; step <= first + STEPS; ++step) {
        if (!is_seen[step % STEPS]) {
            continue;
        }
        if (step - last > widest) {
            second = widest;
            widest = step - last;
            start = step;
        } else if (step - last > second) {
            second = step - last;
        }
        last = step;
    }
    const double width = (double)(STEPS - widest) * 360 / STEPS;
    return (Arc){(double)start * 360 / STEPS + width / 2, width,
                 2 * widest < 3 * second && widest < STEPS / 2};
}

// The mean over the loudspeakers of e^(i k a), where a is one's azimuth from `front`, as x and y.
// One overhead counts for nothing.
static BfVector moment(const BfSofaPair* pairs, size_t count, int k, double front)
{
    BfVector mean = {0};
    for (size_t p = 0; p < count; ++p) {
        const BfHead way = bf_head_facing(pairs[p].bearing.stood);
        const BfVector term = bf_direction(k * (way.yaw - front), way.pitch);
        mean.x += term.x / (double)count;
        mean.y += term.y / (double)count;
    }
    return mean;
}

// Whether the loudspeakers stand alike on both sides of it, and not mainly behind.
static bool can_be_front(const BfSofaPair* pairs, size_t count, double front)
{
    for (int k = 1; k <= MOMENTS; ++k) {
        const BfVector mean = moment(pairs, count, k, front);
        if (fabs(mean.y) > k * ASKEW || (k == 1 && mean.x < -ASKEW)) {
            return false;
        }
    }
    return true;
}

// A head swings to both sides of its rest, or sets out from it. Where the loudspeakers bear out
// neither, it faces their middle.
static double find_front(const BfSofaPair* pairs, size_t count)
{
    const Arc arc = arc_of_views(pairs, count);
    const double first = bf_head_facing(pairs->bearing.view).yaw;
    const double start = fabs(first) > 179.5 ? 0 : first; // of a sweep from -180 to 180
    const double likeliest = arc.is_circle ? start : arc.middle;
    const double fronts[] = {likeliest, first, bf_head_facing(moment(pairs, count, 1, 0)).yaw};
    for (size_t f = 0; f < sizeof fronts / sizeof *fronts; ++f) {
        const bool was_faced =
            arc.is_circle || fabs(remainder(fronts[f] - arc.middle, 360)) < arc.width / 2 + 1;
        if (was_faced && can_be_front(pairs, count, fronts[f])) {
            return fronts[f];
        }
    }
    return likeliest;
}

void count_from_rest(BfSofaPair* pairs, size_t count, BfVector up)
{
    const BfPose level = upright(up);
    turn_room(pairs, count, &level);
    const BfPose rest = bf_pose_of((BfHead){.yaw = find_front(pairs, count)});
    turn_room(pairs, count, &rest);
}
