// The way of a load: formats/ reads each file; layout.c or config/ writes a matrix of terms;
// mix.c sums and resamples them into a response; chain.c and series.c put several in series.
#include "dsp/load/load.h"

#include "dsp/base/limits.h"
#include "dsp/base/memory.h"
#include "dsp/base/number.h"
#include "dsp/load/chain.h"
#include "dsp/load/directions/directions.h"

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
    const BfStatus status = bf_chain_load(loader, &loaded->second);
    loader->step = step;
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
        const BinfoldFile* source = &loaded->sources[s];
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
    const BfLoadRequest* request = loader->request;
    BfStatus status = check_request(request, loader->error);
    if (status == BF_OK) {
        status = bf_chain_load(loader, &loader->loaded->response);
    }
    for (size_t s = 0; status == BF_OK && s < request->step_count; ++s) {
        if (request->steps[s].kind == BINFOLD_STEP_SECOND) {
            status = load_second(loader, &request->steps[s]);
        }
    }
    if (status == BF_OK) {
        loader->step = NULL;
        status = bf_check_scene(loader);
    }
    bf_loader_release(loader);
    if (status != BF_OK) {
        return status;
    }
    note_rates(loader);
    return loader->lost_a_note ? (BfStatus)BF_FAIL_MEMORY(loader->error) : BF_OK;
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

void bf_loaded_free(BfLoaded* loaded)
{
    if (!loaded) {
        return;
    }
    for (size_t s = 0; s < loaded->source_count; ++s) {
        free((char*)loaded->sources[s].path);
        free((char*)loaded->sources[s].format);
    }
    for (size_t n = 0; n < loaded->note_count; ++n) {
        free((char*)loaded->notes[n].text);
    }
    free(loaded->sources);
    free(loaded->notes);
    bf_port_names_free(loaded->input_names);
    bf_port_names_free(loaded->output_names);
    free((char*)loaded->client_name);
    free((char*)loaded->server_name);
    bf_response_free(loaded->response);
    bf_response_free(loaded->second);
    free(loaded->scene);
    free(loaded);
}
