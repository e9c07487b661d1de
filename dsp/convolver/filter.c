#include "dsp/convolver/filter.h"

#include "dsp/base/fork.h"
#include "dsp/base/limits.h"
#include "dsp/base/memory.h"
#include "dsp/base/siblings.h"
#include "dsp/convolver/arguments.h"
#include "dsp/convolver/effects.h"
#include "dsp/filter/crossover.h"
#include "dsp/filter/levels.h"
#include "dsp/load/loader.h"
#include "dsp/load/presets.h"
#include "dsp/load/track_file.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define ENGINE_OVERHEAD ((uint64_t)1 << 19) // what an engine takes beyond its plan's estimate

void bf_filter_describe(BinfoldFilter* filter)
{
    const BfResponse* response = filter->response;
    const BfLoaded* loaded = filter->reading.loaded;
    const BfRig* rig = loaded->scene ? &loaded->scene->rig : NULL;
    filter->info = (BinfoldFilterInfo){
        .size = sizeof filter->info,
        .rate = response->rate,
        .inputs = response->inputs,
        .outputs = response->outputs,
        .length = bf_response_length(response),
        .latency = response->latency,
        .path_count = response->path_count,
        .is_silent = !bf_response_sounding_length(response),
        .has_directions = loaded->scene,
        .turns = bf_as_played(response)->is_routed || response->harmonics,
        .is_for_7_1 = loaded->is_for_7_1,
        .follows_rate = loaded->follows_rate,
        .layouts = loaded->layouts | 1U << BF_LAYOUT_AUTO,
        .kept = {filter->kept[0], filter->kept[1]},
        .gain_db = {filter->values.of[BINFOLD_PARAM_IR_GAIN],
                    filter->values.of[BINFOLD_PARAM_SECOND_GAIN]},
        .match_db = 20 * log10(filter->shaped.match_gain),
        .normalize_db = 20 * log10(filter->shaped.normalize_gain),
        .headroom_db = filter->shaped.headroom_db,
        .aligned_ms = filter->shaped.aligned_ms,
        .is_flipped = filter->shaped.is_flipped,
        .files = loaded->sources,
        .file_count = loaded->source_count,
        .notes = filter->notes ? filter->notes : loaded->notes,
        .note_count = loaded->note_count + bf_filter_is_loud(filter),
        .speakers = rig ? rig->stands : NULL,
        .speaker_count = rig && !rig->is_ambisonic ? rig->count : 0,
        .input_names = loaded->input_names,
        .output_names = loaded->output_names,
        .client_name = loaded->client_name,
        .server_name = loaded->server_name,
    };
    for (const BfResponse* part = response; part;
         part = part->after ? part->after : part->turning) {
        for (uint32_t f = 0; f < part->fir_count; ++f) {
            filter->info.bytes += part->firs[f].length * sizeof(float);
        }
    }
}

BinfoldFilter* bf_filter_new(void)
{
    BinfoldFilter* filter = calloc(1, sizeof *filter);
    if (filter) {
        filter->shaped = (BfShaped){.normalize_gain = 1, .match_gain = 1};
        atomic_init(&filter->references, 1);
        pthread_mutex_init(&filter->cache_lock, NULL);
    }
    return filter;
}

BinfoldFilter* binfold_filter_ref(BinfoldFilter* filter)
{
    if (filter) {
        atomic_fetch_add(&filter->references, 1);
    }
    return filter;
}

void binfold_filter_unref(BinfoldFilter* filter)
{
    if (!filter || atomic_fetch_sub(&filter->references, 1) > 1) {
        return;
    }
    if (!filter->parent) {
        bf_loaded_free(filter->reading.loaded);
        free(filter->reading.steps);
        free(filter->reading.track.waypoints);
    }
    binfold_filter_unref(filter->parent);
    bf_response_free(filter->own);
    free(filter->notes);
    bf_shaping_cache_free(filter->cache);
    pthread_mutex_destroy(&filter->cache_lock);
    free(filter);
}

// --- Reading

