#include "dsp/convolver/builder.h"

#include "dsp/player/turner.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct BfBuilder {
    BfPlayer* player;
    BfBackend* backend;
    BfBackend* spare_backend; // apart, since a backend's state is about the filter that plays
    BinfoldFilter* filter;
    BfTreatment treatment;
    BfAimed aimed; // the filter, as the engine has it
    // The last one offered, which the player cannot retire; null with no filter.
    BfEngine* engine;
    BfBuilderSettings settings;
    BfHead head;
    BfBuilderState state;
    BfChoice told; // what the user was last left believing

    // For bf_builder_wants_service().
    atomic_bool has_news;
    atomic_bool has_retired_sets;
    atomic_bool is_unplaced; // a spare's engine plays, and the device has not been considered
    _Atomic uint32_t seen_failovers;
    atomic_bool has_filter;
};

// Each engine of the process gets another value, so that they do not all peak in one callback.
static _Atomic uint32_t next_stagger;

BfBuilder* bf_builder_new(BfPlayer* player, int device)
{
    BfBuilder* builder = calloc(1, sizeof *builder);
    if (!builder) {
        return NULL;
    }
    builder->player = player;
    builder->backend = bf_backend_new(device);
    builder->spare_backend = bf_backend_new(BF_ANY_DEVICE);
    if (!builder->backend || !builder->spare_backend) {
        bf_builder_free(builder);
        return NULL;
    }
    return builder;
}

void bf_builder_free(BfBuilder* builder)
{
    if (builder) {
        bf_backend_free(builder->backend);
        bf_backend_free(builder->spare_backend);
        binfold_filter_unref(builder->filter);
        free(builder);
    }
}

const BfBuilderState* bf_builder_state(const BfBuilder* builder)
{
    return builder->filter ? &builder->state : NULL;
}

static void note_choice(BfBuilder* builder, const BfChoice* choice)
{
    const bool is_new_warning =
        choice->is_warning && strcmp(choice->reason, builder->told.reason) != 0;
    const bool is_news = is_new_warning || choice->on_device != builder->told.on_device;
    builder->state.choice = *choice;
    atomic_store(&builder->has_news, is_news);
}

static BfBuildRequest request_for(BfBuilder* builder, const BfResponse* response,
                                  const BfBuilderSettings* settings)
{
    return (BfBuildRequest){
        .kind = settings->backend,
        .block = settings->block,
        .latency = settings->latency,
        .threads = settings->threads,
        .mode = settings->export_number ? BINFOLD_EXPORT : BINFOLD_LIVE,
        .worker_priority = settings->worker_priority,
        .stagger = settings->export_number ? 0 : atomic_fetch_add(&next_stagger, 1),
        .has_retired = &builder->has_retired_sets,
        .is_roomy = !response->is_routed,
        .reach = settings->reach ? settings->reach : bf_least_reach(response),
    };
}

static BfStatus build(BfBuilder* builder, const BfResponse* response, const BfBuildRequest* request,
                      BfEngine** engine, BfChoice* choice, BfError* error)
{
    atomic_store(&builder->is_unplaced, false);
    bf_player_collect(builder->player);
    return bf_backend_build(builder->backend, response, request, engine, choice, error);
}

// The player is told of `response` as it was shaped, whatever way the head points.
static BfStatus offer(BfBuilder* builder, BfEngine* engine, const BfResponse* response,
                      BfTreatment treatment, const BfChoice* choice, BfHandOver how, BfError* error)
{
    const BfPlan plan = *bf_engine_plan(engine);
    BF_TRY(bf_player_offer(builder->player, engine, response, treatment, how, error));
    builder->engine = engine;
    builder->state.plan = plan;
    builder->state.latency = plan.latency + response->latency;
    note_choice(builder, choice);
    atomic_store(&builder->has_filter, true);
    return BF_OK;
}

static BfStatus build_and_offer(BfBuilder* builder, const BinfoldFilter* filter,
                                const BfResponse* response, BfTreatment treatment,
                                const BfBuilderSettings* settings, BfHandOver how, BfError* error)
{
    BfEngine* engine = NULL;
    BfChoice choice;
    const BfBuildRequest request = request_for(builder, response, settings);
    BF_TRY(build(builder, response, &request, &engine, &choice, error));
    BF_TRY(offer(builder, engine, filter->response, treatment, &choice, how, error));
    builder->settings = *settings;
    return BF_OK;
}

static bool is_same_response(const BfResponse* a, const BfResponse* b)
{
    if (!a || !b) {
        return a == b;
    }
    if (a->latency != b->latency || a->fir_count != b->fir_count ||
        a->path_count != b->path_count ||
        (a->path_count && memcmp(a->paths, b->paths, a->path_count * sizeof *a->paths) != 0)) {
        return false;
    }
    for (uint32_t f = 0; f < a->fir_count; ++f) {
        const size_t bytes = a->firs[f].length * sizeof(float);
        if (a->firs[f].length != b->firs[f].length ||
            (bytes && memcmp(a->firs[f].taps, b->firs[f].taps, bytes) != 0)) {
            return false;
        }
    }
    return is_same_response(a->after, b->after);
}

