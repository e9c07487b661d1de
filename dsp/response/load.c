#include "dsp/response/load.h"

#include "dsp/base/memory.h"
#include "dsp/response/layout.h"
#include "dsp/response/mix.h"
#include "dsp/response/source.h"

#include <stdlib.h>

static BfStatus load(BfLoader* loader)
{
    const BfLoadRequest* request = loader->request;
    BfMatrix matrix = {0};
    const size_t count = request->file_count ? request->file_count : 1;
    BfSound* sounds = bf_loader_take(loader, count, sizeof *sounds);
    if (!sounds) {
        return loader->refusal;
    }
    float unit = 1;
    float* taps = &unit;
    sounds[0] = (BfSound){.channels = 1, .frames = 1, .taps = &taps};
    BfStatus status = BF_OK;
    for (size_t f = 0; f < request->file_count && !status; ++f) {
        sounds[f] = (BfSound){.path = request->files[f], .most_frames = UINT32_MAX};
        status = bf_source_read(loader, &sounds[f]);
    }
    status = status ? status : bf_layout_route(loader, sounds, count, &matrix);
    status = status ? status : bf_matrix_fit(loader, &matrix);
    const uint32_t rate = request->rate ? request->rate : sounds[0].rate ? sounds[0].rate : 48000;
    return status ? status : bf_mix(loader, &matrix, rate);
}

BfStatus bf_load(const BfLoadRequest* request, BfLoaded** loaded, BfError* error)
{
    BfError own;
    BfLoader loader = {.request = request,
                       .loaded = calloc(1, sizeof **loaded),
                       .error = error ? error : &own,
                       .budget = bf_memory_budget()};
    *loaded = NULL;
    const BfStatus status = loader.loaded ? load(&loader) : (BfStatus)BF_FAIL_MEMORY(error);
    bf_loader_release(&loader);
    if (status) {
        bf_loaded_free(loader.loaded);
        return status;
    }
    loader.loaded->normalize_gain = 1;
    loader.loaded->source_length = bf_response_length(loader.loaded->response);
    *loaded = loader.loaded;
    return BF_OK;
}

void bf_loaded_free(BfLoaded* loaded)
{
    if (!loaded) {
        return;
    }
    for (size_t s = 0; s < loaded->source_count; ++s) {
        free(loaded->sources[s].path);
        free(loaded->sources[s].format);
    }
    for (size_t n = 0; n < loaded->note_count; ++n) {
        free(loaded->notes[n].text);
    }
    free(loaded->sources);
    free(loaded->notes);
    bf_response_free(loaded->response);
    free(loaded);
}
