// From measured filters to a response at the engine's rate.
#include "dsp/design/fine_delay.h"
#include "dsp/design/taps.h"
#include "dsp/filter/levels.h"
#include "dsp/filter/resample.h"
#include "dsp/filter/spectrum.h"
#include "dsp/load/directions/directions.h"
#include "dsp/spatial/decoder.h"
#include "dsp/spatial/harmonics.h"
#include "dsp/spatial/rotator.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define FAR_DEGREES 15.0 // from a speaker to the nearest measurement

bool bf_measured_allocate(BfLoader* loader, BfMeasured* set)
{
    set->bearings = bf_loader_take(loader, set->count, sizeof *set->bearings);
    set->filters = bf_loader_take(loader, set->count, 2 * sizeof *set->filters);
    return set->bearings && set->filters;
}

// All get one length, so that no turn of the head changes the response's.
static BfStatus pad(BfResponse* response, BfError* error)
{
    uint32_t longest = 1;
    for (uint32_t f = 0; f < response->fir_count; ++f) {
        longest = response->firs[f].length > longest ? response->firs[f].length : longest;
    }
    for (uint32_t f = 0; f < response->fir_count; ++f) {
        BfFir* fir = &response->firs[f];
        float* taps = realloc(fir->taps, longest * sizeof *taps);
        if (!taps) {
            return BF_FAIL_MEMORY(error);
        }
        memset(taps + fir->length, 0, (longest - fir->length) * sizeof *taps);
        *fir = (BfFir){taps, longest};
    }
    return BF_OK;
}

static BfStatus add_filter(BfResponse* response, BfEarFilter ear, uint32_t frames, BfError* error)
{
    BF_TRY(bf_response_add_fir(response, frames, error));
    BfFir* fir = &response->firs[response->fir_count - 1];
    for (uint32_t t = 0; t < frames; ++t) {
        fir->taps[t] = ear.gain * ear.taps[t];
    }
    return ear.delay > 0 ? bf_delay_finely(BF_BORROW(response->rate, fir, 1), ear.delay, error)
                         : BF_OK;
}

// A response with no paths yet, of the `count` filters in `chosen`, or if that is null, of all.
static BfStatus gather(BfLoader* loader, const BfMeasured* set, const uint32_t* chosen,
                       uint32_t count, uint32_t inputs, BfResponse** response)
{
    double delay = 0;
    for (uint32_t f = 0; f < count; ++f) {
        delay = fmax(delay, set->filters[chosen ? chosen[f] : f].delay);
    }
    BF_TRY(bf_loader_reserve(loader, (set->frames + (uint64_t)delay) * count * sizeof(float)));
    BF_TRY(bf_response_new(set->rate, inputs, 2, response, loader->error));
    for (uint32_t f = 0; f < count; ++f) {
        BF_TRY(add_filter(*response, set->filters[chosen ? chosen[f] : f], set->frames,
                          loader->error));
    }
    return pad(*response, loader->error);
}

static BfStatus resample(BfLoader* loader, BfResponse* response)
{
    const uint32_t from = response->rate;
    const uint32_t rate = bf_loader_rate(loader);
    if (from == rate) {
        return BF_OK;
    }
    const uint32_t lower = from < rate ? from : rate;
    const uint32_t ring = bf_resample_ring(lower, rate);
    const double length = ceil((double)response->firs->length * rate / from) + 2.0 * ring;
    BfStatus status = bf_check_length(length, loader->error);
    if (status == BF_OK) {
        status = bf_loader_afford(loader, (uint64_t)length * response->fir_count * sizeof(float));
    }
    for (uint32_t f = 0; f < response->fir_count && status == BF_OK; ++f) {
        const BfFir old = response->firs[f];
        const BfTimedTaps to = {calloc((size_t)length, sizeof(float)), (uint64_t)length,
                                -(int64_t)ring, rate};
        if (!to.taps) {
            return BF_FAIL_MEMORY(loader->error);
        }
        response->firs[f] = (BfFir){to.taps, (uint32_t)length};
        status = bf_resample_add(&(BfTimedTaps){old.taps, old.length, 0, from}, &to, loader->error);
        free(old.taps);
    }
    response->rate = rate;
    status = status != BF_OK ? status : bf_trim_ring(response, ring, lower, loader->error);
    if (response->latency) {
        bf_note(loader, "resampling adds %u frame%s of latency when live", response->latency,
                bf_plural(response->latency));
    }
    return status != BF_OK ? status : pad(response, loader->error);
}

