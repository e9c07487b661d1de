// The way of a load: formats/ reads each file; layout.c or config/ writes a matrix of terms;
// mix.c sums and resamples them into a response; chain.c makes that a step, and series.c joins the
// steps.
#include "dsp/load/load.h"

#include "dsp/base/limits.h"
#include "dsp/base/memory.h"
#include "dsp/base/number.h"
#include "dsp/design/ears.h"
#include "dsp/filter/levels.h"
#include "dsp/load/chain.h"
#include "dsp/load/config/config.h"
#include "dsp/load/directions/directions.h"
#include "dsp/load/formats/table.h"
#include "dsp/load/presets.h"

#include <stdlib.h>

static BfStatus check_request(const BfLoadRequest* request, BfError* error)
{
    BfStatus status = request->rate ? bf_check_rate(request->rate, error) : BF_OK;
    if (status == BF_OK && request->file_rate) {
        status = bf_check_rate(request->file_rate, error);
    }
    if (status != BF_OK) {
        return status;
    }
    if (request->inputs > BF_MAX_CHANNELS || request->outputs > BF_MAX_CHANNELS) {
        return BF_FAIL(error, BF_OVER_LIMIT, "%u channels are over the limit of %u",
                       request->inputs > request->outputs ? request->inputs : request->outputs,
                       BF_MAX_CHANNELS);
    }
    if (request->outputs && !request->inputs) {
        return BF_FAIL(error, BF_BAD_ARGUMENT, "a fixed count of outputs needs one of inputs");
    }
    return BF_OK;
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
        return bf_chain_route(loader, &(BfSound){.channels = 1, .frames = 1, .taps = &taps}, 1,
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
            BF_TRY(bf_locate(loader, name, name, &sounds[count++].file));
        }
    }
    return bf_chain_read(loader, sounds, count, response);
}

static BfStatus load_preset(BfLoader* loader, const char* name, BfResponse** response)
{
    const BfPreset* preset = bf_preset_find(name);
    if (!preset) {
        loader->remedy = BF_REMEDY_PRESET;
        return BF_FAIL(loader->error, BF_BAD_ARGUMENT, "there is no preset '%.100s'", name);
    }
    const BfStatus status =
        bf_config_build(loader, preset->name, NULL, bf_span_of(preset->text), response);
    return bf_loader_blame(loader, status, preset->name);
}

// Appends `preset`, or without one the request's files.
static BfStatus add_step(BfLoader* loader, BfSeries* series, const BfLoadRequest* request,
                         const char* preset)
{
    const BfLoadRequest* outer = loader->request;
    loader->request = request;
    BfResponse* step = NULL;
    const BfStatus status = preset ? load_preset(loader, preset, &step) : load_files(loader, &step);
    loader->request = outer;
    return bf_series_add(loader, series, status, step);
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
        status = add_step(loader, series, &next, NULL);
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
            next = bf_chain_request(loader, series, request->inputs);
            next.outputs = outputs;
            next.file_rate = series->count ? 0 : request->file_rate;
            status = add_step(loader, series, &next, step->name);
            if (file) {
                bf_note(loader, "the preset follows the filter from %s", file->name);
            }
        }
    }
    return status;
}

static bool keeps_ears_apart(const BfResponse* step)
{
    return step->outputs == 2 && step->path_count == 2 &&
           step->paths[0].input == step->paths[0].output &&
           step->paths[1].input == step->paths[1].output;
}

// While the head can turn, what follows the ears stays apart from them. Harmonics are few enough to
// take any other filter in the usual way.
static BfStatus follow_ears(BfLoader* loader, BfSeries* series)
{
    BfResponse* set = series->steps[0];
    bool can_part = bf_can_part_at_ears(set);
    for (uint32_t s = 1; s < series->count; ++s) {
        can_part &= keeps_ears_apart(series->steps[s]);
    }
    if (!can_part && set->is_routed) {
        return BF_FAIL(loader->error, BF_BAD_ARGUMENT,
                       "while the head can turn, what follows a set of directions must be one "
                       "filter for each ear");
    }
    // Filters of one ear may go in any order.
    for (; can_part && series->count > 1; bf_response_free(series->steps[--series->count])) {
        BF_TRY(bf_put_after(set, series->steps[series->count - 1], loader->error));
    }
    return BF_OK;
}

// The request's whole series, which is the caller's to free even after a failure.
static BfStatus load_series(BfLoader* loader, BfResponse** response)
{
    BfSeries series = {0};
    BfStatus status = add_steps(loader, &series);
    const BfResponse* first = status == BF_OK ? series.steps[0] : NULL;
    if (first && series.count > 1) {
        status = follow_ears(loader, &series);
    }
    const uint32_t harmonics = first ? first->harmonics : 0;
    status = bf_series_finish(loader, &series, status, response);
    if (status == BF_OK) {
        (*response)->harmonics = harmonics;
    }
    return status;
}

