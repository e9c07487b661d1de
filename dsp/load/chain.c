#include "dsp/load/chain.h"

#include "dsp/filter/levels.h"
#include "dsp/load/config/config.h"
#include "dsp/load/directions/directions.h"
#include "dsp/load/formats/formats.h"
#include "dsp/load/layout.h"
#include "dsp/load/mix.h"
#include "dsp/load/presets.h"

static void check_rates(BfLoader* loader, const BfSound* sounds, size_t count)
{
    const BfSound* first = NULL;
    for (const BfSound* sound = sounds; sound < sounds + count; ++sound) {
        first = first || !sound->rate ? first : sound;
        if (sound->rate && sound->rate != first->rate) {
            bf_warn(
                loader,
                "%s is at %u Hz and %s at %u Hz, and they are played side by side, as channels; "
                "if they are one filter for each rate, give one name with {rate} in it",
                first->file.path, first->rate, sound->file.path, sound->rate);
            return;
        }
    }
}

static BfStatus load_sounds(BfLoader* loader, const BfSound* sounds, size_t count,
                            BfResponse** response)
{
    check_rates(loader, sounds, count);
    BfMatrix matrix = {.store = count == 1 ? sounds->store : NULL};
    BfStatus status = BF_OK;
    if (bf_has_directions(loader, sounds)) {
        status = bf_place_sounds(loader, sounds, count, response);
    } else {
        status = bf_layout_route(loader, sounds, count, &matrix);
        status = status != BF_OK ? status : bf_mix_fitted(loader, &matrix, response);
    }
    if (status != BF_OK && count > 1) {
        return BF_FAIL(loader->error, status, "%s and %zu more: %s", sounds->file.path, count - 1,
                       loader->error->message);
    }
    return sounds->file.path ? bf_loader_blame(loader, status, sounds->file.path) : status;
}

// Only the files of `sounds` are filled in.
static BfStatus load_located(BfLoader* loader, BfSound* sounds, size_t count, BfResponse** response)
{
    const BfLayout layout = loader->request->layout;
    for (BfSound* sound = sounds; sound < sounds + count; ++sound) {
        sound->most_frames =
            (uint64_t)BF_MAX_TAPS * (layout.kind == BF_LAYOUT_PACKED ? layout.packed_inputs : 1);
        sound->may_be_circle = layout.kind == BF_LAYOUT_AUTO || layout.kind == BF_LAYOUT_CIRCLE;
        bool has_routing = false;
        const BfStatus status =
            bf_format_read(loader, sound, count == 1 ? response : NULL, &has_routing);
        if (status != BF_OK) {
            return status;
        }
        if (has_routing && count > 1) {
            return BF_FAIL(loader->error, BF_BAD_ARGUMENT,
                           "%s: this has its own routing, and cannot stand beside other files",
                           sound->file.path);
        }
        if (has_routing) {
            if (layout.kind != BF_LAYOUT_AUTO) {
                bf_warn(loader, "%s: this has its own routing, so the layout does not apply",
                        sound->file.path);
            }
            return BF_OK;
        }
    }
    return load_sounds(loader, sounds, count, response);
}

// The first of that kind, or null.
static const BinfoldStep* find_step(const BfLoadRequest* request, BinfoldStepKind kind)
{
    for (size_t step = 0; step < request->step_count; ++step) {
        if (request->steps[step].kind == kind) {
            return &request->steps[step];
        }
    }
    return NULL;
}

static BfStatus load_files(BfLoader* loader, BfResponse** response)
{
    const BfLoadRequest* request = loader->request;
    if (!find_step(request, BINFOLD_STEP_FILE)) {
        float unit = 1;
        float* taps = &unit;
        return load_sounds(loader, &(BfSound){.channels = 1, .frames = 1, .taps = &taps}, 1,
                           response);
    }
    BfSound* sounds = bf_loader_take(loader, request->step_count, sizeof *sounds);
    if (!sounds) {
        return loader->refusal;
    }
    size_t count = 0;
    for (size_t s = 0; s < request->step_count; ++s) {
        const char* name = request->steps[s].name;
        if (request->steps[s].kind == BINFOLD_STEP_FILE) {
            const BfStatus status = bf_locate(loader, name, name, &sounds[count++].file);
            if (status != BF_OK) {
                return status;
            }
        }
    }
    return load_located(loader, sounds, count, response);
}

static BfStatus load_preset(BfLoader* loader, const char* name, BfResponse** response)
{
    const BfPreset* preset = bf_preset_find(name);
    if (!preset) {
        loader->remedy = BF_REMEDY_PRESET;
        return BF_FAIL(loader->error, BF_BAD_ARGUMENT, "there is no preset '%.100s'", name);
    }
    const BfStatus status =
        bf_config_build(loader, preset->name, false, bf_span_of(preset->text), response);
    return bf_loader_blame(loader, status, preset->name);
}

