#include "dsp/measure/faults.h"

#include "dsp/filter/rank.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

// A wave that is not cut off spends less time at its very top than just below it.
#define NEAR_TOP 0.03
#define LEAST_NEAR_TOP (128.0 / 32768) // many steps of 16 bits
#define LEAST_CLIPPED 8

#define BLOCK_SECONDS 0.025 // a period of the buzz that low tones may cause
#define NEIGHBOURS 16       // blocks on each side
#define FIRST_BLOCK 8       // a sweep with no fade begins with a click of its own
#define OVER_NEIGHBOURS 8.0
#define LEAST_CLICK 0.03 // of the sound around it
#define LEAST_SOUND 0.03 // of the loudest

int64_t bf_find_clipping(const BfAudio* recorded, uint32_t channel, int64_t from, int64_t to)
{
    for (int sign = -1; sign <= 1; sign += 2) {
        double top = 0;
        int64_t first = -1;
        for (int64_t t = from; t < to; ++t) {
            const double sample = sign * (double)bf_audio_at(recorded, channel, t);
            first = sample > top ? t : first;
            top = fmax(top, sample);
        }
        const double near = top - fmax(NEAR_TOP * top, LEAST_NEAR_TOP);
        uint32_t at_top = 0;
        uint32_t below = 0;
        for (int64_t t = from; near > 0 && t < to; ++t) {
            const double sample = sign * (double)bf_audio_at(recorded, channel, t);
            at_top += sample == top;
            below += sample < top && sample > near;
        }
        if (at_top >= LEAST_CLIPPED && at_top > below / 4) {
            return first;
        }
    }
    return -1;
}

// The level that a quarter of a block's neighbours pass.
static double usual_around(const float* levels, int64_t count, int64_t block)
{
    const int64_t from = block > NEIGHBOURS ? block - NEIGHBOURS : 0;
    const size_t near = (size_t)((block + NEIGHBOURS < count ? block + NEIGHBOURS : count) - from);
    float sorted[2 * NEIGHBOURS];
    memcpy(sorted, levels + from, near * sizeof *sorted);
    return bf_level_at_rank(sorted, near, near * 3 / 4);
}

static bool stands_out(const float* levels, int64_t count, int64_t block, double sound)
{
    return levels[block] > LEAST_CLICK * sound &&
           levels[block] > OVER_NEIGHBOURS * usual_around(levels, count, block);
}

// What the response does not explain is noise and distortion, which change slowly, and the click of
// a dropout, which stands out from them.
BfStatus bf_find_dropout(BfDeconvolver* result, int64_t onset, const BfAudio* recorded,
                         uint32_t channel, int64_t zero, int64_t from, int64_t to, int64_t* frame,
                         BfError* error)
{
    const int64_t frames = (int64_t)(BLOCK_SECONDS * recorded->rate);
    const int64_t count = (to - from) / frames + 1;
    float* clicks = calloc(3 * (size_t)count, sizeof *clicks);
    if (!clicks) {
        return BF_FAIL_MEMORY(error);
    }
    float* steps = clicks + count; // from one frame to the next, which the bass has little of
    float* sounds = steps + count;
    for (int64_t t = onset; t < onset + (int64_t)result->dft->size / 2; ++t) {
        *bf_result_at(result, t) = 0;
    }
    bf_reconvolve(result);
    for (int64_t t = from; t < to; ++t) {
        const int64_t block = (t - from) / frames;
        const double rest = *bf_result_at(result, t - zero);
        clicks[block] = fmaxf(clicks[block], (float)fabs(rest));
        steps[block] = fmaxf(steps[block], (float)fabs(rest - *bf_result_at(result, t - zero - 1)));
        sounds[block] = fmaxf(sounds[block], fabsf(bf_audio_at(recorded, channel, t)));
    }
    const double loudest = sounds[bf_loudest_of(sounds, (size_t)count)];
    *frame = -1;
    for (int64_t block = 0; *frame < 0 && block < count; ++block) {
        const double sound = usual_around(sounds, count, block);
        if (sound > LEAST_SOUND * loudest &&
            (stands_out(clicks, count, block, sound) || stands_out(steps, count, block, sound))) {
            *frame = block < FIRST_BLOCK ? BF_CLICK_AT_START : from + block * frames;
        }
    }
    free(clicks);
    return BF_OK;
}
