#include "dsp/measure/programme.h"

#include "dsp/base/limits.h"

#include <math.h>
#include <stdlib.h>

#define SILENT 3e-3 // of the peak; over the dither of a faint sweep
#define GAP_SECONDS 0.25
#define PADDING_SECONDS 0.1 // has the faint ends of the fades
#define LEAST_SECONDS 0.1
#define FAR_AWAY ((int64_t)1 << 40)

static float level_at(const BfAudio* audio, int64_t frame)
{
    float level = 0;
    for (uint32_t c = 0; c < audio->channels; ++c) {
        level = fmaxf(level, fabsf(audio->planes[c][frame]));
    }
    return level;
}

// Its `input` is its loudest channel.
static BfTake take_of(const BfAudio* played, int64_t first, int64_t end)
{
    const int64_t padding = (int64_t)(PADDING_SECONDS * played->rate);
    const int64_t start = first > padding ? first - padding : 0;
    const size_t length =
        (size_t)fmin((double)(end + padding), (double)played->frames) - (size_t)start;
    BfTake take = {.start = start, first, end, FAR_AWAY, .input = 0};
    float peak = 0;
    for (uint32_t c = 0; c < played->channels; ++c) {
        float* samples = played->planes[c] + start;
        const float own = fabsf(samples[bf_loudest_of(samples, length)]);
        if (own > peak) {
            peak = own;
            take.sound = (BfFir){samples, (uint32_t)length};
            take.input = c;
        }
    }
    return take;
}

static uint32_t find_sounds(const BfAudio* played, BfTake* takes)
{
    const int64_t frames = (int64_t)played->frames;
    const int64_t gap = (int64_t)(GAP_SECONDS * played->rate);
    float peak = 0;
    for (int64_t t = 0; t < frames; ++t) {
        peak = fmaxf(peak, level_at(played, t));
    }
    uint32_t count = 0;
    for (int64_t t = 0; t < frames; ++t) {
        if (level_at(played, t) > SILENT * peak) {
            const int64_t first = t;
            int64_t end = t + 1;
            for (; t < frames && t < end + gap; ++t) {
                end = level_at(played, t) > SILENT * peak ? t + 1 : end;
            }
            if (count) {
                takes[count - 1].next = first;
            }
            takes[count++] = take_of(played, first, end);
            t = end;
        }
    }
    return count;
}

static double length_of(const BfTake* take)
{
    return (double)(take->end - take->first);
}

BfStatus bf_programme_find(const BfAudio* played, BfProgramme* programme, BfError* error)
{
    const size_t most = (size_t)((double)played->frames / (GAP_SECONDS * played->rate)) + 2;
    BfTake* takes = calloc(most, sizeof *takes);
    *programme = (BfProgramme){.takes = takes};
    if (!takes) {
        return BF_FAIL_MEMORY(error);
    }
    const uint32_t count = find_sounds(played, takes);
    double longest = 0;
    for (uint32_t s = 0; s < count; ++s) {
        longest = fmax(longest, length_of(&takes[s]));
    }
    if (longest < LEAST_SECONDS * played->rate) {
        return BF_FAIL(error, BF_BAD_FILE, "the sweep is silent, or shorter than %g s",
                       LEAST_SECONDS);
    }
    const BfTake* markers = programme->markers;
    programme->markers[0] = takes[0];
    programme->markers[1] = takes[count - 1];
    programme->has_markers = length_of(markers) < longest / 2 &&
                             markers[0].input == markers[1].input &&
                             fabs(length_of(&markers[1]) / length_of(markers) - 1) < 0.05;
    bool is_used[BF_MAX_CHANNELS] = {false};
    for (uint32_t s = 0; s < count; ++s) {
        if (length_of(&takes[s]) >= longest / 2) {
            programme->inputs += !is_used[takes[s].input];
            is_used[takes[s].input] = true;
            takes[programme->take_count++] = takes[s];
        }
    }
    for (BfTake* take = takes; take < takes + programme->take_count; ++take) {
        for (uint32_t c = take->input; c-- > 0;) {
            take->input -= !is_used[c];
        }
    }
    return BF_OK;
}