// What the step after `series` is asked for. The speakers stay known while the channels stay as
// many.
static BfLoadRequest next_request(const BfLoader* loader, const BfSeries* series, uint32_t inputs)
{
    BfLoadRequest request = *loader->request;
    request.inputs = series->count ? bf_series_width(series) : inputs;
    request.outputs = 0;
    request.layout = (BfLayout){0};
    request.rig = loader->loaded->scene ? NULL : request.rig;
    request.head_turns = false;
    for (uint32_t s = 0; s < series->count; ++s) {
        request.speakers = series->steps[s]->outputs == request.inputs &&
                                   series->steps[s]->inputs == request.inputs
                               ? request.speakers
                               : 0;
    }
    return request;
}

// Appends `file` or `preset`, or with neither the request's files.
static BfStatus add_step(BfLoader* loader, BfSeries* series, const BfLoadRequest* request,
                         const BfLocation* file, const char* preset)
{
    const BfLoadRequest* outer = loader->request;
    const bool outer_follows = loader->follows;
    loader->request = request;
    loader->follows = !preset && (outer_follows || series->count);
    BfResponse* step = NULL;
    const BfStatus status = file     ? load_located(loader, &(BfSound){.file = *file}, 1, &step)
                            : preset ? load_preset(loader, preset, &step)
                                     : load_files(loader, &step);
    loader->request = outer;
    loader->follows = outer_follows;
    return bf_series_add(loader, series, status, step);
}

BfStatus bf_chain_follow(BfLoader* loader, BfSeries* series, uint32_t inputs,
                         const BfLocation* file)
{
    const BfLayout layout = loader->loaded->layout;
    const BfLoadRequest request = next_request(loader, series, inputs);
    const BfStatus status = add_step(loader, series, &request, file, NULL);
    loader->loaded->layout = layout;
    return status;
}

static uint32_t frames_to_peak(const BfSeries* series)
{
    const BfResponse* step = series->steps[series->count - 1];
    const uint32_t peak = bf_response_peak(step).frame;
    return peak > step->latency ? peak - step->latency : 0;
}

static BfStatus add_following(BfLoader* loader, BfSeries* series, const char* name)
{
    // Outputs keep their names through a filter that gives none and keeps their number.
    BfLoaded* loaded = loader->loaded;
    const uint32_t width = bf_series_width(series);
    BinfoldPortName* names = loaded->output_names;
    loaded->output_names = NULL;
    BfLocation file;
    BfStatus status = bf_locate(loader, name, name, &file);
    if (status == BF_OK) {
        status = bf_chain_follow(loader, series, loader->request->inputs, &file);
    }
    if (!loaded->output_names && bf_series_width(series) == width) {
        loaded->output_names = names;
    } else {
        bf_port_names_free(names);
    }
    return status;
}

static BfStatus add_steps(BfLoader* loader, BfSeries* series)
{
    const BfLoadRequest* request = loader->request;
    const BinfoldStep* file = find_step(request, BINFOLD_STEP_FILE);
    const BinfoldStep* preset = find_step(request, BINFOLD_STEP_PRESET);
    const BinfoldStep* then = find_step(request, BINFOLD_STEP_THEN);
    const bool is_series = then || (file && preset);
    BfLoaded* loaded = loader->loaded;
    loaded->is_series |= is_series;
    // Between fixed channels the files and the preset each get the outputs, as they would alone.
    const uint32_t outputs = then ? 0 : request->outputs;
    BfLoadRequest next = *request;
    next.outputs = outputs;
    BfStatus status = BF_OK;
    if (file || !preset || (then && then < preset)) {
        loader->step = file;
        status = add_step(loader, series, &next, NULL, NULL);
        loaded->summed_peaks += status == BF_OK && is_series ? frames_to_peak(series) : 0;
    }
    for (size_t s = 0; status == BF_OK && s < request->step_count; ++s) {
        const BinfoldStep* step = &request->steps[s];
        if (step->kind == BINFOLD_STEP_THEN) {
            loader->step = step;
            status = add_following(loader, series, step->name);
            loaded->summed_peaks += status == BF_OK ? frames_to_peak(series) : 0;
        } else if (step->kind == BINFOLD_STEP_PRESET) {
            loader->step = step;
            next = next_request(loader, series, request->inputs);
            next.outputs = outputs;
            next.file_rate = series->count ? 0 : request->file_rate;
            status = add_step(loader, series, &next, NULL, step->name);
            if (file) {
                bf_note(loader, "the preset follows the filter from %s", file->name);
            }
        }
    }
    return status;
}

BfStatus bf_chain_load(BfLoader* loader, BfResponse** response)
{
    BfSeries series = {0};
    BfStatus status = add_steps(loader, &series);
    if (status == BF_OK && series.steps[0]->is_routed) {
        status = bf_follow_ears(loader, &series);
    }
    const uint32_t harmonics = status == BF_OK ? series.steps[0]->harmonics : 0;
    status = bf_series_finish(loader, &series, status, response);
    if (status == BF_OK) {
        (*response)->harmonics = harmonics;
    }
    return status;
}