static const BfScene* scene_of(const BinfoldFilter* filter)
{
    return filter->reading.loaded->scene;
}

// The engine plays it now, for that head or with null as it was read.
static void adopt(BfBuilder* builder, BinfoldFilter* filter, BfTreatment treatment,
                  const BfHead* head)
{
    binfold_filter_ref(filter);
    binfold_filter_unref(builder->filter);
    builder->filter = filter;
    builder->treatment = treatment;
    bf_aim(&builder->aimed, filter->response, scene_of(filter), head);
}

BfStatus bf_builder_play(BfBuilder* builder, BinfoldFilter* filter, BfTreatment treatment,
                         const BfBuilderSettings* settings, BfHandOver how, BfError* error)
{
    BfAimed next;
    bf_aim(&next, filter->response, scene_of(filter), &builder->head);
    // However often a filter is reloaded unchanged, no tail is cut for it.
    if (how == BF_HAND_OVER_FADE && builder->filter &&
        is_same_response(&builder->aimed.response, &next.response)) {
        how = BF_HAND_OVER_SAME;
    }
    BF_TRY(build_and_offer(builder, filter, &next.response, treatment, settings, how, error));
    adopt(builder, filter, treatment, &builder->head);
    // A warning that this filter does not earn is news again when a later one does.
    if (!builder->state.choice.is_warning) {
        builder->told.reason[0] = '\0';
    }
    return BF_OK;
}

bool bf_builder_can_move(const BfBuilder* builder, const BinfoldFilter* filter)
{
    const uint32_t reach = builder->state.plan.reach;
    const BfResponse* played = bf_as_played(filter->response);
    return builder->filter && reach && filter->info.latency == builder->filter->info.latency &&
           bf_dimensions_to_move(played, reach).reach <= reach &&
           bf_engine_has_room(builder->engine) &&
           is_same_response(played->after, builder->aimed.response.after);
}

bool bf_builder_is_holding(const BfBuilder* builder)
{
    return builder->engine && bf_engine_is_holding(builder->engine);
}

BfStatus bf_builder_move(BfBuilder* builder, BinfoldFilter* filter, BfTreatment treatment,
                         BfError* error)
{
    BfAimed next;
    bf_aim(&next, filter->response, scene_of(filter), &builder->head);
    BF_TRY(bf_engine_move(builder->engine, &builder->aimed.response, &next.response,
                          filter->info.rate * BF_FADE_MS / 1000, error));
    adopt(builder, filter, treatment, &builder->head);
    // With no memory for this, it plays with the last filter's make-up for the live cuts.
    bf_player_follow(builder->player, filter->response, treatment, NULL);
    return BF_OK;
}

BfStatus bf_builder_turn(BfBuilder* builder, BfHead head, BfError* error)
{
    builder->head = head;
    bf_player_set_head(builder->player, head);
    return builder->filter
               ? bf_turn(&builder->aimed, scene_of(builder->filter), head, builder->engine, error)
               : BF_OK;
}

bool bf_are_same_settings(const BfBuilderSettings* a, const BfBuilderSettings* b)
{
    return a->backend == b->backend && a->block == b->block && a->latency == b->latency &&
           a->threads == b->threads && a->worker_priority == b->worker_priority &&
           a->reach == b->reach && a->export_number == b->export_number;
}

void bf_spare_clear(BfSpare* spare)
{
    bf_engine_free(spare->engine);
    *spare = (BfSpare){0};
}

BfStatus bf_builder_prepare(BfBuilder* builder, BfSpare* spare, const BinfoldFilter* filter,
                            const BfBuilderSettings* settings, BfError* error)
{
    if (spare->engine && bf_are_same_settings(&spare->settings, settings)) {
        return BF_OK;
    }
    bf_spare_clear(spare);
    spare->settings = *settings;
    const BfResponse* played = bf_as_played(filter->response);
    BfBuildRequest request = request_for(builder, played, settings);
    request.kind = BF_BACKEND_CPU;
    return bf_backend_build(builder->spare_backend, played, &request, &spare->engine,
                            &spare->choice, error);
}

BfStatus bf_builder_switch(BfBuilder* builder, BfSpare* spare, BinfoldFilter* filter,
                           BfTreatment treatment, const BfBuilderSettings* settings, BfError* error)
{
    BF_TRY(bf_builder_prepare(builder, spare, filter, settings, error));
    const BfStatus status = offer(builder, spare->engine, filter->response, treatment,
                                  &spare->choice, BF_HAND_OVER_FADE, error);
    *spare = (BfSpare){0};
    if (status == BF_OK) {
        adopt(builder, filter, treatment, NULL);
        builder->settings = *settings;
        atomic_store(&builder->is_unplaced, settings->backend != BF_BACKEND_CPU);
        // If this fails, the next turn makes up for it.
        bf_builder_turn(builder, builder->head, NULL);
    }
    return status;
}