// The layout and the names in the report stay those of the first filter.
static BfStatus load_second(BfLoader* loader, const BinfoldStep* step)
{
    const BfLoadRequest* request = loader->request;
    BfLoaded* loaded = loader->loaded;
    if (loaded->second) {
        return BF_FAIL(loader->error, BF_BAD_ARGUMENT, "there can be only one second file");
    }
    const BfLoaded first = *loaded;
    loaded->input_names = loaded->output_names = NULL;
    BfLoadRequest second = *request;
    second.steps = &(BinfoldStep){BINFOLD_STEP_FILE, step->name};
    second.step_count = 1;
    second.inputs = loaded->response->inputs;
    second.layout = (BfLayout){0};
    loader->request = &second;
    loader->is_second = true;
    const BfStatus status = load_series(loader, &loaded->second);
    loader->step = step;
    loader->request = request;
    bf_port_names_free(loaded->input_names);
    bf_port_names_free(loaded->output_names);
    loaded->input_names = first.input_names;
    loaded->output_names = first.output_names;
    loaded->layout = first.layout;
    loaded->layouts = first.layouts;
    return status;
}

// The sources from `second` on are the second file's.
static void note_rates(BfLoader* loader, size_t second)
{
    const BfLoaded* loaded = loader->loaded;
    const uint32_t rate = loaded->response->rate;
    uint32_t last_noted = rate;
    for (size_t s = 0; s < loaded->source_count; ++s) {
        const BinfoldFile* source = &loaded->sources[s];
        if (source->channels && !source->rate) {
            // A config's files take their rate from each other.
            const uint32_t met = loaded->met_rates[s >= second];
            const uint32_t stated = bf_source_rate(loaded) ? bf_source_rate(loaded) : rate;
            bf_advise(loader, false, BF_REMEDY_FILE_RATE,
                      "%s gives no sample rate, so %u Hz is assumed", source->path,
                      met ? met : stated);
        } else if (source->rate && source->rate != rate && source->rate != last_noted) {
            bf_note(loader, "resampled from %u to %u Hz", source->rate, rate);
            last_noted = source->rate;
        }
    }
}

static BfStatus load(BfLoader* loader)
{
    const BfLoadRequest* request = loader->request;
    BfStatus status = check_request(request, loader->error);
    if (status == BF_OK) {
        status = load_series(loader, &loader->loaded->response);
    }
    const size_t first_sources = loader->loaded->source_count;
    for (size_t s = 0; status == BF_OK && s < request->step_count; ++s) {
        if (request->steps[s].kind == BINFOLD_STEP_SECOND) {
            status = load_second(loader, &request->steps[s]);
        }
    }
    if (status == BF_OK) {
        loader->step = NULL;
        status = bf_check_scene(loader);
    }
    bf_loader_release(loader, (BfLoaderMark){0});
    if (status != BF_OK) {
        return status;
    }
    note_rates(loader, first_sources);
    return loader->lost_a_note ? BF_FAIL_MEMORY(loader->error) : BF_OK;
}

BfStatus bf_load(const BfLoadRequest* request, BfLoaded** loaded, BfError* error)
{
    BfError unread;
    BfLoader loader = {.request = request,
                       .loaded = calloc(1, sizeof **loaded),
                       .error = error ? error : &unread,
                       .budget = bf_memory_budget()};
    *loaded = NULL;
    if (!loader.loaded) {
        return BF_FAIL_MEMORY(error);
    }
    const BfPlainLocale locale = bf_plain_locale_enter();
    const BfStatus status = load(&loader);
    bf_plain_locale_leave(locale);
    if (status != BF_OK) {
        bf_add_remedy(request->wording, loader.remedy, loader.error);
        loader.error->step = loader.step ? (uint32_t)(loader.step - request->steps) + 1 : 0;
        bf_loaded_free(loader.loaded);
        return status;
    }
    *loaded = loader.loaded;
    return BF_OK;
}

BfStatus bf_load_curve(const char* path, BfCurve* curve, BfError* error)
{
    BfLoader loader = {.request = &(BfLoadRequest){0},
                       .loaded = calloc(1, sizeof(BfLoaded)),
                       .error = error,
                       .budget = bf_memory_budget()};
    BfCurve read = {0};
    const BfPlainLocale locale = bf_plain_locale_enter();
    BfStatus status = loader.loaded
                          ? bf_curve_read(&loader, &(BfLocation){path, .name = path}, &read)
                          : BF_FAIL_MEMORY(error);
    bf_plain_locale_leave(locale);
    *curve = (BfCurve){0};
    if (status == BF_OK && !(curve->points = calloc(read.count, sizeof *read.points))) {
        status = BF_FAIL_MEMORY(error);
    }
    for (; status == BF_OK && curve->count < read.count; ++curve->count) {
        curve->points[curve->count] = read.points[curve->count];
    }
    bf_loader_release(&loader, (BfLoaderMark){0});
    bf_loaded_free(loader.loaded);
    return status;
}

void bf_loaded_free(BfLoaded* loaded)
{
    if (!loaded) {
        return;
    }
    bf_report_go_back(&(BfLoader){.loaded = loaded}, (BfReportMark){0});
    free(loaded->sources);
    free(loaded->notes);
    free(loaded->corrections);
    bf_port_names_free(loaded->input_names);
    bf_port_names_free(loaded->output_names);
    free((char*)loaded->client_name);
    free((char*)loaded->server_name);
    bf_response_free(loaded->response);
    bf_response_free(loaded->second);
    free(loaded->scene);
    free(loaded);
}
