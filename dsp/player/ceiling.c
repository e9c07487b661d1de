#include "dsp/player/ceiling.h"

#include "dsp/player/gain.h"

#include <math.h>

// The gain holds from one peak of 20 Hz to the next, so a steady tone is lowered, not distorted.
#define HOLD_MS 50U
#define NEAR 0.9             // of the level: a peak that gets this far renews the hold
#define RELEASE_SECONDS 0.2  // a time constant
#define RELEASE_TARGET 1.001 // past 1, so that it gets there

BfCeiling bf_ceiling_new(uint32_t rate)
{
    return (BfCeiling){.gain = 1, .rate = rate};
}

float bf_ceiling_level(double dbfs)
{
    const double exact = pow(10, dbfs / 20);
    const float level = (float)exact;
    return level > exact ? nextafterf(level, 0) : level;
}

static void follow(BfCeiling* ceiling, double level, double peak)
{
    if (ceiling->hold_left) {
        --ceiling->hold_left;
    } else {
        const double rise = (RELEASE_TARGET - ceiling->gain) / (RELEASE_SECONDS * ceiling->rate);
        ceiling->gain = fmin(ceiling->gain + rise, 1);
    }
    if (peak > level) {
        ++ceiling->limited;
        if (peak * ceiling->gain > NEAR * level) {
            ceiling->hold_left = ceiling->rate * HOLD_MS / 1000;
        }
        ceiling->gain = fmin(ceiling->gain, level / peak);
    }
}

BF_HOT void bf_ceiling_run(BfCeiling* ceiling, float* const* planes, uint32_t channels,
                           uint32_t frames)
{
    const float level = ceiling->level > 0 ? ceiling->level : INFINITY;
    if (ceiling->level > 0) {
        bf_make_finite(planes, channels, frames);
    }
    bool is_acting = ceiling->gain < 1;
    for (uint32_t c = 0; ceiling->level > 0 && c < channels; ++c) {
        is_acting |= bf_peak(planes[c], frames) > level;
    }
    for (uint32_t t = 0; is_acting && t < frames; ++t) {
        float peak = 0;
        for (uint32_t c = 0; c < channels; ++c) {
            peak = fabsf(planes[c][t]) > peak ? fabsf(planes[c][t]) : peak;
        }
        follow(ceiling, level, peak);
        // The product is off by far less than half a float's step, so it cannot round past a level.
        for (uint32_t c = 0; c < channels; ++c) {
            planes[c][t] = (float)(planes[c][t] * ceiling->gain);
        }
    }
}

void bf_ceiling_reset(BfCeiling* ceiling)
{
    ceiling->gain = 1;
    ceiling->hold_left = 0;
}