const char* binfold_preset_name(size_t index)
{
    size_t count = 0;
    const BfPreset* presets = bf_presets(&count);
    return index < count ? presets[index].name : NULL;
}

BinfoldStep* bf_copy_steps(const BinfoldStep* steps, size_t count)
{
    size_t bytes = count * sizeof *steps + 1;
    for (size_t s = 0; s < count; ++s) {
        bytes += strlen(steps[s].name) + 1;
    }
    BinfoldStep* copy = malloc(bytes);
    char* name = copy ? (char*)(copy + count) : NULL;
    for (size_t s = 0; copy && s < count; ++s) {
        copy[s] = (BinfoldStep){steps[s].kind, name};
        name = stpcpy(name, steps[s].name) + 1;
    }
    return copy;
}

// Loads with the set that the first step's file belongs to in place of it, if it is in one.
static BfStatus load_whole_set(BfLoadRequest request, BfLoaded** loaded, BfError* error)
{
    const BinfoldStep* given = request.steps;
    BfSiblings set;
    if (!request.step_count || given->kind != BINFOLD_STEP_FILE ||
        (request.step_count > 1 && given[1].kind == BINFOLD_STEP_FILE)) {
        return bf_load(&request, loaded, error);
    }
    if (!bf_find_siblings(given->name, &set)) {
        BF_TRY(bf_load(&request, loaded, error));
        BfLoader loader = {&request, .loaded = *loaded};
        bf_note(&loader, "%s: no whole set lies beside it, so it plays alone", given->name);
        return BF_OK;
    }
    request.step_count += set.count - 1;
    BinfoldStep* steps = calloc(request.step_count, sizeof *steps);
    if (!steps) {
        return BF_FAIL_MEMORY(error);
    }
    for (size_t s = 0; s < request.step_count; ++s) {
        steps[s] = s < set.count ? (BinfoldStep){BINFOLD_STEP_FILE, set.paths[s]}
                                 : given[s - set.count + 1];
    }
    request.steps = steps;
    const BfStatus status = bf_load(&request, loaded, error);
    if (status != BF_OK && error && error->step > 1) {
        error->step -= (uint32_t)set.count - 1;
    }
    free(steps);
    return status;
}

static BfStatus read_filter(const BinfoldRequest* asked, const BinfoldValues* values,
                            BfReading* reading, BfError* error)
{
    BfLoadRequest request = bf_reading_of(values);
    request.steps = asked->steps;
    request.step_count = asked->step_count;
    request.speakers = asked->mask;
    request.rate = asked->rate;
    request.inputs = asked->inputs;
    request.outputs = asked->outputs;
    request.head_turns = asked->head_turns || asked->track;
    request.wording = asked->wording;
    request.locate = asked->locate;
    request.locate_context = asked->locate_context;
    request.joins_plainly = asked->joins_plainly;
    for (size_t file = 0; file < 2; ++file) {
        const uint32_t rate = request.met_rates[file] = asked->kept[file].rate;
        BF_TRY(rate ? bf_check_rate(rate, error) : BF_OK);
    }
    if (asked->track) {
        BF_TRY(bf_track_read(asked->track, &reading->track, error));
        request.head = bf_track_at(&reading->track, 0);
    }
    // Between fixed channels, the speakers are the first of the inputs.
    BfRig rig;
    if (request.outputs && request.rig && bf_rig_parse(request.rig, &rig, NULL) == BF_OK &&
        rig.count && rig.count < request.inputs) {
        request.inputs = rig.count;
    }
    if (request.layout.kind != BF_LAYOUT_PACKED) {
        request.layout.packed_inputs = 0;
    } else if (!request.layout.packed_inputs && !(request.layout.packed_inputs = request.inputs)) {
        return BF_FAIL(error, BF_BAD_ARGUMENT, "the packed layout needs the number of inputs");
    }
    BF_TRY(values->of[BINFOLD_PARAM_WHOLE_SET] > 0
               ? load_whole_set(request, &reading->loaded, error)
               : bf_load(&request, &reading->loaded, error));
    if (!asked->joins_plainly && reading->loaded->response->outputs == 2) {
        reading->loaded->response->downmix = reading->loaded->downmix;
    }
    if (asked->outputs) {
        for (BfResponse* part = reading->loaded->response; part; part = part->turning) {
            part->inputs = asked->inputs;
        }
        if (reading->loaded->second) {
            reading->loaded->second->inputs = asked->inputs;
        }
    }
    return BF_OK;
}