BfStatus bf_builder_silence(BfBuilder* builder, BfHandOver how, BfError* error)
{
    BF_TRY(bf_player_offer(builder->player, NULL, NULL, (BfTreatment){0}, how, error));
    binfold_filter_unref(builder->filter);
    builder->filter = NULL;
    builder->engine = NULL;
    atomic_store(&builder->has_news, false);
    atomic_store(&builder->has_filter, false);
    bf_backend_withdraw(builder->backend);
    return BF_OK;
}

BfStatus bf_builder_replan(BfBuilder* builder, const BfBuilderSettings* settings, BfError* error)
{
    if (!builder->filter) {
        return BF_OK;
    }
    // PipeWire gives the priority only once a client plays. On the CPU that needs no second engine.
    if (!builder->state.plan.device.memory &&
        settings->worker_priority != builder->settings.worker_priority) {
        bf_engine_set_priority(builder->engine, settings->worker_priority);
        builder->settings.worker_priority = settings->worker_priority;
    }
    if (bf_are_same_settings(settings, &builder->settings)) {
        return BF_OK;
    }
    return build_and_offer(builder, builder->filter, &builder->aimed.response, builder->treatment,
                           settings, BF_HAND_OVER_SAME, error);
}

static bool wants_rebuild(const BfBuilder* builder)
{
    return (bf_backend_wants_rebuild(builder->backend) || atomic_load(&builder->is_unplaced)) &&
           atomic_load(&builder->has_filter);
}

BF_WARM bool bf_builder_wants_service(const BfBuilder* builder)
{
    return bf_player_wants_collecting(builder->player) || atomic_load(&builder->has_news) ||
           atomic_load(&builder->has_retired_sets) ||
           bf_player_status(builder->player).failovers != atomic_load(&builder->seen_failovers) ||
           wants_rebuild(builder);
}

static BfStatus rebuild(BfBuilder* builder, BfError* error)
{
    const BfResponse* response = &builder->aimed.response;
    BfEngine* engine = NULL;
    BfChoice choice;
    BfBuildRequest request = request_for(builder, response, &builder->settings);
    request.has_cpu_engine = !builder->state.plan.device.memory && !builder->state.choice.is_silent;
    BF_TRY(build(builder, response, &request, &engine, &choice, error));
    // A vain try at the device leaves the engine as it is.
    if (!choice.on_device && !builder->state.plan.device.memory &&
        choice.is_silent == builder->state.choice.is_silent) {
        bf_engine_free(engine);
        note_choice(builder, &choice);
        return BF_OK;
    }
    return offer(builder, engine, builder->filter->response, builder->treatment, &choice,
                 BF_HAND_OVER_SAME, error);
}

static bool tell_of_failover(BfBuilder* builder, BfNews* news)
{
    atomic_store(&builder->seen_failovers, bf_player_status(builder->player).failovers);
    const char* failure = builder->engine ? bf_engine_device_failure(builder->engine) : NULL;
    BfChoice* choice = &builder->state.choice;
    if (!failure || !choice->on_device) {
        return false;
    }
    news->is_warning = true;
    snprintf(news->text, sizeof news->text, "%s failed, and %s: %s", choice->device,
             choice->has_standby ? "the CPU took over" : "the filter is silent until it is back",
             failure);
    *choice = (BfChoice){.is_warning = true, .is_silent = !choice->has_standby, .device = "CPU"};
    snprintf(choice->reason, sizeof choice->reason, "%s", failure);
    builder->told = *choice;
    atomic_store(&builder->has_news, false);
    return true;
}

static bool tell_of_choice(BfBuilder* builder, BfNews* news)
{
    if (!atomic_exchange(&builder->has_news, false)) {
        return false;
    }
    builder->told = builder->state.choice;
    news->is_warning = builder->told.is_warning;
    if (builder->told.is_silent) {
        snprintf(news->text, sizeof news->text, "%s", builder->told.reason);
    } else {
        snprintf(news->text, sizeof news->text, "running on %s: %s", builder->told.device,
                 builder->told.reason);
    }
    return true;
}

bool bf_builder_service(BfBuilder* builder, BfNews* news)
{
    bf_player_collect(builder->player);
    if (atomic_exchange(&builder->has_retired_sets, false) && builder->engine) {
        bf_engine_collect(builder->engine);
    }
    if (tell_of_failover(builder, news) || tell_of_choice(builder, news)) {
        return true;
    }
    BfError error;
    if (wants_rebuild(builder) && rebuild(builder, &error) != BF_OK) {
        news->is_warning = true;
        snprintf(news->text, sizeof news->text, "staying on %s: %s", builder->state.choice.device,
                 error.message);
        return true;
    }
    return tell_of_choice(builder, news);
}
