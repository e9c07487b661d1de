#include "dsp/player/swap.h"

// A ringing engine costs as much as it did before. Past this share of the machine only one rings.
#define MOST_LOAD 0.7
#define LONGEST_LEAD_SECONDS 1U

static void retire(BfPlayer* player, BfVoice* voice)
{
    if (voice->engine) {
        const BfEngineStats stats = bf_engine_stats(voice->engine);
        bf_meter_count(&player->meter.retired, &stats);
    }
    voice->next = atomic_load(&player->retired);
    while (!atomic_compare_exchange_weak(&player->retired, &voice->next, voice)) {
    }
    player->is_changed = true;
}

static void retire_ringing(BfPlayer* player, uint32_t index)
{
    if (player->ringing[index] == player->cut) {
        player->cut = NULL;
        player->cut_left = 0;
    }
    retire(player, player->ringing[index]);
    --player->ringing_count;
    for (uint32_t r = index; r < player->ringing_count; ++r) {
        player->ringing[r] = player->ringing[r + 1];
    }
}

void bf_swap_drop_tails(BfPlayer* player)
{
    while (player->ringing_count) {
        retire_ringing(player, 0);
    }
    player->fade_left = player->lead_left = player->rise_left = 0;
}

static void tell_freewheel(const BfVoice* voice, bool freewheel)
{
    if (voice->engine) {
        bf_engine_set_freewheel(voice->engine, freewheel);
    }
}

void bf_swap_pass_on_freewheel(const BfPlayer* player)
{
    tell_freewheel(player->current, player->is_freewheeling);
    for (uint32_t r = 0; r < player->ringing_count; ++r) {
        tell_freewheel(player->ringing[r], player->is_freewheeling);
    }
}

void bf_swap_pass_on_live(const BfPlayer* player)
{
    bf_voice_set_live(player->current, &player->live, player->head);
    for (uint32_t r = 0; r < player->ringing_count; ++r) {
        bf_voice_set_live(player->ringing[r], &player->live, player->head);
    }
}

void bf_swap_take_offer(BfPlayer* player)
{
    BfVoice* voice = atomic_exchange(&player->offered, NULL);
    if (!voice) {
        return;
    }
    if (!player->waiting || voice->how > player->urgency) {
        player->urgency = voice->how;
    }
    if (player->waiting) {
        retire(player, player->waiting);
    }
    player->waiting = voice;
}

static bool has_room(const BfPlayer* player)
{
    double load = player->current->load + player->waiting->load;
    for (uint32_t r = 0; r < player->ringing_count; ++r) {
        load += player->ringing[r]->load;
    }
    return !player->ringing_count || (player->ringing_count < BF_MAX_RINGING && load <= MOST_LOAD);
}

// The oldest, among equals.
static const BfVoice* faintest(const BfPlayer* player)
{
    const BfVoice* found = player->ringing[0];
    for (uint32_t r = 1; r < player->ringing_count; ++r) {
        if (bf_voice_sound_left(player->ringing[r]) < bf_voice_sound_left(found)) {
            found = player->ringing[r];
        }
    }
    return found;
}

// The grace lets short filters, such as cabinets and equalisers, always end by themselves, and
// keeps a run of quick changes from cutting each filter off before its delay has passed.
static void make_room(BfPlayer* player)
{
    if (player->urgency != BF_HAND_OVER_FADE || player->cut) {
        return;
    }
    const BfVoice* voice = faintest(player);
    if (voice->rung >= voice->latency + (uint64_t)player->rate * BF_GRACE_MS / 1000) {
        player->cut = voice;
        player->cut_left = player->fade_frames;
    }
}

static void install(BfPlayer* player)
{
    player->current = player->waiting;
    player->waiting = NULL;
    tell_freewheel(player->current, player->is_freewheeling);
    bf_voice_set_live(player->current, &player->live, player->head);
    ++player->swaps;
    player->is_changed = true;
}

// A filter of nothing but zeros is silent whatever it is given, so that says nothing of the input.
static bool is_after_silence(const BfVoice* voice)
{
    return voice->engine && bf_engine_plan(voice->engine)->stage_count &&
           bf_engine_is_silent(voice->engine);
}

// A room is slow to answer, and a cabinet quick to end. So the old filter keeps the input until the
// new one has something to say.
static uint32_t lead_for(const BfPlayer* player)
{
    const BfProfile* old = player->current->profile;
    const BfProfile* next = player->waiting->profile;
    const int32_t gap = old && next ? next->rise - old->fall : 0;
    return gap < (int32_t)player->fade_frames / 2
               ? 0
               : bf_up_to((uint32_t)gap, LONGEST_LEAD_SECONDS * player->rate);
}

void bf_swap_try(BfPlayer* player)
{
    bf_meter_watch(&player->meter, player->current->engine);
    if (player->is_fresh || player->urgency == BF_HAND_OVER_AT_ONCE) {
        bf_swap_drop_tails(player);
        retire(player, player->current);
        install(player);
    } else if (!has_room(player)) {
        make_room(player);
    } else if (!player->fade_left) {
        player->fade_left = is_after_silence(player->current) ? 0 : player->fade_frames;
        player->rise_left = player->fade_left;
        player->lead_left = player->fade_left ? lead_for(player) : 0;
        const BfVoice* old = player->ringing[player->ringing_count++] = player->current;
        install(player);
        if (old->live && player->current->live) {
            bf_live_follow(player->current->live, old->live);
        }
    }
}

void bf_swap_advance(BfPlayer* player, uint32_t frames)
{
    if (player->lead_left) {
        player->lead_left -= frames;
    } else if (player->fade_left) {
        player->fade_left -= frames;
    }
    if (player->rise_left) {
        player->rise_left -= frames;
    }
    if (player->cut_left) {
        player->cut_left -= frames;
    }
    for (uint32_t r = player->ringing_count; r-- > 0;) {
        const BfVoice* voice = player->ringing[r];
        if ((voice == player->cut && !player->cut_left) || bf_voice_has_rung_out(voice)) {
            retire_ringing(player, r);
        }
    }
}