BinfoldStatus binfold_filter_load(const BinfoldRequest* request, BinfoldFilter** filter,
                                  BinfoldError* error)
{
    BF_NEED(filter);
    *filter = NULL;
    BinfoldRequest own;
    BF_TAKE_SIZED(own, request);
    request = &own;
    BF_TRY(bf_check_steps(request->steps, request->step_count, error));
    BF_NEED_UP_TO(request->wording, BINFOLD_NAME_CONTROLS);
    BinfoldValues defaults;
    binfold_default_values(&defaults);
    const BinfoldValues* values = request->values ? request->values : &defaults;
    BinfoldFilter* made = bf_filter_new();
    if (!made) {
        return BF_FAIL_MEMORY(error);
    }
    made->reading = (BfReading){.steps = bf_copy_steps(request->steps, request->step_count),
                                .step_count = request->step_count,
                                .wording = request->wording,
                                .counts_all_inputs = request->joins_plainly};
    BfStatus status = made->reading.steps ? bf_check_values(values, BINFOLD_OF_FILE, error)
                                          : BF_FAIL_MEMORY(error);
    if (status == BF_OK) {
        bf_hold_forks();
        status = read_filter(request, values, &made->reading, error);
        bf_allow_forks();
    }
    if (status != BF_OK) {
        binfold_filter_unref(made);
        return status;
    }
    made->response = made->reading.loaded->response;
    for (size_t file = 0; file < 2; ++file) {
        const uint32_t met = made->reading.loaded->met_rates[file];
        made->kept[file] = request->kept[file];
        made->kept[file].rate = met ? met : request->kept[file].rate;
    }
    bf_filter_describe(made);
    *filter = made;
    return BF_OK;
}

BinfoldFilter* bf_filter_of(BfResponse* response)
{
    BinfoldFilter* filter = bf_filter_new();
    if (!filter || !(filter->reading.loaded = calloc(1, sizeof(BfLoaded)))) {
        binfold_filter_unref(filter);
        bf_response_free(response);
        return NULL;
    }
    filter->response = filter->reading.loaded->response = response;
    bf_filter_describe(filter);
    return filter;
}

// --- Facts

const BinfoldFilterInfo* binfold_filter_info(const BinfoldFilter* filter)
{
    return filter ? &filter->info : NULL;
}

BinfoldPath binfold_filter_path(const BinfoldFilter* filter, uint32_t index)
{
    if (!filter || index >= filter->response->path_count) {
        return (BinfoldPath){0};
    }
    const BfResponse* response = filter->response;
    const BfPath path = response->paths[index];
    const BfFir taps = response->firs[path.fir];
    return (BinfoldPath){path.input, path.output, taps.taps, taps.length};
}

uint32_t binfold_filter_peak(const BinfoldFilter* filter)
{
    return filter ? bf_response_peak(filter->response).frame : 0;
}

BinfoldStatus binfold_filter_bands(const BinfoldFilter* filter, BinfoldBand* bands,
                                   BinfoldError* error)
{
    BF_NEED(filter);
    BF_NEED(bands);
    return bf_response_bands(filter->response, bands, error);
}

uint64_t binfold_filter_cost(const BinfoldFilter* filter, uint64_t frames, uint32_t threads)
{
    if (!filter) {
        return 0;
    }
    threads = threads < BF_MAX_THREADS ? threads : BF_MAX_THREADS;
    const BfDimensions dimensions = bf_dimensions_of(bf_as_played(filter->response));
    const BfPlanRequest request = {.frames = frames,
                                   .threads = threads ? threads : bf_core_count()};
    return bf_plan(&dimensions, &request).memory + ENGINE_OVERHEAD;
}
