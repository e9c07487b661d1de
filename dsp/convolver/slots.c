#include "dsp/convolver/slots.h"

#include "dsp/convolver/render.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MOST_MAKEUP_STEP_DB 0.5

#define OVERFLOW_WARNING                                                                           \
    "the sound grew too large for a number, and silence was sent in its place; lower the input "   \
    "or Wet, or turn on Match"

static BfSlotState* playing_slot(Binfold* convolver)
{
    return &convolver->slots[atomic_load(&convolver->playing)];
}

static uint32_t reach_of(const BinfoldFilter* filter)
{
    return filter ? filter->shaped.reach : 0;
}

static BfBuilderSettings settings_for(const Binfold* convolver, const BinfoldValues* values,
                                      uint32_t reach)
{
    const BfBuildRequest engine = bf_engine_of(values);
    return (BfBuilderSettings){
        .backend = engine.kind,
        .block = atomic_load(&convolver->block),
        .latency = engine.latency,
        .threads = engine.threads,
        .worker_priority = atomic_load(&convolver->worker_priority),
        .reach = reach,
        .export_number = atomic_load(&convolver->export_number),
    };
}

// An export would have them all built twice for nothing.
static BfBuilderSettings spare_settings(const Binfold* convolver, const BinfoldFilter* filter)
{
    BfBuilderSettings settings = settings_for(convolver, &convolver->shared, reach_of(filter));
    settings.export_number = 0;
    return settings;
}

void bf_report(Binfold* convolver)
{
    const BfBuilderState* state = bf_builder_state(convolver->builder);
    pthread_mutex_lock(&convolver->reporting);
    convolver->report = (BinfoldEngineInfo){0};
    if (state) {
        bf_describe_engine(&state->choice, &state->plan, state->latency, &convolver->report);
        convolver->report.overflow = convolver->has_overflown ? OVERFLOW_WARNING : NULL;
    }
    pthread_mutex_unlock(&convolver->reporting);
}

void bf_follow_head(Binfold* convolver)
{
    const BfHead head = {atomic_load(&convolver->head[0]), atomic_load(&convolver->head[1]),
                         atomic_load(&convolver->head[2])};
    bf_builder_turn(convolver->builder, head, NULL); // if memory is short, next time
}

BfStatus bf_follow_plan(Binfold* convolver, BfError* error)
{
    BfBuilderSettings settings =
        settings_for(convolver, &convolver->shared, convolver->settings.reach);
    // Every export starts from the same engine, whatever the controls have been through.
    if (settings.export_number && settings.export_number != convolver->settings.export_number) {
        settings.reach = reach_of(playing_slot(convolver)->held.filter);
    }
    if (bf_are_same_settings(&settings, &convolver->settings)) {
        return BF_OK;
    }
    convolver->settings = settings;
    return bf_builder_replan(convolver->builder, &settings, error);
}

bool bf_prepare_a_slot(Binfold* convolver)
{
    for (BfSlotState* slot = convolver->slots; slot < convolver->slots + convolver->config.slots;
         ++slot) {
        if (!slot->held.filter || slot == playing_slot(convolver)) {
            continue;
        }
        const BfBuilderSettings settings = spare_settings(convolver, slot->held.filter);
        if (!bf_are_same_settings(&settings, &slot->spare.settings)) {
            BfError error;
            if (bf_builder_prepare(convolver->builder, &slot->spare, slot->held.filter, &settings,
                                   &error) != BF_OK) {
                bf_error_set(&error, "a filter is not ready to switch to: %s", error.message);
                bf_tell(convolver,
                        (BinfoldEvent){.kind = BINFOLD_EVENT_WARNING, .text = error.message});
            }
            return true;
        }
    }
    return false;
}

static void tell_audio(Binfold* convolver, const BinfoldValues* values, BfMoment moment)
{
    BfPost* post = &convolver->to_audio;
    BfLetter* letter = &post->letters[post->exchange.writing];
    *letter = (BfLetter){*values, ++convolver->epoch, .moment = moment};
    bf_take_scope(&letter->values, &convolver->shared, BINFOLD_OF_ENGINE);
    bf_exchange_publish(&post->exchange);
    atomic_store(&convolver->has_mail, true);
}

// What the live stage adds to the slot's filter, to make up for these cuts.
static double makeup_db(const Binfold* convolver, const BinfoldSlot* slot, BfCuts cuts)
{
    const BfTreatment treatment = bf_treatment_of(&slot->played, bf_is_checked(convolver));
    BfMakeup* makeup = NULL;
    if (!treatment.is_normalized || treatment.has_cuts ||
        bf_makeup_new(slot->filter->response, &makeup, NULL) != BF_OK) {
        return 0;
    }
    const double gain = bf_makeup_gain(makeup, cuts);
    free(makeup);
    return 20 * log10(gain);
}

