// A convolver's life, and what any thread may ask of it.
#include "dsp/base/limits.h"
#include "dsp/convolver/rounds.h"
#include "dsp/convolver/slots.h"
#include "dsp/cpu/workers.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MOST_SLOTS 1024U

const char* binfold_version(void)
{
    return BF_VERSION;
}

static BfStatus check_config(const BinfoldConfig* config, BfError* error)
{
    BF_NEED_UP_TO(config->mode, BINFOLD_EXPORT);
    if (config->block > BF_MAX_CALL) {
        return BF_FAIL(error, BF_OVER_LIMIT, "a block of %u frames is over the limit of %u",
                       config->block, BF_MAX_CALL);
    }
    if (config->inputs - 1 >= BF_MAX_CHANNELS || config->outputs - 1 >= BF_MAX_CHANNELS) {
        return BF_FAIL(error, BF_OVER_LIMIT, "a convolver has 1 to %u inputs and outputs",
                       BF_MAX_CHANNELS);
    }
    if (config->slots - 1 >= (config->mode == BINFOLD_OFFLINE ? 1 : MOST_SLOTS)) {
        return BF_FAIL(error, BF_OVER_LIMIT, "a convolver has 1 to %u slots, and offline one",
                       MOST_SLOTS);
    }
    return bf_check_rate(config->rate, error);
}

static void free_parts(Binfold* convolver)
{
    binfold_render_end(convolver);
    bf_engine_free(convolver->offline.engine);
    bf_backend_free(convolver->offline.backend);
    for (BfSlotState* slot = convolver->slots; slot < convolver->slots + convolver->config.slots;
         ++slot) {
        bf_spare_clear(&slot->spare);
        binfold_filter_unref(slot->held.filter);
        binfold_filter_unref(slot->held.source);
    }
    bf_player_clear(&convolver->player);
    bf_builder_free(convolver->builder);
    free(convolver->steps);
    pthread_mutex_destroy(&convolver->changing);
    pthread_mutex_destroy(&convolver->building);
    pthread_mutex_destroy(&convolver->reporting);
    free(convolver);
}

static void destroy(void* context)
{
    const BinfoldHooks hooks = ((Binfold*)context)->config.hooks;
    free_parts(context);
    if (hooks.release) {
        hooks.release(hooks.context);
    }
}

static bool start_live(Binfold* convolver)
{
    const BinfoldConfig* config = &convolver->config;
    BfAudioSide* audio = &convolver->audio;
    convolver->is_live = true;
    audio->mode = BINFOLD_LIVE;
    audio->next_mode = config->mode;
    audio->controls.rate = config->rate;
    audio->controls.is_checked = bf_is_checked(convolver);
    audio->mix = convolver->shared;
    bf_controls_reset(&audio->controls, &convolver->shared);
    bf_exchange_init(&convolver->to_rounds.exchange);
    bf_exchange_init(&convolver->to_audio.exchange);
    atomic_init(&convolver->block, config->block ? config->block : 256);
    convolver->client = (BfThreadsClient){bf_serve, destroy, .context = convolver};
    return bf_player_init(&convolver->player, config->rate, config->inputs, config->outputs) &&
           (convolver->builder = bf_builder_new(&convolver->player, config->device)) &&
           bf_threads_join(&convolver->client);
}

BinfoldStatus binfold_new(const BinfoldConfig* config, Binfold** convolver, BinfoldError* error)
{
    BF_NEED(convolver);
    *convolver = NULL;
    BinfoldConfig own;
    BF_TAKE_SIZED(own, config);
    config = &own;
    BF_TRY(check_config(config, error));
    void* memory = NULL;
    const size_t size = sizeof(Binfold) + config->slots * sizeof(BfSlotState);
    if (posix_memalign(&memory, alignof(Binfold), size) != 0) {
        return BF_FAIL_MEMORY(error);
    }
    Binfold* made = memset(memory, 0, size);
    made->config = *config;
    made->forks = bf_forks;
    made->changing = (pthread_mutex_t)PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
    made->building = made->reporting = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    binfold_default_values(&made->shared);
    for (uint32_t s = 0; s < config->slots; ++s) {
        made->slots[s].held.wanted = made->slots[s].held.played = made->shared;
    }
    if (config->mode == BINFOLD_OFFLINE ? !(made->offline.backend = bf_backend_new(config->device))
                                        : !start_live(made)) {
        free_parts(made);
        return BF_FAIL(error, BF_NO_MEMORY, "out of memory or threads");
    }
    *convolver = made;
    return BF_OK;
}

