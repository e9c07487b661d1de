#include "dsp/measure/audio.h"

#include "dsp/base/limits.h"
#include "dsp/base/memory.h"
#include "dsp/base/planes.h"
#include "dsp/filter/resample.h"

#include <math.h>

BfStatus bf_audio_new(BfAudio* audio, uint32_t rate, uint32_t channels, double frames,
                      const char* name, BfError* error)
{
    *audio = (BfAudio){0};
    if (frames > BF_MAX_TAPS) {
        return BF_FAIL(error, BF_OVER_LIMIT, "%s is over the limit of %u s at %u Hz", name,
                       BF_MAX_TAPS / rate, rate);
    }
    BF_TRY(bf_memory_check((uint64_t)frames * channels * sizeof(float), name, error));
    *audio = (BfAudio){rate, channels, (size_t)frames, bf_planes_new(channels, (size_t)frames)};
    return audio->planes ? BF_OK : BF_FAIL_MEMORY(error);
}

void bf_audio_free(BfAudio* audio)
{
    bf_planes_free(audio->planes);
    *audio = (BfAudio){0};
}

BfStatus bf_audio_stretch(const BfAudio* audio, uint32_t from, uint32_t to, BfAudio* stretched,
                          BfError* error)
{
    const double ratio = (double)to / from;
    BF_TRY(bf_audio_new(stretched, audio->rate, audio->channels, (double)audio->frames * ratio,
                        "the sweep", error));
    for (uint32_t c = 0; c < audio->channels; ++c) {
        BF_TRY(bf_resample_add(&(BfTimedTaps){audio->planes[c], audio->frames, 0, from},
                               &(BfTimedTaps){stretched->planes[c], stretched->frames, 0, to},
                               error));
        // That keeps a filter's gain, and not a sound's amplitude.
        for (size_t t = 0; t < stretched->frames; ++t) {
            stretched->planes[c][t] *= (float)ratio;
        }
    }
    return BF_OK;
}

size_t bf_loudest_of(const float* samples, size_t count)
{
    size_t loudest = 0;
    for (size_t t = 1; t < count; ++t) {
        loudest = fabsf(samples[t]) > fabsf(samples[loudest]) ? t : loudest;
    }
    return loudest;
}
