// The player on the audio thread. A call takes the shortest of three ways:
//
//   settled and untimed   straight to the engine, on the host's buffers, and a look for overflow
//   settled and timed     the same between two clock readings, and now and then a new status
//   anything else         in pieces, none of which spans the end of a fade or of a gain's move
#include "dsp/base/clock.h"
#include "dsp/player/player.h"
#include "dsp/player/swap.h"

#define FRAMES_BETWEEN_TIMINGS 1024U
#define STATUS_HZ 10U

__attribute__((noinline)) static void read_mail(BfPlayer* player)
{
    atomic_store(&player->has_mail, false);
    player->direct = NULL;
    player->is_metering = atomic_load(&player->wants_metering);
    const BfWetDry levels = atomic_load(&player->wanted_levels);
    bf_ramp_to(&player->wet, levels.wet, player->fade_frames);
    bf_ramp_to(&player->dry, levels.dry, player->fade_frames);
    player->ceiling.level = atomic_load(&player->wanted_ceiling);
    player->trims = atomic_load(&player->wanted_trims);
    if (player->trims) {
        bf_trims_take_requests(player->trims);
    }
    player->head =
        (BfHead){atomic_load(&player->wanted_head[0]), atomic_load(&player->wanted_head[1]),
                 atomic_load(&player->wanted_head[2])};
    bf_swap_pass_on_live(player);
    if (player->is_freewheeling != atomic_load(&player->wants_freewheel)) {
        player->is_freewheeling = !player->is_freewheeling;
        bf_swap_pass_on_freewheel(player);
    }
    bf_swap_take_offer(player);
}

static uint32_t piece_length(const BfPlayer* player, size_t frames)
{
    uint32_t length = frames < player->current->span ? (uint32_t)frames : player->current->span;
    for (uint32_t r = 0; r < player->ringing_count; ++r) {
        length = bf_up_to(length, player->ringing[r]->span);
    }
    length = bf_up_to(bf_up_to(length, player->wet.left), player->dry.left);
    length = bf_up_to(bf_up_to(length, player->lead_left), player->rise_left);
    return bf_up_to(bf_up_to(length, player->fade_left), player->cut_left);
}

// The position of the input's fade out of the newest ringing voice.
static BfSlope leaving(const BfPlayer* player)
{
    return player->lead_left ? (BfSlope){1, 0}
                             : bf_slope_falling(player->fade_left, player->fade_frames);
}

static void run_tails(BfPlayer* player, const float* const* inputs, uint32_t frames,
                      const BfMixSlopes* gains)
{
    for (uint32_t r = 0; r < player->ringing_count; ++r) {
        BfVoice* voice = player->ringing[r];
        const BfSlope fade = r + 1 == player->ringing_count ? leaving(player) : (BfSlope){0, 0};
        player->overflows +=
            bf_voice_run(voice, inputs, voice->scratch, frames, (BfMixSlopes){fade, fade}, gains);
        for (uint32_t o = 0; voice == player->cut && o < player->outputs; ++o) {
            bf_gain_fade(voice->scratch[o], voice->scratch[o], frames,
                         bf_slope_falling(player->cut_left, player->fade_frames));
        }
    }
}

static void add_tails(const BfPlayer* player, float* const* outputs, uint32_t frames)
{
    for (uint32_t r = 0; r < player->ringing_count; ++r) {
        for (uint32_t o = 0; o < player->outputs; ++o) {
            bf_gain_add(outputs[o], player->ringing[r]->scratch[o], frames, (BfSlope){1, 0});
        }
    }
}

// What was set before the first frame applies at once.
static void start_afresh(BfPlayer* player)
{
    player->wet.left = player->dry.left = 0;
    if (player->trims) {
        bf_trims_reset(player->trims);
    }
    bf_ceiling_reset(&player->ceiling);
    player->is_fresh = false;
}

// Gains and sums can overflow too, but leave nothing behind that would have to be forgotten.
static void finish_outputs(BfPlayer* player, float* const* outputs, uint32_t frames)
{
    if (player->trims) {
        bf_trims_run(player->trims, outputs, frames);
    }
    player->overflows += bf_make_finite(outputs, player->outputs, frames);
    bf_ceiling_run(&player->ceiling, outputs, player->outputs, frames);
    if (player->is_metering) {
        bf_meter_outputs(&player->meter, outputs, player->outputs, frames);
    }
}

// The current voice runs last, because its output may overwrite the input.
static void run_piece(BfPlayer* player, const float* const* inputs, float* const* outputs,
                      uint32_t frames)
{
    const BfMixSlopes gains = {bf_ramp_slope(&player->wet), bf_ramp_slope(&player->dry)};
    const BfMixSlopes fade = {
        bf_slope_opposite(bf_slope_falling(player->rise_left, player->fade_frames)),
        bf_slope_opposite(leaving(player))};
    if (player->is_metering) {
        bf_meter_inputs(&player->meter, inputs, player->inputs, frames);
    }
    if (player->ringing_count) {
        run_tails(player, inputs, frames, &gains);
    }
    player->overflows += bf_voice_run(player->current, inputs, outputs, frames, fade, &gains);
    if (player->ringing_count) {
        add_tails(player, outputs, frames);
        bf_swap_advance(player, frames);
    }
    finish_outputs(player, outputs, frames);
    bf_ramp_advance(&player->wet, frames);
    bf_ramp_advance(&player->dry, frames);
}

static void run_later_piece(BfPlayer* player, const float* const* inputs, float* const* outputs,
                            size_t offset, uint32_t frames)
{
    const float* from[BF_MAX_CHANNELS];
    float* to[BF_MAX_CHANNELS];
    for (uint32_t i = 0; i < player->inputs; ++i) {
        from[i] = inputs[i] ? inputs[i] + offset : NULL;
    }
    for (uint32_t o = 0; o < player->outputs; ++o) {
        to[o] = outputs[o] + offset;
    }
    run_piece(player, from, to, frames);
}