// Owns `scene`. `status` is that of the steps before.
static BfStatus finish(BfLoader* loader, BfStatus status, BfScene* scene, const BfPath* paths,
                       BfResponse* response)
{
    status = status != BF_OK ? status : resample(loader, response);
    for (uint32_t p = 0; p < 2 * scene->rig.count && status == BF_OK; ++p) {
        status = bf_response_add_path(response, paths ? paths[p] : (BfPath){p / 2, p % 2, p},
                                      loader->error);
    }
    for (uint32_t f = 0; status == BF_OK && f < response->fir_count; ++f) {
        if (!isfinite(bf_filter_energy(&response->firs[f]))) {
            status = BF_FAIL(loader->error, BF_BAD_FILE, "a tap is too large for a 32-bit float");
        }
    }
    if (status == BF_OK && !loader->loaded->scene) {
        loader->loaded->scene = scene;
        if (!loader->follows && !loader->is_second) {
            loader->loaded->downmix = bf_rig_downmix(&scene->rig);
        }
    } else {
        free(scene);
    }
    return status;
}

// The filters are for SN3D. A turn mixes only within an order, so it is the same for both levels.
static void fit_to_n3d(BfResponse* response)
{
    for (uint32_t f = 0; f < response->fir_count; ++f) {
        bf_scale_firs(BF_BORROW(response->rate, &response->firs[f], 1),
                      1 / sqrt(2.0 * bf_order_of(f / 2) + 1));
    }
}

static BfStatus finish_ambisonic(BfLoader* loader, BfStatus status, BfScene* scene,
                                 BfResponse* response)
{
    if (status == BF_OK && scene->rig.is_n3d) {
        fit_to_n3d(response);
    }
    if (status == BF_OK && scene->turns) {
        response->harmonics = scene->rig.count;
    } else if (status == BF_OK) {
        status = bf_rotate_filters(response, loader->request->head, loader->error);
    }
    return finish(loader, status, scene, NULL, response);
}

static BfScene* new_scene(const BfLoader* loader, const BfRig* rig, uint32_t count)
{
    BfScene* scene = bf_scene_new(count);
    if (scene) {
        scene->rig = *rig;
        scene->head = loader->request->head;
        scene->turns = loader->request->head_turns;
    }
    return scene;
}

static uint32_t inputs_for(const BfLoader* loader, const BfRig* rig)
{
    return loader->request->inputs ? loader->request->inputs : rig->count;
}

BfStatus bf_place_harmonics(BfLoader* loader, const BfMeasured* set, const BfRig* rig,
                            BfResponse** response)
{
    BfScene* scene = new_scene(loader, rig, 0);
    if (!scene) {
        return BF_FAIL_MEMORY(loader->error);
    }
    const BfStatus status =
        gather(loader, set, NULL, 2 * set->count, inputs_for(loader, rig), response);
    return finish_ambisonic(loader, status, scene, *response);
}

static BfStatus place_decoder(BfLoader* loader, const BfMeasured* set, BfScene* scene,
                              BfResponse** response)
{
    BfResponse* measured = NULL;
    BfStatus status = gather(loader, set, NULL, 2 * set->count, 1, &measured);
    if (status == BF_OK) {
        status =
            bf_response_new(set->rate, inputs_for(loader, &scene->rig), 2, response, loader->error);
    }
    status =
        status != BF_OK ? status : bf_design_decoder(scene, measured, *response, loader->error);
    bf_response_free(measured);
    return finish_ambisonic(loader, status, scene, *response);
}

