// The way of a load: formats/ reads each file; layout.c or config/ writes a matrix of terms;
// mix.c sums and resamples them into a response; chain.c and series.c put several in series;
// bf_apply_shaping() shapes it.
#include "dsp/load/load.h"

#include "dsp/base/limits.h"
#include "dsp/base/memory.h"
#include "dsp/design/shaping.h"
#include "dsp/load/chain.h"
#include "dsp/load/directions/directions.h"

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
    if (layout.kind >= BF_LAYOUT_COUNT || request->raw_format >= BF_RAW_COUNT ||
        (layout.kind == BF_LAYOUT_PACKED &&
         (layout.packed_inputs < 1 || layout.packed_inputs > BF_MAX_CHANNELS))) {
        return BF_FAIL(error, BF_BAD_ARGUMENT, "there is no such layout or raw format");
    }
    if (request->then_before_preset > request->then_count) {
        return BF_FAIL(error, BF_BAD_ARGUMENT, "the preset's place is past the end of the series");
    }
    if (request->outputs && !request->inputs) {
        return BF_FAIL(error, BF_BAD_ARGUMENT, "a fixed count of outputs needs one of inputs");
    }
    return BF_OK;
}

// The layout and the names in the report stay those of the first filter.
static BfStatus load_second(BfLoader* loader)
{
    const BfLoadRequest* request = loader->request;
    BfLoaded* loaded = loader->loaded;
    const BfLoaded first = *loaded;
    loaded->input_names = loaded->output_names = NULL;
    BfLoadRequest second = *request;
    second.files = &request->second_file;
    second.file_count = 1;
    second.preset = NULL;
    second.then_count = 0;
    second.inputs = loaded->response->inputs;
    second.layout = (BfLayout){0};
    loader->request = &second;
    const BfStatus status = bf_chain_load(loader, &loaded->second, NULL);
    loader->request = request;
    bf_port_names_free(loaded->input_names);
    bf_port_names_free(loaded->output_names);
    loaded->input_names = first.input_names;
    loaded->output_names = first.output_names;
    loaded->layout = first.layout;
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
    // In a series, one step would hide the peak of another.
    const BfLoadRequest* request = loader->request;
    const bool sums_peaks =
        is_at_peak && (request->then_count || (request->file_count && request->preset));
    shaping.filter_latency = sums_peaks ? 0 : shaping.filter_latency;
    status = status != BF_OK ? status
                             : bf_chain_load(loader, &loaded->response,
                                             sums_peaks ? &shaping.filter_latency : NULL);
    if (status == BF_OK && loader->request->second_file) {
        status = load_second(loader);
    }
    status = status != BF_OK ? status : bf_check_scene(loader);
    bf_loader_release(loader);
    if (status != BF_OK) {
        return status;
    }
    note_rates(loader);
    if (loader->lost_a_note) {
        return BF_FAIL_MEMORY(loader->error);
    }
    loaded->source_length = bf_response_length(loaded->response);
    loaded->remedies = request->remedies;
    if (request->defers_shaping) {
        loaded->shaped = (BfShaped){.normalize_gain = 1, .match_gain = 1};
        return BF_OK;
    }
    const BfShapingContext context = {loaded->second, is_at_peak ? 0 : bf_source_rate(loaded),
                                      NULL};
    status = bf_apply_shaping(loaded->response, &shaping, &context, &loaded->shaped, loader->error);
    bf_response_free(loaded->second);
    loaded->second = NULL;
    return status != BF_OK ? status : bf_warn_of_loudness(loaded, loader->error);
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
        bf_add_remedy(request->remedies, loader.remedy, loader.error);
        bf_loaded_free(loader.loaded);
        return status;
    }
    *loaded = loader.loaded;
    return BF_OK;
}
