#include "dsp/player/trims.h"

#include "dsp/player/delay.h"
#include "dsp/player/gain.h"
#include "dsp/player/glide.h"

#include <stdatomic.h>

typedef struct {
    _Atomic float wanted_gain;
    _Atomic float wanted_ms;
    BfGlide gain;
    BfDelay* delay;
} Channel;

struct BfTrims {
    uint32_t fade_frames;
    uint32_t count;
    BfArena arena; // owns all this
    Channel channels[];
};

BfTrims* bf_trims_new(uint32_t rate, uint32_t channels)
{
    BfArena arena = {.is_tight = true};
    BfTrims* trims = bf_arena_take(&arena, 1, sizeof *trims + channels * sizeof(Channel));
    if (!trims) {
        return NULL;
    }
    trims->fade_frames = rate * BF_FADE_MS / 1000;
    trims->count = channels;
    trims->arena = arena;
    for (Channel* c = trims->channels; c < trims->channels + channels; ++c) {
        atomic_init(&c->wanted_gain, 1);
        c->gain.target = 1;
        c->delay = bf_delay_new(rate, 1, &trims->arena);
        if (!c->delay) {
            bf_trims_free(trims);
            return NULL;
        }
    }
    return trims;
}

void bf_trims_free(BfTrims* trims)
{
    for (uint32_t c = 0; trims && c < trims->count; ++c) {
        bf_delay_free(trims->channels[c].delay);
    }
    if (trims) {
        bf_arena_free(&trims->arena);
    }
}

void bf_trims_request(BfTrims* trims, uint32_t channel, float gain, float delay_ms)
{
    Channel* c = &trims->channels[channel];
    if (delay_ms > 0) {
        bf_delay_page_in(c->delay);
    }
    atomic_store(&c->wanted_gain, gain);
    atomic_store(&c->wanted_ms, delay_ms);
}

void bf_trims_take_requests(BfTrims* trims)
{
    for (Channel* c = trims->channels; c < trims->channels + trims->count; ++c) {
        bf_glide_to(&c->gain, atomic_load(&c->wanted_gain), trims->fade_frames);
        bf_delay_set(c->delay, atomic_load(&c->wanted_ms));
    }
}

void bf_trims_reset(BfTrims* trims)
{
    for (Channel* c = trims->channels; c < trims->channels + trims->count; ++c) {
        c->gain.left = 0;
        bf_delay_reset(c->delay);
    }
}

// The gain comes last, so that a mute does not wait for the delay.
void bf_trims_run(BfTrims* trims, float* const* planes, uint32_t frames)
{
    for (uint32_t c = 0; c < trims->count; ++c) {
        BfGlide* gain = &trims->channels[c].gain;
        bf_delay_run(trims->channels[c].delay, &planes[c], frames);
        uint32_t t = 0;
        for (; t < frames && t < gain->left; ++t) {
            planes[c][t] *= (float)bf_glide_at(gain, t);
        }
        if (gain->target != 1) {
            bf_gain_apply(planes[c] + t, frames - t, (BfSlope){(float)gain->target, 0});
        }
        bf_glide_advance(gain, frames);
    }
}

bool bf_trims_are_off(const BfTrims* trims)
{
    for (const Channel* c = trims->channels; c < trims->channels + trims->count; ++c) {
        if (c->gain.target != 1 || c->gain.left || !bf_delay_is_off(c->delay)) {
            return false;
        }
    }
    return true;
}
