// The way of a load: formats/ reads each file; layout.c or config/ writes a matrix of terms;
// mix.c sums and resamples them into a response; bf_apply_shaping() shapes it.
#include "dsp/load/load.h"

#include "dsp/base/memory.h"
#include "dsp/design/shaping.h"
#include "dsp/filter/levels.h"
#include "dsp/load/config/config.h"
#include "dsp/load/formats/formats.h"
#include "dsp/load/layout.h"
#include "dsp/load/mix.h"
#include "dsp/load/presets.h"
#include "dsp/load/series.h"

#include <locale.h>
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
    const BfLayout layout = request->layout;
    if (layout.kind > BF_LAYOUT_PACKED || request->raw_format > BF_RAW_S32LE ||
        (layout.kind == BF_LAYOUT_PACKED &&
         (layout.packed_inputs < 1 || layout.packed_inputs > BF_MAX_CHANNELS))) {
        return BF_FAIL(error, BF_BAD_ARGUMENT, "there is no such layout or raw format");
    }
    if (request->outputs && !request->inputs) {
        return BF_FAIL(error, BF_BAD_ARGUMENT, "a fixed count of outputs needs one of inputs");
    }
    return BF_OK;
}

static BfStatus load_sounds(BfLoader* loader, const BfSound* sounds, size_t count,
                            BfResponse** response)
{
    BfMatrix matrix = {0};
    BfStatus status = bf_layout_route(loader, sounds, count, &matrix);
    status = status != BF_OK ? status : bf_mix_fitted(loader, &matrix, response);
    if (status != BF_OK && count > 1) {
        return BF_FAIL(loader->error, status, "%.400s and %zu more: %s", sounds->path, count - 1,
                       loader->error->message);
    }
    return sounds->path ? bf_loader_blame(loader, status, sounds->path) : status;
}

static BfStatus load_files(BfLoader* loader, BfResponse** response)
{
    const BfLoadRequest* request = loader->request;
    BfSound* sounds = bf_loader_take(loader, request->file_count, sizeof *sounds);
    if (!sounds) {
        return loader->refusal;
    }
    const uint64_t filters_in_a_channel =
        request->layout.kind == BF_LAYOUT_PACKED ? request->layout.packed_inputs : 1;
    for (size_t f = 0; f < request->file_count; ++f) {
        const char* path = request->files[f];
        sounds[f] = (BfSound){.path = path, .most_frames = BF_MAX_TAPS * filters_in_a_channel};
        bool has_routing = false;
        const BfStatus status = bf_format_read(
            loader, &sounds[f], request->file_count == 1 ? response : NULL, &has_routing);
        if (status != BF_OK) {
            return status;
        }
        if (has_routing && request->file_count > 1) {
            return BF_FAIL(
                loader->error, BF_BAD_ARGUMENT,
                "%.400s: a config has its own routing, and cannot stand beside other files", path);
        }
        if (has_routing) {
            if (request->layout.kind != BF_LAYOUT_AUTO) {
                bf_warn(loader, "%s: a config has its own routing, so the layout does not apply",
                        path);
            }
            return BF_OK;
        }
    }
    return load_sounds(loader, sounds, request->file_count, response);
}

static BfStatus load_preset(BfLoader* loader, BfResponse** response)
{
    const BfPreset* preset = bf_preset_find(loader->request->preset);
    if (!preset) {
        loader->remedy = BF_REMEDY_PRESET;
        return BF_FAIL(loader->error, BF_BAD_ARGUMENT, "there is no preset '%.100s'",
                       loader->request->preset);
    }
    const BfStatus status =
        bf_config_build(loader, preset->name, false, bf_span_of(preset->text), response);
    return bf_loader_blame(loader, status, preset->name);
}

// A latency at the peak means the files' peak, which the preset would hide. `*declared` becomes
// that many frames at the engine's rate.
static BfStatus load_files_then_preset(BfLoader* loader, BfResponse** response, uint32_t* declared)
{
    const BfLoadRequest* request = loader->request;
    BfResponse* first = NULL;
    BfResponse* second = NULL;
    BfMatrix matrix = {0};
    BfStatus status = load_files(loader, &first);
    if (status == BF_OK && first) {
        if (*declared == BF_LATENCY_AT_PEAK) {
            const uint32_t peak = bf_response_peak(first).frame;
            *declared = peak > first->latency ? peak - first->latency : 0;
        }
        const BfLoadRequest after = {.preset = request->preset,
                                     .rate = first->rate,
                                     .inputs = first->outputs,
                                     .outputs = request->outputs};
        loader->request = &after;
        status = load_preset(loader, &second);
        loader->request = request;
    }
    status = status != BF_OK ? status : bf_series(loader, first, second, &matrix);
    status = status != BF_OK ? status : bf_mix(loader, &matrix, bf_loader_rate(loader), response);
    bf_note(loader, "the preset follows the filter from %s", request->files[0]);
    bf_response_free(first);
    bf_response_free(second);
    return status;
}

