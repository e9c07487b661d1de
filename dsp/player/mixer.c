#include "dsp/player/mixer.h"

#include "dsp/base/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static uint32_t smaller(uint64_t a, uint32_t b)
{
    return a < b ? (uint32_t)a : b;
}

static uint32_t dry_channels(const BfMixer* mixer)
{
    return smaller(mixer->inputs, mixer->outputs);
}

BfStatus bf_mixer_init(BfMixer* mixer, uint32_t inputs, uint32_t outputs, uint32_t latency,
                       uint32_t most_frames, BfError* error)
{
    *mixer = (BfMixer){.inputs = inputs, .outputs = outputs, .latency = latency, .ring_size = 1};
    while (mixer->ring_size < latency + most_frames) {
        mixer->ring_size *= 2;
    }
    const uint64_t floats = (uint64_t)dry_channels(mixer) * mixer->ring_size;
    if (latency) {
        BF_TRY(bf_memory_check(floats * sizeof(float), "the dry delay", error));
    }
    mixer->rings = bf_floats_new(floats);
    return mixer->rings ? BF_OK : BF_FAIL_MEMORY(error);
}

void bf_mixer_destroy(BfMixer* mixer)
{
    free(mixer->rings);
    mixer->rings = NULL;
}

// As ITU-R BS.775 has it: a front speaker in full, and the others 3 dB down.
static void keep_run(const BfMixer* mixer, uint32_t channel, const float* const* inputs,
                     uint32_t first, float* to, uint32_t frames)
{
    const uint64_t* sides = mixer->downmix.sides;
    const bool is_mixed = sides[0] || sides[1];
    if (!is_mixed && inputs[channel]) {
        memcpy(to, inputs[channel] + first, frames * sizeof(float));
        return;
    }
    memset(to, 0, frames * sizeof(float));
    for (uint32_t i = 0; is_mixed && i < smaller(mixer->inputs, 64); ++i) {
        if (inputs[i] && sides[channel] >> i & 1) {
            const bool is_front = i < 2 && !(sides[!channel] >> i & 1);
            bf_gain_add(to, inputs[i] + first, frames,
                        (BfSlope){is_front ? 1 : (float)M_SQRT1_2, 0});
        }
    }
}

BF_HOT void bf_mixer_keep(BfMixer* mixer, const float* const* inputs, uint32_t frames, BfSlope dry)
{
    const uint32_t at = (uint32_t)mixer->kept & (mixer->ring_size - 1);
    const uint32_t first = smaller(frames, mixer->ring_size - at);
    mixer->kept += frames;
    // A delay is kept full even while it is not heard, so that bypass is right from its start.
    if (!mixer->latency && bf_slope_is(dry, 0)) {
        return;
    }
    for (uint32_t c = 0; c < dry_channels(mixer); ++c) {
        float* ring = mixer->rings + (size_t)c * mixer->ring_size;
        keep_run(mixer, c, inputs, 0, ring + at, first);
        keep_run(mixer, c, inputs, first, ring, frames - first);
    }
}

// Only what was kept since the last reset is read, so a reset need not clear the rings.
static void add_dry(const BfMixer* mixer, float* const* outputs, uint32_t frames, BfSlope gain)
{
    const uint64_t began = mixer->mixed;
    const uint64_t dry_end = mixer->kept + mixer->latency;
    const uint32_t end = began < dry_end ? smaller(dry_end - began, frames) : 0;
    uint32_t done = began < mixer->latency ? (uint32_t)(mixer->latency - began) : 0;
    while (done < end) {
        const uint32_t at = (uint32_t)(began + done - mixer->latency) & (mixer->ring_size - 1);
        const uint32_t count = smaller(end - done, mixer->ring_size - at);
        const BfSlope rest = {gain.start + (float)done * gain.step, gain.step};
        for (uint32_t o = 0; o < mixer->outputs; ++o) {
            const float* ring = mixer->rings + (size_t)(o % mixer->inputs) * mixer->ring_size;
            bf_gain_add(outputs[o] + done, ring + at, count, rest);
        }
        done += count;
    }
}

BF_HOT void bf_mixer_mix(BfMixer* mixer, float* const* outputs, uint32_t frames,
                         const BfMixSlopes* gains)
{
    for (uint32_t o = 0; !bf_slope_is(gains->wet, 1) && o < mixer->outputs; ++o) {
        bf_gain_apply(outputs[o], frames, gains->wet);
    }
    if (!bf_slope_is(gains->dry, 0)) {
        add_dry(mixer, outputs, frames, gains->dry);
    }
    mixer->mixed += frames;
}

void bf_mixer_reset(BfMixer* mixer)
{
    mixer->kept = mixer->mixed = 0;
}