// That gain changes at once, and so would meet taps that it is not meant for. Each engine has its
// own, so a new one is safe.
static bool makeup_jumps(const Binfold* convolver, const BinfoldSlot* before,
                         const BinfoldSlot* after)
{
    const BfLiveSettings live = bf_live_of(&after->played, bf_is_checked(convolver));
    const BfCuts cuts = bf_live_in_range(&live, convolver->config.rate).cuts;
    return (cuts.low_hz > 0 || cuts.high_hz > 0) &&
           fabs(makeup_db(convolver, after, cuts) - makeup_db(convolver, before, cuts)) >
               MOST_MAKEUP_STEP_DB;
}

// The engine moves to the new taps if they come from the source that plays, and it can.
static BfStatus play(Binfold* convolver, const BinfoldSlot* next, BinfoldHandOver hand_over,
                     BfError* error)
{
    const BinfoldSlot* held = &playing_slot(convolver)->held;
    const BfHandOver how = hand_over == BINFOLD_AT_ONCE ? BF_HAND_OVER_AT_ONCE : BF_HAND_OVER_FADE;
    if (!next->filter) {
        return bf_builder_silence(convolver->builder, how, error);
    }
    const BfTreatment treatment = bf_treatment_of(&next->played, bf_is_checked(convolver));
    if (next->source == held->source && hand_over == BINFOLD_SMOOTHLY &&
        bf_builder_can_move(convolver->builder, next->filter) &&
        !makeup_jumps(convolver, held, next)) {
        return bf_builder_move(convolver->builder, next->filter, treatment, error);
    }
    const BfBuilderSettings settings =
        settings_for(convolver, &next->played, reach_of(next->filter));
    bf_follow_head(convolver);
    const BfStatus status =
        bf_builder_play(convolver->builder, next->filter, treatment, &settings, how, error);
    convolver->settings = status == BF_OK ? settings : convolver->settings;
    return status;
}

static BfStatus keep_ready(Binfold* convolver, BfSlotState* slot, BinfoldFilter* filter,
                           BfError* error)
{
    BfSpare spare = {0};
    if (filter) {
        const BfBuilderSettings settings = spare_settings(convolver, filter);
        BF_TRY(bf_builder_prepare(convolver->builder, &spare, filter, &settings, error));
    }
    bf_spare_clear(&slot->spare);
    slot->spare = spare;
    return BF_OK;
}

// Shaping can bring only the warning about the level.
static void tell_warnings(const Binfold* convolver, const BinfoldSlot* before,
                          const BinfoldSlot* after)
{
    const BinfoldFilterInfo* info = &after->filter->info;
    size_t first = 0;
    if (after->source == before->source) {
        first = info->note_count -
                (bf_filter_is_loud(after->filter) && !bf_filter_is_loud(before->filter));
    }
    for (; first < info->note_count; ++first) {
        const BinfoldNote* note = &info->notes[first];
        if (note->is_warning) {
            bf_tell(convolver, (BinfoldEvent){.kind = BINFOLD_EVENT_WARNING, .text = note->text});
        }
    }
}

// Makes `next` what the slot holds, and leaves what it held there.
static BfStatus commit(Binfold* convolver, BfSlotState* slot, BinfoldSlot* next,
                       BinfoldHandOver hand_over, BfError* error)
{
    const bool is_offline = convolver->config.mode == BINFOLD_OFFLINE;
    const bool has_new_taps = next->filter != slot->held.filter;
    pthread_mutex_lock(&convolver->building);
    BfStatus status = BF_OK;
    if (is_offline) {
        status = bf_build_offline(convolver, next->filter, &next->wanted, error);
    } else if (has_new_taps && slot == playing_slot(convolver)) {
        status = play(convolver, next, hand_over, error);
        convolver->has_overflown &= status != BF_OK;
    } else if (has_new_taps) {
        status = keep_ready(convolver, slot, next->filter, error);
    }
    if (status == BF_OK) {
        const BinfoldSlot before = slot->held;
        slot->held = *next;
        *next = before;
        slot->is_unapplied = false;
        convolver->shared = slot->held.wanted;
    }
    if (status == BF_OK && !is_offline) {
        bf_report(convolver);
    }
    pthread_mutex_unlock(&convolver->building);
    if (status == BF_OK && has_new_taps && slot->held.filter) {
        tell_warnings(convolver, next, &slot->held);
    }
    return status;
}