static BfStatus load_response(BfLoader* loader, BfResponse** response, uint32_t* declared)
{
    const BfLoadRequest* request = loader->request;
    if (request->file_count) {
        return request->preset ? load_files_then_preset(loader, response, declared)
                               : load_files(loader, response);
    }
    if (request->preset) {
        return load_preset(loader, response);
    }
    float unit = 1;
    float* taps = &unit;
    return load_sounds(loader, &(BfSound){.channels = 1, .frames = 1, .taps = &taps}, 1, response);
}

// The layout in the report stays that of the first filter.
static BfStatus load_second(BfLoader* loader)
{
    const BfLoadRequest* request = loader->request;
    BfLoaded* loaded = loader->loaded;
    const BfLayout layout = loaded->layout;
    BfLoadRequest second = *request;
    second.files = &request->second_file;
    second.file_count = 1;
    second.rate = loaded->response->rate;
    second.inputs = loaded->response->inputs;
    second.layout = (BfLayout){0};
    loader->request = &second;
    const BfStatus status = load_files(loader, &loaded->second);
    loader->request = request;
    loaded->layout = layout;
    return status;
}

static void note_rates(BfLoader* loader)
{
    const BfLoaded* loaded = loader->loaded;
    const uint32_t rate = loaded->response->rate;
    // A config's files take their rate from each other; files side by side take the engine's.
    const bool is_config = loaded->layout.kind == BF_LAYOUT_AUTO;
    const uint32_t assumed = is_config && bf_source_rate(loaded) ? bf_source_rate(loaded) : rate;
    uint32_t last_noted = rate;
    for (size_t s = 0; s < loaded->source_count; ++s) {
        const BfSource* source = &loaded->sources[s];
        if (source->channels && !source->rate) {
            bf_advise(loader, false, BF_REMEDY_FILE_RATE,
                      "%s gives no sample rate, so %u Hz is assumed", source->path, assumed);
        } else if (source->rate && source->rate != rate && source->rate != last_noted) {
            bf_note(loader, "resampled from %u to %u Hz", source->rate, rate);
            last_noted = source->rate;
        }
    }
}

static BfStatus load(BfLoader* loader)
{
    BfLoaded* loaded = loader->loaded;
    BfStatus status = check_request(loader->request, loader->error);
    BfShaping shaping = loader->request->shaping;
    const bool is_at_peak = shaping.filter_latency == BF_LATENCY_AT_PEAK;
    status = status != BF_OK ? status
                             : load_response(loader, &loaded->response, &shaping.filter_latency);
    if (status == BF_OK && loader->request->second_file) {
        status = load_second(loader);
    }
    bf_loader_release(loader);
    if (status != BF_OK) {
        return status;
    }
    note_rates(loader);
    if (loader->lost_a_note) {
        return BF_FAIL_MEMORY(loader->error);
    }
    loaded->source_length = bf_response_length(loaded->response);
    if (loader->request->defers_shaping) {
        loaded->shaped = (BfShaped){.normalize_gain = 1, .match_gain = 1};
        return BF_OK;
    }
    const BfShapingContext context = {loaded->second, is_at_peak ? 0 : bf_source_rate(loaded),
                                      NULL};
    status = bf_apply_shaping(loaded->response, &shaping, &context, &loaded->shaped, loader->error);
    bf_response_free(loaded->second);
    loaded->second = NULL;
    return status;
}

BfStatus bf_load(const BfLoadRequest* request, BfLoaded** loaded, BfError* error)
{
    BfError unread;
    BfLoader loader = {.request = request,
                       .loaded = calloc(1, sizeof **loaded),
                       .error = error ? error : &unread,
                       .budget = bf_memory_budget()};
    *loaded = NULL;
    // For this thread only, so that case and the numbers in messages do not depend on the host.
    locale_t plain = loader.loaded ? newlocale(LC_ALL_MASK, "C", NULL) : NULL;
    if (!plain) {
        free(loader.loaded);
        return BF_FAIL_MEMORY(error);
    }
    locale_t previous = uselocale(plain);
    const BfStatus status = load(&loader);
    uselocale(previous);
    freelocale(plain);
    if (status != BF_OK) {
        bf_loader_add_remedy(&loader, loader.remedy, loader.error);
        bf_loaded_free(loader.loaded);
        return status;
    }
    *loaded = loader.loaded;
    return BF_OK;
}
