#include "dsp/player/deck.h"

#include "dsp/base/clock.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define PAUSE_AFTER_FAILED_REBUILD (10 * BF_SECOND)

struct BfDeck {
    BfPlayer* player;
    BfBackend* backend;
    BfLoaded* loaded;
    // The last one offered, which the player cannot retire; null with no filter.
    const BfEngine* engine;
    BfDeckSettings settings;
    BfDeckState state;
    BfChoice told; // what the user was last left believing

    // For bf_deck_wants_service().
    atomic_bool has_news;
    _Atomic uint32_t seen_failovers;
    _Atomic uint64_t no_rebuild_before;
};

// Each engine of the process gets another value, so that they do not all peak in one callback.
static _Atomic uint32_t next_stagger;

BfDeck* bf_deck_new(uint32_t rate, uint32_t inputs, uint32_t outputs, int device)
{
    BfDeck* deck = calloc(1, sizeof *deck);
    if (!deck) {
        return NULL;
    }
    deck->player = bf_player_new(rate, inputs, outputs);
    deck->backend = bf_backend_new(device);
    if (!deck->player || !deck->backend) {
        bf_deck_free(deck);
        return NULL;
    }
    atomic_init(&deck->no_rebuild_before, BF_FOREVER);
    return deck;
}

void bf_deck_free(BfDeck* deck)
{
    if (deck) {
        bf_player_free(deck->player);
        bf_backend_free(deck->backend);
        bf_loaded_free(deck->loaded);
        free(deck);
    }
}

BfPlayer* bf_deck_player(const BfDeck* deck)
{
    return deck->player;
}

const BfLoaded* bf_deck_loaded(const BfDeck* deck)
{
    return deck->loaded;
}

const BfDeckState* bf_deck_state(const BfDeck* deck)
{
    return deck->loaded ? &deck->state : NULL;
}

static void note_choice(BfDeck* deck, const BfChoice* choice)
{
    const bool is_new_warning =
        choice->is_warning && strcmp(choice->reason, deck->told.reason) != 0;
    const bool is_news = is_new_warning || choice->on_device != deck->told.on_device;
    deck->state.choice = *choice;
    atomic_store(&deck->has_news, is_news);
}

static BfStatus build(BfDeck* deck, const BfResponse* response, const BfDeckSettings* settings,
                      BfEngine** engine, BfChoice* choice, BfError* error)
{
    const BfBuildRequest request = {
        .kind = settings->backend,
        .block = settings->block,
        .latency = settings->latency,
        .threads = settings->threads,
        .on_stage = true,
        .worker_priority = settings->worker_priority,
        .stagger = atomic_fetch_add(&next_stagger, 1),
    };
    bf_player_collect(deck->player);
    return bf_backend_build(deck->backend, response, &request, engine, choice, error);
}

static BfStatus offer(BfDeck* deck, BfEngine* engine, const BfResponse* response,
                      const BfChoice* choice, BfHandOver how, BfError* error)
{
    const BfPlan plan = *bf_engine_plan(engine);
    const BfStatus status = bf_player_offer(deck->player, engine, response, how, error);
    if (status == BF_OK) {
        deck->engine = engine;
        deck->state.plan = plan;
        deck->state.latency = plan.latency + response->latency;
        note_choice(deck, choice);
        atomic_store(&deck->no_rebuild_before, 0);
    }
    return status;
}

static BfStatus build_and_offer(BfDeck* deck, const BfResponse* response,
                                const BfDeckSettings* settings, BfHandOver how, BfError* error)
{
    BfEngine* engine = NULL;
    BfChoice choice;
    BfStatus status = build(deck, response, settings, &engine, &choice, error);
    if (status == BF_OK) {
        status = offer(deck, engine, response, &choice, how, error);
    }
    if (status == BF_OK) {
        deck->settings = *settings;
    }
    return status;
}

static bool is_same_response(const BfResponse* a, const BfResponse* b)
{
    if (a->latency != b->latency || a->filter_count != b->filter_count ||
        a->path_count != b->path_count ||
        (a->path_count && memcmp(a->paths, b->paths, a->path_count * sizeof *a->paths) != 0)) {
        return false;
    }
    for (uint32_t f = 0; f < a->filter_count; ++f) {
        const size_t bytes = a->filters[f].length * sizeof(float);
        if (a->filters[f].length != b->filters[f].length ||
            (bytes && memcmp(a->filters[f].taps, b->filters[f].taps, bytes) != 0)) {
            return false;
        }
    }
    return true;
}

