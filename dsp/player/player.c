// The player as other threads see it. process.c is the audio thread's side.
#include "dsp/player/state.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

BfPlayer* bf_player_new(uint32_t rate, uint32_t inputs, uint32_t outputs)
{
    BfPlayer* player = aligned_alloc(alignof(BfPlayer), sizeof *player);
    if (!player) {
        return NULL;
    }
    memset(player, 0, sizeof *player);
    if (bf_voice_new(inputs, outputs, NULL, NULL, &player->current, NULL) != BF_OK) {
        free(player);
        return NULL;
    }
    player->rate = rate;
    player->inputs = inputs;
    player->outputs = outputs;
    player->fade_frames = rate * BF_FADE_MS / 1000;
    player->levels.wet = 1;
    player->is_fresh = true;
    player->is_changed = true;
    atomic_init(&player->wanted_levels, player->levels);
    pthread_mutex_init(&player->lock, NULL);
    return player;
}

void bf_player_free(BfPlayer* player)
{
    if (!player) {
        return;
    }
    bf_player_collect(player);
    for (uint32_t r = 0; r < player->ringing_count; ++r) {
        bf_voice_free(player->ringing[r]);
    }
    bf_voice_free(player->current);
    bf_voice_free(player->waiting);
    bf_voice_free(atomic_load(&player->offered));
    pthread_mutex_destroy(&player->lock);
    free(player);
}

static float finite_or_zero(float gain)
{
    return isfinite(gain) ? gain : 0;
}

void bf_player_set_mix(BfPlayer* player, BfMix mix)
{
    const BfWetDry levels = {
        .wet = mix.bypass ? 0 : finite_or_zero(mix.wet),
        .dry = mix.bypass ? 1 : finite_or_zero(mix.dry),
    };
    const BfWetDry before = atomic_load(&player->wanted_levels);
    if (levels.wet != before.wet || levels.dry != before.dry) {
        atomic_store(&player->wanted_levels, levels);
        atomic_store(&player->has_mail, true);
    }
}

static void request(BfPlayer* player, atomic_bool* setting, bool value)
{
    if (atomic_load(setting) != value) {
        atomic_store(setting, value);
        atomic_store(&player->has_mail, true);
    }
}

void bf_player_set_freewheel(BfPlayer* player, bool freewheel)
{
    request(player, &player->wants_freewheel, freewheel);
}

void bf_player_set_metering(BfPlayer* player, bool metering)
{
    request(player, &player->wants_metering, metering);
}

float bf_player_take_input_peak(BfPlayer* player, uint32_t input)
{
    return atomic_exchange(&player->meter.input_peaks[input], 0.0F);
}

float bf_player_take_output_peak(BfPlayer* player, uint32_t output)
{
    return atomic_exchange(&player->meter.output_peaks[output], 0.0F);
}

BfPlayerStatus bf_player_status(const BfPlayer* player)
{
    return bf_meter_read(&player->meter);
}

bool bf_player_has_retired(const BfPlayer* player)
{
    return atomic_load(&player->retired) != NULL;
}

// Returns the offer that `voice` replaced, if the audio thread had not taken it. Under the lock
// nobody can collect that one, so it may be read even while the audio thread takes it.
static BfVoice* replace_offer(BfPlayer* player, BfVoice* voice, BfHandOver how)
{
    pthread_mutex_lock(&player->lock);
    BfVoice* replaced = atomic_load(&player->offered);
    do {
        voice->how = replaced && replaced->how > how ? replaced->how : how;
    } while (!atomic_compare_exchange_weak(&player->offered, &replaced, voice));
    atomic_store(&player->has_mail, true);
    pthread_mutex_unlock(&player->lock);
    return replaced;
}

BfStatus bf_player_offer(BfPlayer* player, BfEngine* engine, const BfResponse* response,
                         BfHandOver how, BfError* error)
{
    if (engine && (response->inputs != player->inputs || response->outputs != player->outputs ||
                   response->rate != player->rate)) {
        bf_engine_free(engine);
        return BF_FAIL(error, BF_BAD_ARGUMENT,
                       "the filter is %u in, %u out at %u Hz, but the ports are %u in, %u out at "
                       "%u Hz",
                       response->inputs, response->outputs, response->rate, player->inputs,
                       player->outputs, player->rate);
    }
    BfVoice* voice = NULL;
    const BfStatus status =
        bf_voice_new(player->inputs, player->outputs, engine, response, &voice, error);
    if (status == BF_OK) {
        bf_voice_free(replace_offer(player, voice, how));
    }
    return status;
}

void bf_player_collect(BfPlayer* player)
{
    pthread_mutex_lock(&player->lock);
    BfVoice* voice = atomic_exchange(&player->retired, NULL);
    pthread_mutex_unlock(&player->lock);
    while (voice) {
        BfVoice* next = voice->next;
        bf_voice_free(voice);
        voice = next;
    }
}
