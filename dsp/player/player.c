// The player as other threads see it. process.c is the audio thread's side.
#include "dsp/player/player.h"
#include "dsp/cpu/kernels.h"
#include "dsp/player/delay.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

bool bf_player_init(BfPlayer* player, uint32_t rate, uint32_t inputs, uint32_t outputs)
{
    memset(player, 0, sizeof *player);
    if (bf_voice_new(inputs, outputs, NULL, NULL, (BfTreatment){0}, &player->current, NULL) !=
        BF_OK) {
        return false;
    }
    player->rate = rate;
    player->inputs = inputs;
    player->outputs = outputs;
    player->fade_frames = rate * BF_FADE_MS / 1000;
    player->wet.target = 1;
    player->live = bf_live_in_range(&(BfLiveSettings){0}, rate);
    player->ceiling = bf_ceiling_new(rate);
    player->newest = player->current;
    player->is_fresh = true;
    player->is_changed = true;
    atomic_init(&player->wanted_levels, ((BfWetDry){.wet = 1}));
    pthread_mutex_init(&player->lock, NULL);
    return true;
}

void bf_player_clear(BfPlayer* player)
{
    if (!player->current) {
        return;
    }
    bf_player_collect(player);
    for (uint32_t r = 0; r < player->ringing_count; ++r) {
        bf_voice_free(player->ringing[r]);
    }
    bf_voice_free(player->current);
    bf_voice_free(player->waiting);
    bf_voice_free(atomic_load(&player->offered));
    bf_trims_free(atomic_load(&player->wanted_trims));
    pthread_mutex_destroy(&player->lock);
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

void bf_player_set_ceiling(BfPlayer* player, float level)
{
    level = level > 0 ? level : 0;
    if (atomic_exchange(&player->wanted_ceiling, level) != level) {
        atomic_store(&player->has_mail, true);
    }
}

void bf_player_set_head(BfPlayer* player, BfHead head)
{
    const double angles[] = {head.yaw, head.pitch, head.roll};
    for (size_t a = 0; a < sizeof angles / sizeof *angles; ++a) {
        if (atomic_exchange(&player->wanted_head[a], angles[a]) != angles[a]) {
            atomic_store(&player->has_mail, true);
        }
    }
}

BfStatus bf_player_set_trim(BfPlayer* player, uint32_t output, BinfoldTrim trim, BfError* error)
{
    if (output >= player->outputs) {
        return BF_FAIL(error, BF_BAD_ARGUMENT, "there is no output %llu: the last is %u",
                       output + 1ULL, player->outputs);
    }
    if (!isfinite(trim.gain)) {
        return BF_FAIL(error, BF_BAD_ARGUMENT, "a gain of %g makes no sense", trim.gain);
    }
    if (!(trim.delay_ms >= 0 && trim.delay_ms <= BF_MAX_DELAY_MS)) {
        return BF_FAIL(error, BF_BAD_ARGUMENT,
                       "a delay of %g ms is out of range: it must be from 0 to %g ms",
                       trim.delay_ms, BF_MAX_DELAY_MS);
    }
    pthread_mutex_lock(&player->lock);
    BfTrims* trims = atomic_load(&player->wanted_trims);
    trims = trims ? trims : bf_trims_new(player->rate, player->outputs);
    if (trims) {
        const float gain = trim.invert ? -trim.gain : trim.gain;
        bf_trims_request(trims, output, trim.mute ? 0 : gain, trim.delay_ms);
        atomic_store(&player->wanted_trims, trims);
        atomic_store(&player->has_mail, true);
    }
    pthread_mutex_unlock(&player->lock);
    return trims ? BF_OK : BF_FAIL_MEMORY(error);
}

BinfoldMeter bf_player_take_meter(BfPlayer* player, uint32_t channel)
{
    BfPlayerMeter* meter = &player->meter;
    return (BinfoldMeter){atomic_exchange(&meter->input_peaks[channel], 0.0F),
                          atomic_exchange(&meter->output_peaks[channel], 0.0F),
                          atomic_load(&meter->output_clips[channel])};
}

BF_WARM BinfoldState bf_player_status(const BfPlayer* player)
{
    return bf_meter_read(&player->meter);
}

static bool wants_pages(const BfPlayer* player)
{
    return atomic_load(&player->has_predelay) && !atomic_load(&player->is_paged_in);
}

BF_WARM bool bf_player_wants_collecting(const BfPlayer* player)
{
    return atomic_load(&player->retired) != NULL || wants_pages(player);
}

// Under the lock. Older voices will soon be gone.
static void page_in_newest(BfPlayer* player)
{
    if (wants_pages(player)) {
        if (player->newest->live) {
            bf_live_page_in(player->newest->live);
        }
        atomic_store(&player->is_paged_in, true);
    }
}

// Returns the offer that `voice` replaced, if the audio thread had not taken it. Under the lock
// nobody can collect that one, so it may be read even while the audio thread takes it.
static BfVoice* replace_offer(BfPlayer* player, BfVoice* voice, BfHandOver how)
{
    pthread_mutex_lock(&player->lock);
    player->newest = voice;
    atomic_store(&player->is_paged_in, false);
    page_in_newest(player);
    BfVoice* replaced = atomic_load(&player->offered);
    do {
        voice->how = replaced && replaced->how > how ? replaced->how : how;
    } while (!atomic_compare_exchange_weak(&player->offered, &replaced, voice));
    atomic_store(&player->has_mail, true);
    pthread_mutex_unlock(&player->lock);
    return replaced;
}

BfStatus bf_player_offer(BfPlayer* player, BfEngine* engine, const BfResponse* response,
                         BfTreatment treatment, BfHandOver how, BfError* error)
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
    BF_TRY(
        bf_voice_new(player->inputs, player->outputs, engine, response, treatment, &voice, error));
    bf_voice_free(replace_offer(player, voice, how));
    return BF_OK;
}

BfStatus bf_player_follow(BfPlayer* player, const BfResponse* response, BfTreatment treatment,
                          BfError* error)
{
    pthread_mutex_lock(&player->lock);
    const BfStatus status = bf_voice_follow(player->newest, response, treatment, error);
    atomic_store(&player->has_mail, true);
    pthread_mutex_unlock(&player->lock);
    return status;
}

void bf_player_collect(BfPlayer* player)
{
    pthread_mutex_lock(&player->lock);
    page_in_newest(player);
    BfVoice* voice = atomic_exchange(&player->retired, NULL);
    pthread_mutex_unlock(&player->lock);
    while (voice) {
        BfVoice* next = voice->next;
        bf_voice_free(voice);
        voice = next;
    }
}