static void warn_of_gaps(BfLoader* loader, const BfScene* scene, const BfPath* paths)
{
    const BfPose pose = bf_pose_of(loader->request->head);
    for (const BfPath* path = paths; path < paths + 2 * (size_t)scene->rig.count; path += 2) {
        const BinfoldSpeaker stand = scene->rig.stands[path->input];
        const BfVector wanted = bf_seen_from(&pose, bf_direction(stand.azimuth, stand.elevation));
        const double degrees =
            acos(fmin(1, bf_dot(wanted, scene->bearings[path->fir / 2].heard))) * 180 / M_PI;
        if (degrees > FAR_DEGREES + 0.5 && path->fir / 2 < scene->count) {
            bf_warn(loader,
                    "the nearest direction that the set has for input %u is %.0f degrees off",
                    path->input + 1, degrees);
        }
    }
}

// Lists the filters that the paths use, and makes the paths count in that list.
static uint32_t choose_used(BfPath* paths, uint32_t path_count, uint32_t* chosen)
{
    uint32_t count = 0;
    for (BfPath* path = paths; path < paths + path_count; ++path) {
        uint32_t place = 0;
        for (chosen[count] = path->fir; chosen[place] != path->fir;) {
            ++place;
        }
        count += place == count;
        path->fir = place;
    }
    return count;
}

static BfStatus loudness_for(BfLoader* loader, const BfMeasured* set, const BfScene* scene,
                             BfHead head, double* lu)
{
    BfPath paths[2 * BF_MAX_SPEAKERS];
    uint32_t chosen[2 * BF_MAX_SPEAKERS];
    const uint32_t path_count = bf_scene_paths(scene, head, paths);
    const uint32_t count = choose_used(paths, path_count, chosen);
    const BfLoaderMark mark = bf_loader_mark(loader);
    BfResponse* gathered = NULL;
    BfStatus status = gather(loader, set, chosen, count, scene->rig.count, &gathered);
    if (status == BF_OK) {
        BfResponse heard = *gathered;
        heard.paths = paths;
        heard.path_count = path_count;
        status = bf_response_loudness(&heard, true, lu, loader->error);
    }
    bf_response_free(gathered);
    bf_loader_release(loader, mark);
    return status;
}

static BfStatus weigh_front(BfLoader* loader, const BfMeasured* set, BfScene* scene)
{
    const BfHead head = scene->head;
    if (head.yaw == 0 && head.pitch == 0 && head.roll == 0) {
        return BF_OK;
    }
    double turned = 0;
    BF_TRY(loudness_for(loader, set, scene, head, &turned));
    BF_TRY(loudness_for(loader, set, scene, (BfHead){0}, &scene->front_lu));
    scene->front_lu -= turned;
    return BF_OK;
}

BfStatus bf_place_set(BfLoader* loader, const BfMeasured* measured, const BfRig* rig,
                      BfResponse** response)
{
    BfMeasured* set = &(BfMeasured){0};
    *set = *measured;
    BfScene* scene = new_scene(loader, rig, set->count);
    if (!scene) {
        return BF_FAIL_MEMORY(loader->error);
    }
    scene->emitters = set->emitters;
    memcpy(scene->bearings, set->bearings, set->count * sizeof *set->bearings);
    if (rig->is_ambisonic) {
        return place_decoder(loader, set, scene, response);
    }
    for (uint32_t s = 0; s < rig->count; ++s) {
        const BfVector direction = bf_direction(rig->stands[s].azimuth, rig->stands[s].elevation);
        scene->emitter_of[s] = set->is_by_speaker ? s : bf_scene_emitter(scene, direction);
    }
    BfStatus status = bf_lead_bass_round(loader, set, scene);
    BfPath paths[2 * BF_MAX_SPEAKERS];
    uint32_t chosen[2 * BF_MAX_SPEAKERS];
    const uint32_t path_count = bf_scene_paths(scene, loader->request->head, paths);
    warn_of_gaps(loader, scene, paths);
    const uint32_t count = scene->turns ? 2 * set->count : choose_used(paths, path_count, chosen);
    status = status != BF_OK ? status : weigh_front(loader, set, scene);
    if (status == BF_OK) {
        status = gather(loader, set, scene->turns ? NULL : chosen, count, inputs_for(loader, rig),
                        response);
    }
    if (status == BF_OK) {
        (*response)->is_routed = scene->turns;
    }
    return finish(loader, status, scene, paths, *response);
}
