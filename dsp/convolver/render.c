#include "dsp/convolver/render.h"

#include "dsp/base/clock.h"
#include "dsp/player/array.h"

#include <stdio.h>

#define MOMENT (BF_SECOND / 20) // for which a pass into an array goes on in one call

void bf_describe_engine(const BfChoice* choice, const BfPlan* plan, uint32_t latency,
                        BinfoldEngineInfo* info)
{
    *info = (BinfoldEngineInfo){.is_warning = choice->is_warning,
                                .on_device = choice->on_device,
                                .is_gpu = choice->is_gpu,
                                .block = plan ? plan->block : 0,
                                .latency = latency};
    snprintf(info->device, sizeof info->device, "%s", choice->device);
    snprintf(info->reason, sizeof info->reason, "%s", choice->reason);
}

BfStatus bf_build_offline(Binfold* convolver, const BinfoldFilter* filter,
                          const BinfoldValues* values, BfError* error)
{
    const BinfoldConfig* config = &convolver->config;
    BfOfflineSide* offline = &convolver->offline;
    BfEngine* engine = NULL;
    BfChoice choice = {.device = "direct sum", .reason = "the direct sum was asked for"};
    if (filter && !config->is_direct) {
        BfBuildRequest request = bf_engine_of(values);
        request.block = config->block;
        request.frames = config->frames;
        const BfResponse* played = bf_as_played(filter->response);
        request.reach = bf_least_reach(played);
        BF_TRY(bf_backend_build(offline->backend, played, &request, &engine, &choice, error));
    }
    binfold_render_end(convolver);
    bf_engine_free(offline->engine);
    offline->engine = engine;
    offline->is_used = false;
    convolver->report = (BinfoldEngineInfo){0};
    if (filter) {
        bf_aim(&offline->aimed, filter->response, NULL, NULL);
        bf_describe_engine(&choice, engine ? bf_engine_plan(engine) : NULL, 0, &convolver->report);
    }
    return BF_OK;
}

static BfStatus check_pass(const BinfoldPass* pass, const BinfoldFilterInfo* filter, BfError* error)
{
    if (!pass->read == !pass->input) {
        return BF_FAIL(error, BF_BAD_ARGUMENT, "a pass needs either `read` or `input`");
    }
    BF_TRY(pass->input ? bf_array_check(pass->input, filter->inputs, "input", error) : BF_OK);
    return pass->output ? bf_array_check(pass->output, filter->outputs, "output", error) : BF_OK;
}

BinfoldStatus binfold_render_begin(Binfold* convolver, const BinfoldPass* pass,
                                   BinfoldExtent* extent, BinfoldError* error)
{
    BinfoldPass own;
    BF_TAKE_SIZED(own, pass);
    pass = &own;
    BF_NEED(extent);
    BF_TRY(bf_check_usable(convolver, error));
    BfOfflineSide* offline = &convolver->offline;
    const BinfoldFilter* filter = convolver->slots->held.filter;
    if (convolver->builder || !filter) {
        return BF_FAIL(error, BF_BAD_ARGUMENT, "a render needs an offline convolver with a filter");
    }
    BF_TRY(check_pass(pass, &filter->info, error));
    const BfScene* scene = filter->reading.loaded->scene;
    const BfTrack* track = filter->reading.track.count ? &filter->reading.track : NULL;
    if (track && (!offline->engine || !convolver->config.block)) {
        return BF_FAIL(error, BF_BAD_ARGUMENT, "a track needs an engine with a block");
    }
    if (track && (!scene || !scene->turns)) {
        return BF_FAIL(error, BF_BAD_ARGUMENT,
                       "a track needs a filter that begins with a set of directions, or with "
                       "ambisonic harmonics");
    }
    BinfoldValues defaults;
    binfold_default_values(&defaults);
    const BinfoldValues* mix = pass->mix ? pass->mix : &defaults;
    if (!isfinite(bf_gain_of(mix, BINFOLD_PARAM_WET) + bf_gain_of(mix, BINFOLD_PARAM_DRY))) {
        return BF_FAIL(error, BF_BAD_ARGUMENT, "the mix has a level that is not a number of dB");
    }
    const bool is_enabled = mix->of[BINFOLD_PARAM_ENABLED] > 0;
    const BfOfflineRequest request = {
        .response = filter->response,
        .engine = offline->engine,
        .track = track,
        .scene = scene,
        .aimed = &offline->aimed,
        .read = pass->read,
        .source = pass->context,
        .input = pass->input ? *pass->input : (BinfoldArray){0},
        .output = pass->output ? *pass->output : (BinfoldArray){0},
        .wet = is_enabled ? bf_gain_of(mix, BINFOLD_PARAM_WET) : 0,
        .dry = is_enabled ? bf_gain_of(mix, BINFOLD_PARAM_DRY) : 1,
        .ceiling = bf_ceiling_level(mix->of[BINFOLD_PARAM_CEILING]),
        .block = convolver->config.block,
        .no_tail = pass->no_tail,
        .is_checked = pass->is_checked,
    };
    binfold_render_end(convolver);
    if (offline->is_used && offline->engine) {
        bf_engine_reset(offline->engine);
    }
    offline->is_used = true;
    const BfStatus status = bf_offline_init(&offline->pass, &request, error);
    *extent = (BinfoldExtent){offline->pass.tail, offline->pass.chunk_frames};
    if (status != BF_OK) {
        binfold_render_end(convolver);
    }
    return status;
}

BinfoldStatus binfold_render_next(Binfold* convolver, BinfoldChunk* chunk, BinfoldError* error)
{
    BfError unread;
    error = error ? error : &unread;
    BF_NEED(chunk);
    BF_TRY(bf_check_usable(convolver, error));
    BfOffline* pass = &convolver->offline.pass;
    if (!pass->planes) {
        return BF_FAIL(error, BF_BAD_ARGUMENT, "no render has begun");
    }
    BfStatus status = bf_offline_next(pass, chunk, error);
    BinfoldChunk more = *chunk;
    for (const uint64_t until = bf_now() + MOMENT;
         status == BF_OK && !more.samples && more.frames && bf_now() < until;) {
        status = bf_offline_next(pass, &more, error);
        chunk->frames += more.frames;
    }
    if (status != BF_OK) {
        binfold_render_end(convolver);
    }
    return status;
}

void binfold_render_end(Binfold* convolver)
{
    if (bf_is_usable(convolver)) {
        bf_offline_destroy(&convolver->offline.pass);
    }
}
