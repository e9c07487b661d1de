// Which of a set's two receivers is the left ear. Their positions alone cannot say: an old writer
// put the left ear on the right in many well-known sets. But a head shades its far ear.
#include "dsp/filter/levels.h"
#include "dsp/load/directions/directions.h"

#include <math.h>

#define LATERAL 0.5          // the sine of 30 degrees
#define DIRECT_SECONDS 0.002 // past the peak: both ears have the direct sound, and no wall's
#define CLEAR_DB 2.0

// How much louder the direct sound is in the first of the two.
static double first_ear_db(const BfMeasured* set, const BfEarFilter* ears)
{
    uint32_t peak = 0;
    float highest = 0;
    for (uint32_t t = 0; t < set->frames; ++t) {
        const float level = fmaxf(fabsf(ears[0].taps[t]), fabsf(ears[1].taps[t]));
        peak = level > highest ? t : peak;
        highest = fmaxf(highest, level);
    }
    const uint32_t length = (uint32_t)fmin(set->frames, peak + DIRECT_SECONDS * set->rate);
    return bf_power_db(bf_filter_energy(&(BfFir){(float*)ears[0].taps, length})) -
           bf_power_db(bf_filter_energy(&(BfFir){(float*)ears[1].taps, length}));
}

// If three in four of the sources at the sides are clearly louder in the far ear.
static bool is_mirrored(const BfMeasured* set)
{
    size_t lateral = 0;
    size_t crossed = 0;
    for (size_t b = 0; b < set->count; ++b) {
        const double left = set->bearings[b].heard.y;
        if (fabs(left) > LATERAL - 1e-6) {
            ++lateral;
            crossed += copysign(1, left) * first_ear_db(set, &set->filters[2 * b]) < -CLEAR_DB;
        }
    }
    return crossed && 4 * crossed >= 3 * lateral;
}

void bf_settle_ears(BfLoader* loader, const char* path, bool lists_right_first, BfMeasured* set)
{
    if (!is_mirrored(set)) {
        return;
    }
    if (!lists_right_first) {
        bf_warn(loader,
                "%s: the set seems to be mirrored: its sources on the left are louder in the right "
                "ear, or those on the right in the left; it plays as it is written",
                path);
        return;
    }
    bf_note(loader, "%s: its first receiver is the right ear, by its position and its sound", path);
    for (BfEarFilter* ears = set->filters; ears < set->filters + 2 * (size_t)set->count;
         ears += 2) {
        const BfEarFilter right = ears[0];
        ears[0] = ears[1];
        ears[1] = right;
    }
}