BfStatus bf_deck_play(BfDeck* deck, BfLoaded* loaded, const BfDeckSettings* settings,
                      BfHandOver how, BfError* error)
{
    // However often a filter is reloaded unchanged, no tail is cut for it.
    if (how == BF_HAND_OVER_FADE && deck->loaded &&
        is_same_response(deck->loaded->response, loaded->response)) {
        how = BF_HAND_OVER_SAME;
    }
    const BfStatus status = build_and_offer(deck, loaded->response, settings, how, error);
    if (status != BF_OK) {
        bf_loaded_free(loaded);
        return status;
    }
    bf_loaded_free(deck->loaded);
    deck->loaded = loaded;
    // A warning that this filter does not earn is news again when a later one does.
    if (!deck->state.choice.is_warning) {
        deck->told.reason[0] = '\0';
    }
    return BF_OK;
}

BfStatus bf_deck_silence(BfDeck* deck, BfHandOver how, BfError* error)
{
    const BfStatus status = bf_player_offer(deck->player, NULL, NULL, how, error);
    if (status == BF_OK) {
        bf_loaded_free(deck->loaded);
        deck->loaded = NULL;
        deck->engine = NULL;
        atomic_store(&deck->has_news, false);
        atomic_store(&deck->no_rebuild_before, BF_FOREVER);
    }
    return status;
}

BfStatus bf_deck_replan(BfDeck* deck, const BfDeckSettings* settings, BfError* error)
{
    const BfDeckSettings* now = &deck->settings;
    const bool is_same = settings->backend == now->backend && settings->block == now->block &&
                         settings->latency == now->latency && settings->threads == now->threads &&
                         settings->worker_priority == now->worker_priority;
    if (!deck->loaded || is_same) {
        return BF_OK;
    }
    return build_and_offer(deck, deck->loaded->response, settings, BF_HAND_OVER_SAME, error);
}

static bool wants_rebuild(const BfDeck* deck)
{
    return bf_backend_wants_rebuild(deck->backend) &&
           bf_now() >= atomic_load(&deck->no_rebuild_before);
}

bool bf_deck_wants_service(const BfDeck* deck)
{
    return bf_player_has_retired(deck->player) || atomic_load(&deck->has_news) ||
           bf_player_status(deck->player).stats.failovers != atomic_load(&deck->seen_failovers) ||
           wants_rebuild(deck);
}

static BfStatus rebuild(BfDeck* deck, BfError* error)
{
    const BfResponse* response = deck->loaded->response;
    BfEngine* engine = NULL;
    BfChoice choice;
    const BfStatus status = build(deck, response, &deck->settings, &engine, &choice, error);
    if (status != BF_OK) {
        return status;
    }
    // Each vain try at the device would otherwise swap one CPU engine for its twin.
    if (!choice.on_device && bf_plan_device_share(&deck->state.plan, UINT32_MAX) == 0) {
        bf_engine_free(engine);
        note_choice(deck, &choice);
        return BF_OK;
    }
    return offer(deck, engine, response, &choice, BF_HAND_OVER_SAME, error);
}

static bool tell_of_failover(BfDeck* deck, BfNews* news)
{
    atomic_store(&deck->seen_failovers, bf_player_status(deck->player).stats.failovers);
    const char* failure = deck->engine ? bf_engine_device_failure(deck->engine) : NULL;
    BfChoice* choice = &deck->state.choice;
    if (!failure || !choice->on_device) {
        return false;
    }
    news->is_warning = true;
    snprintf(news->text, sizeof news->text, "%s failed, and the CPU took over: %s", choice->device,
             failure);
    *choice = (BfChoice){.is_warning = true, .device = "CPU"};
    snprintf(choice->reason, sizeof choice->reason, "%s", failure);
    deck->told = *choice;
    atomic_store(&deck->has_news, false);
    return true;
}

static bool tell_of_choice(BfDeck* deck, BfNews* news)
{
    if (!atomic_exchange(&deck->has_news, false)) {
        return false;
    }
    deck->told = deck->state.choice;
    news->is_warning = deck->told.is_warning;
    snprintf(news->text, sizeof news->text, "running on %s: %s", deck->told.device,
             deck->told.reason);
    return true;
}

bool bf_deck_service(BfDeck* deck, BfNews* news)
{
    bf_player_collect(deck->player);
    if (tell_of_failover(deck, news) || tell_of_choice(deck, news)) {
        return true;
    }
    BfError error;
    if (wants_rebuild(deck) && rebuild(deck, &error) != BF_OK) {
        atomic_store(&deck->no_rebuild_before, bf_now() + PAUSE_AFTER_FAILED_REBUILD);
        news->is_warning = true;
        snprintf(news->text, sizeof news->text, "staying on %s: %s", deck->state.choice.device,
                 error.message);
        return true;
    }
    return tell_of_choice(deck, news);
}
