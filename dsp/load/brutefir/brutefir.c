// BruteFIR's config. outline.c finds its blocks; channels.c and network.c put them into a pipeline.
#include "dsp/load/brutefir/channels.h"
#include "dsp/load/brutefir/modules.h"
#include "dsp/load/brutefir/network.h"
#include "dsp/load/formats/formats.h"
#include "dsp/load/mix.h"

typedef struct {
    BfBruteOutline outline;
    BfBruteCoeffs coeffs;
    BfBruteSide inputs;
    BfBruteSide outputs;
    BfPipeline pipeline;
} Setup;

static bool is_brutefir(const BfContent* content)
{
    return bf_brute_has_block(content->text);
}

// The rate of the config's taps and delays.
static uint32_t settle_rate(BfLoader* loader, const char* path, uint32_t stated)
{
    const uint32_t given = loader->request->file_rate;
    if (stated && given && given != stated) {
        bf_warn(loader, "%s: the config is for %u Hz, so the given rate of %u Hz does not apply",
                path, stated, given);
    }
    if (stated || given) {
        BfLoaded* loaded = loader->loaded;
        return loaded->sources[loaded->source_count - 1].rate = stated ? stated : given;
    }
    const uint32_t met = bf_loader_meet_rate(loader);
    bf_advise(loader, false, BF_REMEDY_FILE_RATE,
              "%s leaves sampling_rate to BruteFIR's defaults file, so %u Hz is assumed", path,
              met);
    return met;
}

// From all the config's ports to all of them, and at its own rate, so that its delays are whole
// frames and each path is resampled once.
static BfStatus join(BfLoader* loader, Setup* setup, uint32_t rate, BfResponse** whole)
{
    const BfLoadRequest* outer = loader->request;
    const uint32_t engine_rate = bf_loader_rate(loader);
    BfLoadRequest request = *outer;
    request.inputs = request.outputs = 0;
    request.file_rate = setup->outline.rate ? rate : outer->file_rate;
    loader->request = &request;
    loader->rate = rate;
    BfPipeline* pipeline = &setup->pipeline;
    *pipeline = (BfPipeline){loader, .width = setup->inputs.ports};
    BfStatus status = bf_brute_add_side(pipeline, &setup->inputs);
    if (status == BF_OK) {
        status = bf_brute_add_network(&setup->outline, &setup->coeffs, pipeline);
    }
    if (status == BF_OK) {
        status = bf_brute_add_side(pipeline, &setup->outputs);
    }
    status = bf_pipeline_finish(pipeline, status, whole);
    loader->request = outer;
    loader->rate = engine_rate;
    return status;
}

static BfStatus add_paths(BfLoader* loader, const BfResponse* whole, BfMatrix* matrix)
{
    const BfTerm* terms = bf_terms_of_filters(loader, whole);
    if (!terms) {
        return loader->refusal;
    }
    for (uint32_t p = 0; p < whole->path_count; ++p) {
        const BfPath* path = &whole->paths[p];
        BF_TRY(bf_matrix_add(loader, matrix, path->input, path->output, terms[path->fir]));
    }
    return BF_OK;
}

static BfStatus build(BfLoader* loader, const BfContent* content, BfResponse** response)
{
    const char* path = content->file.path;
    Setup* setup = bf_loader_take(loader, 1, sizeof *setup);
    if (!setup) {
        return loader->refusal;
    }
    BfBruteOutline* outline = &setup->outline;
    BF_TRY(bf_finder_open(loader, path, "BruteFIR config", &setup->coeffs.finder));
    BF_TRY(bf_brute_outline(loader, content->text, outline));
    const uint32_t rate = settle_rate(loader, path, outline->rate);
    BF_TRY(bf_brute_check_modules(outline, setup->coeffs.is_equalizer));
    BF_TRY(bf_brute_read_side(outline, BF_BRUTE_INPUT, &setup->inputs));
    BF_TRY(bf_brute_read_side(outline, BF_BRUTE_OUTPUT, &setup->outputs));
    BfMatrix matrix = {setup->inputs.ports, .outputs = setup->outputs.ports};
    BF_TRY(bf_matrix_settle_inputs(loader, &matrix, path, true));
    BfResponse* whole = NULL;
    BfStatus status = join(loader, setup, rate, &whole);
    status = status != BF_OK ? status : add_paths(loader, whole, &matrix);
    bf_response_free(whole);
    return status != BF_OK ? status : bf_mix_fitted(loader, &matrix, response);
}

const BfFormat bf_format_brutefir = {is_brutefir, .build = build};