void binfold_free(Binfold* convolver)
{
    if (bf_is_live(convolver)) {
        bf_threads_leave(&convolver->client);
    } else if (bf_is_usable(convolver)) {
        destroy(convolver);
    }
}

static BfStatus check_live(const Binfold* convolver, BfError* error)
{
    BF_TRY(bf_check_usable(convolver, error));
    return convolver->is_live
               ? BF_OK
               : BF_FAIL(error, BF_BAD_ARGUMENT, "offline, each pass has its mix, and no trims");
}

// To wake a thread would cost more than a turn does, unless that has to wait for a device.
BinfoldStatus binfold_mix(Binfold* convolver, const BinfoldValues* values, BinfoldError* error)
{
    BF_TRY(check_live(convolver, error));
    BF_TRY(bf_check_values(values, BINFOLD_OF_MIX, error));
    bf_pass_on_mix(convolver, values);
    bf_pass_on_head(convolver, values);
    bool is_turned = false;
    if (pthread_mutex_trylock(&convolver->building) == 0) {
        if ((is_turned = !convolver->report.on_device)) {
            bf_follow_head(convolver);
        }
        pthread_mutex_unlock(&convolver->building);
    }
    if (!is_turned) {
        binfold_wake(convolver);
    }
    return BF_OK;
}

BinfoldStatus binfold_set_trim(Binfold* convolver, uint32_t output, BinfoldTrim trim,
                               BinfoldError* error)
{
    BF_TRY(check_live(convolver, error));
    return bf_player_set_trim(&convolver->player, output, trim, error);
}

void binfold_fill_engine_info(Binfold* convolver, BinfoldEngineInfo* info)
{
    BinfoldEngineInfo own = {0};
    if (bf_is_usable(convolver)) {
        pthread_mutex_lock(&convolver->reporting);
        own = convolver->report;
        pthread_mutex_unlock(&convolver->reporting);
        const BfEngine* engine = convolver->offline.engine;
        if (engine && bf_engine_device_failure(engine)) {
            snprintf(own.failure, sizeof own.failure, "%s", bf_engine_device_failure(engine));
        }
    }
    bf_give_sized(info, &own, sizeof own);
}

BF_WARM void binfold_fill_state(const Binfold* convolver, BinfoldState* state)
{
    BinfoldState own = {0};
    if (bf_is_live(convolver)) {
        own = bf_player_status(&convolver->player);
        own.is_loading = atomic_load_explicit(&convolver->is_loading, memory_order_relaxed);
        own.load += atomic_load_explicit(&convolver->round_load, memory_order_relaxed);
    } else if (bf_is_usable(convolver)) {
        const BfEngine* engine = convolver->offline.engine;
        own.limited = convolver->offline.pass.ceiling.limited;
        own.device_jobs = engine ? bf_engine_stats(engine).device_jobs : 0;
    }
    bf_give_sized(state, &own, sizeof own);
}

void binfold_set_metering(Binfold* convolver, bool is_on)
{
    if (bf_is_live(convolver)) {
        bf_player_set_metering(&convolver->player, is_on);
    }
}

BinfoldMeter binfold_take_meter(Binfold* convolver, uint32_t channel)
{
    return bf_is_live(convolver) && channel < BF_MAX_CHANNELS
               ? bf_player_take_meter(&convolver->player, channel)
               : (BinfoldMeter){0};
}

void binfold_set_promoter(int (*promote)(int priority))
{
    bf_workers_set_promoter(promote);
}