static bool is_settled(const BfPlayer* player)
{
    const BfVoice* voice = player->current;
    return !player->is_fresh && !player->is_metering && !player->waiting &&
           !player->ringing_count && !voice->latency &&
           bf_slope_is(bf_ramp_slope(&player->wet), 1) &&
           bf_slope_is(bf_ramp_slope(&player->dry), 0) && voice->engine && !voice->rotator &&
           bf_live_is_off(voice->live) && player->ceiling.level == 0 && player->ceiling.gain == 1 &&
           (!player->trims || bf_trims_are_off(player->trims));
}

BF_HOT static void run_directly(BfPlayer* player, const float* const* inputs, float* const* outputs,
                                size_t frames)
{
    bf_engine_process(player->direct, inputs, outputs, frames);
    const size_t overflows = bf_make_finite(outputs, player->outputs, frames);
    if (overflows) {
        player->overflows += overflows;
        bf_voice_forget_wet(player->current);
    }
}

BF_HOT __attribute__((noinline)) static void
run_in_pieces(BfPlayer* player, const float* const* inputs, float* const* outputs, size_t frames)
{
    const BfFloatMode mode = bf_flush_denormals();
    // Only here, so that an engine's blocks start where the host's calls do. A call of no frames
    // swaps too, so that a host can learn the latency from it.
    if (player->waiting) {
        bf_swap_try(player);
    }
    if (player->is_fresh && frames) {
        start_afresh(player);
    }
    for (size_t done = 0, length = 0; done < frames; done += length) {
        length = piece_length(player, frames - done);
        if (done) {
            run_later_piece(player, inputs, outputs, done, (uint32_t)length);
        } else {
            run_piece(player, inputs, outputs, (uint32_t)length);
        }
    }
    player->direct = is_settled(player) ? player->current->engine : NULL;
    bf_set_float_mode(mode);
}

static bool is_status_due(const BfPlayer* player)
{
    return player->frames * STATUS_HZ >= player->rate;
}

// Counts are over all engines. The rest is of the one that takes the input.
BF_WARM __attribute__((noinline)) static void publish(BfPlayer* player)
{
    const BfEngine* engine = player->current->engine;
    BinfoldState state = {
        .latency = player->current->latency,
        .engines = engine != NULL,
        .swaps = player->swaps,
        .overflows = player->overflows,
        .limited = player->ceiling.limited,
    };
    bf_meter_watch(&player->meter, engine);
    BfEngineStats stats = engine ? bf_engine_stats(engine) : (BfEngineStats){0};
    bf_meter_count(&stats, &player->meter.retired);
    for (uint32_t r = 0; r < player->ringing_count; ++r) {
        if (player->ringing[r]->engine) {
            const BfEngineStats more = bf_engine_stats(player->ringing[r]->engine);
            bf_meter_count(&stats, &more);
            ++state.engines;
        }
    }
    if (is_status_due(player)) {
        bf_meter_update_load(&player->meter, player->timed, player->frames, stats.worker_time,
                             player->rate);
        player->timed = (BfTimedCalls){0};
        player->frames = 0;
    }
    bf_meter_publish(&player->meter, state, &stats);
    player->is_changed = false;
}

// Not inlined, so that a settled call does not pay for this one's stack frame.
BF_HOT __attribute__((noinline)) static bool
process_fully(BfPlayer* player, const float* const* inputs, float* const* outputs, size_t frames)
{
    // A stride set by one short call may outlast many long ones, and a status needs a timing.
    const bool is_timed =
        frames && (!player->untimed || (is_status_due(player) && !player->timed.frames));
    const uint64_t began = is_timed ? bf_now() : 0;
    if (atomic_load_explicit(&player->has_mail, memory_order_relaxed)) {
        read_mail(player);
    }
    if (player->direct) {
        run_directly(player, inputs, outputs, frames);
    } else {
        run_in_pieces(player, inputs, outputs, frames);
    }
    if (is_timed) {
        player->timed.nanoseconds += bf_now() - began;
        player->timed.frames += frames;
        // An odd stride visits every phase of the partitions, which are powers of two.
        player->untimed = (uint32_t)(FRAMES_BETWEEN_TIMINGS / frames) & ~1U;
    } else if (player->untimed) {
        --player->untimed;
    }
    const bool has_news = is_status_due(player) || player->is_changed;
    if (has_news) {
        publish(player);
    }
    return has_news;
}

BF_HOT bool bf_player_process(BfPlayer* player, const float* const* inputs, float* const* outputs,
                              size_t frames)
{
    player->frames += frames;
    if (player->direct && player->untimed && !is_status_due(player) &&
        !atomic_load_explicit(&player->has_mail, memory_order_relaxed)) {
        --player->untimed;
        run_directly(player, inputs, outputs, frames);
        return false;
    }
    return process_fully(player, inputs, outputs, frames);
}

void bf_player_set_live(BfPlayer* player, const BfLiveSettings* settings)
{
    const BfLiveSettings live = bf_live_in_range(settings, player->rate);
    if (bf_live_are_equal(&live, &player->live)) {
        return;
    }
    player->live = live;
    player->direct = NULL;
    bf_swap_pass_on_live(player);
    if (live.predelay_ms > 0) {
        atomic_store(&player->has_predelay, true);
    }
}

void bf_player_reset(BfPlayer* player)
{
    bf_swap_drop_tails(player);
    bf_voice_reset(player->current);
    player->is_fresh = true;
    player->direct = NULL;
}