static BfStatus read_source(const Binfold* convolver, const BinfoldSlot* held,
                            BinfoldRequest request, BinfoldFilter** source, BfError* error)
{
    const BinfoldConfig* config = &convolver->config;
    if (!request.steps && held->source) {
        request.steps = held->source->reading.steps;
        request.step_count = held->source->reading.step_count;
        memcpy(request.kept, held->filter->info.kept, sizeof request.kept);
    }
    request.rate = config->rate;
    request.inputs = config->inputs;
    request.outputs = config->outputs;
    request.head_turns = true;
    if (config->hooks.read) {
        return config->hooks.read(config->hooks.context, &request, source, error);
    }
    return request.steps ? binfold_filter_load(&request, source, error)
                         : BF_FAIL(error, BF_BAD_ARGUMENT, "the slot has no files to read");
}

static BfStatus shape(const Binfold* convolver, BinfoldSlot* next, BfError* error)
{
    const BinfoldConfig* config = &convolver->config;
    const BinfoldFilterInfo* info = &next->source->info;
    if (info->rate != config->rate || info->inputs != config->inputs ||
        info->outputs != config->outputs) {
        return BF_FAIL(error, BF_BAD_ARGUMENT,
                       "the filter is %u in, %u out at %u Hz, but the convolver is %u in, %u out "
                       "at %u Hz",
                       info->inputs, info->outputs, info->rate, config->inputs, config->outputs,
                       config->rate);
    }
    next->played = next->wanted;
    next->filter = binfold_filter_ref(next->source);
    const BinfoldValues taps =
        bf_values_for_taps(&next->wanted, bf_is_checked(convolver), config->rate);
    return binfold_filter_shape(&next->filter, &taps, error);
}

BfStatus bf_change_slot(Binfold* convolver, const BinfoldChange* change, BfMoment moment,
                        const BinfoldStep* steps, size_t step_count, BfError* error)
{
    BfSlotState* slot = &convolver->slots[change->slot];
    const BinfoldSlot* held = &slot->held;
    const BinfoldHooks* hooks = &convolver->config.hooks;
    const bool has_values = change->values && !change->takes_gains_alone;
    BinfoldSlot next = {.wanted = has_values ? *change->values : held->wanted,
                        .played = held->played};
    if (change->values) {
        bf_take_scope(&next.wanted, change->values, BINFOLD_OF_FILE);
    }
    if (!has_values) {
        bf_take_scope(&next.wanted, &convolver->shared, BINFOLD_OF_ENGINE);
    }
    const BfDifference greatest =
        bf_greatest_change(&held->played, &next.wanted, bf_is_checked(convolver));
    const bool is_same = change->source == BINFOLD_SOURCE_SAME;
    BfStatus status = BF_OK;
    if (change->source == BINFOLD_SOURCE_READ ||
        (is_same && (held->source ? greatest.effect == BF_EFFECT_READING : hooks->read != NULL))) {
        const BinfoldRequest request = {sizeof request, steps, step_count, .values = &next.wanted};
        status = read_source(convolver, held, request, &next.source, error);
    } else if (change->source != BINFOLD_SOURCE_NONE) {
        next.source = binfold_filter_ref(is_same ? held->source : change->filter);
    }
    const bool keeps_source = next.source && next.source == held->source;
    if (keeps_source && is_same && greatest.effect < BF_EFFECT_MOVING) {
        next.filter = binfold_filter_ref(held->filter);
        next.played = next.wanted;
    } else if (next.source) {
        status = shape(convolver, &next, error);
        // A control with a greater effect has rested, and does not wait for others that still move.
        if (status == BF_OK && keeps_source && moment == BF_MOMENT_MOVING &&
            greatest.effect == BF_EFFECT_MOVING &&
            next.filter->info.latency != held->filter->info.latency) {
            binfold_filter_unref(next.filter);
            binfold_filter_unref(next.source);
            slot->is_unapplied = true;
            return BF_OK;
        }
        if (status == BF_OK && hooks->admit) {
            status = hooks->admit(hooks->context, next.filter, error);
        }
    }
    if (status == BF_OK) {
        status = commit(convolver, slot, &next, change->hand_over, error);
    }
    if (status != BF_OK && is_same && held->source) {
        error->param = greatest.param;
    }
    binfold_filter_unref(next.filter);
    binfold_filter_unref(next.source);
    return status;
}

void binfold_lock(Binfold* convolver)
{
    if (bf_is_usable(convolver)) {
        pthread_mutex_lock(&convolver->changing);
    }
}

