#include "dsp/load/sound.h"

#include "dsp/base/limits.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#define MOST_IN_CIRCLE 1024U // channels: all that libsndfile reads

BfStatus bf_sound_allocate(BfLoader* loader, uint64_t channels, uint64_t frames, BfSound* sound)
{
    if (frames == 0) {
        return BF_FAIL(loader->error, BF_BAD_FILE, "the file holds no taps");
    }
    const bool is_circle = sound->may_be_circle && channels % 2 == 0 && channels <= MOST_IN_CIRCLE;
    if (channels > BF_MAX_CHANNELS && !is_circle) {
        return BF_FAIL(loader->error, BF_OVER_LIMIT,
                       "%" PRIu64 " channels are over the limit of %u", channels, BF_MAX_CHANNELS);
    }
    if (frames > sound->most_frames) {
        return BF_FAIL(loader->error, BF_OVER_LIMIT,
                       "%" PRIu64 " frames are over the limit of %u taps on a path", frames,
                       BF_MAX_TAPS);
    }
    sound->store = bf_loader_take_store(loader, frames * channels);
    sound->taps = sound->store ? bf_loader_take(loader, channels, sizeof *sound->taps) : NULL;
    if (!sound->taps) {
        return loader->refusal;
    }
    for (uint32_t c = 0; c < channels; ++c) {
        sound->taps[c] = sound->store->taps + c * frames;
    }
    sound->channels = (uint32_t)channels;
    sound->frames = frames;
    return BF_OK;
}

void bf_sound_believe(BfLoader* loader, const BfSoundHeader* header, BfSound* sound)
{
    if (header->stray_bytes) {
        bf_warn(loader, "%s: " BF_STRAY_BYTES, sound->file.path, header->stray_bytes);
    }
    sound->is_cut_short = header->is_cut_short || header->is_unfinished;
    if (header->packed_inputs < 0) {
        sound->layout.kind = BF_LAYOUT_PARALLEL;
    } else if (header->packed_inputs) {
        sound->layout = (BfLayout){BF_LAYOUT_PACKED, (uint32_t)header->packed_inputs};
        const uint64_t most = (uint64_t)BF_MAX_TAPS * sound->layout.packed_inputs;
        sound->most_frames = most > sound->most_frames ? most : sound->most_frames;
    }
}

#define SIGN_BIT 0x80000000U
#define EXPONENT_BITS 0x7f800000U

typedef struct {
    bool is_silent;
    bool has_odd_tap; // a negative zero, or one that is not finite
} Survey;

// Has no branch, so that it is vectorised.
static Survey survey(const float* taps, size_t count)
{
    uint32_t any = 0;
    uint32_t is_odd = 0;
    for (size_t t = 0; t < count; ++t) {
        uint32_t bits = 0;
        memcpy(&bits, &taps[t], sizeof bits);
        any |= bits;
        is_odd |= (uint32_t)((bits & EXPONENT_BITS) == EXPONENT_BITS) | (bits == SIGN_BIT);
    }
    return (Survey){(any & ~SIGN_BIT) == 0, is_odd != 0};
}

// Also makes each zero positive, as a sum would, so that the taps can serve as they are.
static BfStatus check_taps(BfLoader* loader, const BfSound* sound)
{
    bool is_silent = true;
    for (uint32_t c = 0; c < sound->channels; ++c) {
        float* taps = sound->taps[c];
        const Survey found = survey(taps, sound->frames);
        is_silent &= found.is_silent;
        for (uint64_t t = 0; found.has_odd_tap && t < sound->frames; ++t) {
            if (!isfinite(taps[t])) {
                return BF_FAIL(loader->error, BF_BAD_FILE, "channel %u holds %s at frame %" PRIu64,
                               c + 1, isnan(taps[t]) ? "a NaN" : "an infinity", t);
            }
            taps[t] += 0.0F;
        }
    }
    if (is_silent) {
        bf_warn(loader, "%s: every tap is zero", sound->file.path);
    }
    return BF_OK;
}

// Many stereo filters are the same channel twice, which need only be transformed and kept once.
static void share_equal_channels(BfSound* sound)
{
    const size_t bytes = sound->frames * sizeof(float);
    for (uint32_t c = 1; c < sound->channels; ++c) {
        for (uint32_t earlier = 0; earlier < c; ++earlier) {
            if (memcmp((const void*)sound->taps[c], sound->taps[earlier], bytes) == 0) {
                sound->taps[c] = sound->taps[earlier];
                break;
            }
        }
    }
}

BfStatus bf_sound_finish(BfLoader* loader, BfSound* sound)
{
    if (sound->is_cut_short) {
        bf_warn(loader,
                "%s: the file is cut short, or was never finished; using the %" PRIu64
                " frames that are there",
                sound->file.path, sound->frames);
    }
    const uint32_t given_rate = loader->request->file_rate;
    if (!sound->rate) {
        sound->rate = sound->file.rate ? sound->file.rate : given_rate;
    } else if (given_rate && given_rate != sound->rate) {
        bf_warn(loader,
                "%s: the file says that it is at %u Hz, so the given rate of %u Hz does not apply",
                sound->file.path, sound->rate, given_rate);
    }
    BF_TRY(sound->rate ? bf_check_rate(sound->rate, loader->error) : BF_OK);
    BF_TRY(check_taps(loader, sound));
    share_equal_channels(sound);
    return bf_loader_add_source(loader, (BinfoldFile){.path = sound->file.path,
                                                      .format = sound->format,
                                                      .rate = sound->rate,
                                                      .channels = sound->channels,
                                                      .frames = sound->frames,
                                                      .is_cut_short = sound->is_cut_short});
}