void binfold_unlock(Binfold* convolver)
{
    if (bf_is_usable(convolver) && pthread_mutex_unlock(&convolver->changing) == 0 &&
        atomic_load(&convolver->is_round_owed)) {
        binfold_wake(convolver);
    }
}

static BfStatus check_slot(const Binfold* convolver, uint32_t slot, BfError* error)
{
    BF_TRY(bf_check_usable(convolver, error));
    return slot < convolver->config.slots
               ? BF_OK
               : BF_FAIL(error, BF_BAD_ARGUMENT, "there is no slot %u", slot);
}

const BinfoldSlot* binfold_slot(const Binfold* convolver, uint32_t slot)
{
    return check_slot(convolver, slot, NULL) == BF_OK ? &convolver->slots[slot].held : NULL;
}

void binfold_wake(Binfold* convolver)
{
    if (bf_is_live(convolver)) {
        bf_threads_call(&convolver->client);
    }
}

// A new plan is part of the change, so one that fails takes the engine's parameters back.
static BfStatus finish_put(Binfold* convolver, const BinfoldChange* change,
                           const BinfoldValues* shared, BfError* error)
{
    BfSlotState* slot = &convolver->slots[change->slot];
    pthread_mutex_lock(&convolver->building);
    const BfStatus status = bf_follow_plan(convolver, error);
    if (status != BF_OK) {
        convolver->shared = *shared;
    }
    if (change->values && !change->takes_gains_alone && slot == playing_slot(convolver)) {
        slot->is_as_heard = change->is_as_heard;
        tell_audio(convolver, &slot->held.wanted,
                   change->hand_over == BINFOLD_AT_ONCE ? BF_MOMENT_OPENING : BF_MOMENT_RESTING);
        atomic_store(&convolver->is_put_off, false);
    }
    bf_report(convolver);
    pthread_mutex_unlock(&convolver->building);
    if (convolver->config.slots > 1) {
        binfold_wake(convolver); // for the engines of the other slots
    }
    return status;
}

BinfoldStatus binfold_put(Binfold* convolver, const BinfoldChange* change, BinfoldError* error)
{
    BfError unread;
    error = error ? error : &unread;
    BinfoldChange own;
    BF_TAKE_SIZED(own, change);
    change = &own;
    BF_TRY(check_slot(convolver, change->slot, error));
    BF_NEED_UP_TO(change->source, BINFOLD_SOURCE_NONE);
    BF_NEED_UP_TO(change->hand_over, BINFOLD_AT_ONCE);
    if (change->source == BINFOLD_SOURCE_GIVEN) {
        BF_NEED(change->filter);
    } else if (change->filter) {
        return BF_FAIL(error, BF_BAD_ARGUMENT, "a filter needs the source BINFOLD_SOURCE_GIVEN");
    }
    BF_TRY(change->values ? bf_check_values(change->values, BINFOLD_OF_FILE, error) : BF_OK);
    binfold_lock(convolver);
    const BinfoldValues shared = convolver->shared;
    BfStatus status = bf_change_slot(convolver, change, BF_MOMENT_RESTING, NULL, 0, error);
    if (status == BF_OK && convolver->builder) {
        status = finish_put(convolver, change, &shared, error);
    }
    binfold_unlock(convolver);
    return status;
}

static BfStatus switch_to(Binfold* convolver, BfSlotState* slot, BfError* error)
{
    BinfoldFilter* filter = slot->held.filter;
    if (!filter) {
        return playing_slot(convolver)->held.filter
                   ? BF_FAIL(error, BF_BAD_ARGUMENT, "that slot is empty")
                   : BF_OK;
    }
    const BfBuilderSettings settings = spare_settings(convolver, filter);
    const BfTreatment treatment = bf_treatment_of(&slot->held.played, bf_is_checked(convolver));
    BF_TRY(
        bf_builder_switch(convolver->builder, &slot->spare, filter, treatment, &settings, error));
    convolver->settings = settings;
    convolver->has_overflown = false;
    tell_audio(convolver, &slot->held.wanted, BF_MOMENT_RESTING);
    bf_report(convolver);
    return BF_OK;
}

BinfoldStatus binfold_select(Binfold* convolver, uint32_t slot, BinfoldError* error)
{
    BF_TRY(check_slot(convolver, slot, error));
    BfStatus status = BF_OK;
    pthread_mutex_lock(&convolver->building);
    if (slot != atomic_load(&convolver->playing) &&
        (status = switch_to(convolver, &convolver->slots[slot], error)) == BF_OK) {
        atomic_store(&convolver->playing, slot);
        binfold_wake(convolver);
    }
    pthread_mutex_unlock(&convolver->building);
    return status;
}
