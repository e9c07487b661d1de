#include "dsp/load/config/config.h"

#include "dsp/load/config/designs.h"
#include "dsp/load/config/impulses.h"
#include "dsp/load/mix.h"

static BfStatus add_designed(BfConfig* config, const BfResponse* designed)
{
    BfLoader* loader = config->loader;
    BfMatrix* matrix = config->matrix;
    const BfTerm* terms = bf_terms_of_filters(loader, designed);
    if (!terms) {
        return loader->refusal;
    }
    if (!config->is_declared) {
        matrix->inputs = designed->inputs > matrix->inputs ? designed->inputs : matrix->inputs;
        matrix->outputs = designed->outputs > matrix->outputs ? designed->outputs : matrix->outputs;
    }
    BfStatus status = BF_OK;
    for (uint32_t p = 0; p < designed->path_count && status == BF_OK; ++p) {
        const BfPath path = designed->paths[p];
        if (path.input >= matrix->inputs || path.output >= matrix->outputs) {
            return BF_FAIL(loader->error, BF_BAD_FILE,
                           "the path from input %u to output %u is outside the %u by %u of "
                           "/convolver/new",
                           path.input + 1, path.output + 1, matrix->inputs, matrix->outputs);
        }
        status = bf_matrix_add(loader, matrix, path.input, path.output, terms[path.filter]);
    }
    return status;
}

static bool shares_a_path(const BfMatrix* matrix, const BfResponse* designed)
{
    for (uint32_t p = 0; p < designed->path_count; ++p) {
        if (bf_matrix_entries(matrix, designed->paths[p].input, designed->paths[p].output)) {
            return true;
        }
    }
    return false;
}

static BfStatus run_design(BfConfig* config, BfSpan line, BfDesignTarget target)
{
    BfResponse* designed = NULL;
    BfError warning = {0};
    BfStatus status = bf_design_command(line, target, &designed, &warning, config->loader->error);
    if (status == BF_OK && *warning.message) {
        bf_warn(config->loader, "%s: line %u: %s", config->name, config->matrix->line,
                warning.message);
    }
    if (status == BF_OK && bf_is_graphic_eq(line) && shares_a_path(config->matrix, designed)) {
        bf_warn(config->loader,
                "%s: line %u: the curve is added to its path's other entries, where Equalizer APO "
                "would put it after them",
                config->name, config->matrix->line);
    }
    status = status != BF_OK ? status : add_designed(config, designed);
    bf_response_free(designed);
    return status;
}

// Runs the design commands if there is a `target`, and otherwise all the others.
static BfStatus run_lines(BfConfig* config, BfSpan text, const BfDesignTarget* target)
{
    BfError* error = config->loader->error;
    BfLines lines = {.rest = text};
    for (BfSpan line; bf_lines_next(&lines, &line);) {
        BfWords words = {.rest = line, .error = error};
        if (bf_words_at_end(&words) || bf_span_begins(line, "//") || bf_span_begins(line, ";")) {
            continue;
        }
        if (bf_is_design_command(line) != (target != NULL)) {
            continue;
        }
        config->matrix->line = lines.number;
        const BfStatus status =
            target ? run_design(config, line, *target) : bf_config_run(config, &words);
        if (status != BF_OK) {
            return BF_FAIL(error, status, "line %u: %s", lines.number, error->message);
        }
    }
    return BF_OK;
}

static BfDesignTarget design_target(const BfConfig* config)
{
    const BfLoadRequest* request = config->loader->request;
    const BfMatrix* matrix = config->matrix;
    const uint32_t rate = bf_loader_rate(config->loader);
    if (config->is_declared) {
        return (BfDesignTarget){rate, matrix->inputs, matrix->outputs};
    }
    const uint32_t own_inputs = matrix->inputs ? matrix->inputs : 2;
    return (BfDesignTarget){rate, request->inputs ? request->inputs : own_inputs, request->outputs};
}

// Copies that are surely mistakes, or that jconvolver would read in another way.
static void check_copies(const BfConfig* config)
{
    const BfMatrix* matrix = config->matrix;
    for (uint32_t p = 0; p < matrix->inputs * matrix->outputs; ++p) {
        const BfEntry* newest = bf_matrix_entries(matrix, p / matrix->outputs, p % matrix->outputs);
        for (const BfEntry* entry = newest; entry; entry = entry->next) {
            const BfTerm* term = &entry->term;
            if (term->kind != BF_TERM_COPY) {
                continue;
            }
            if (!bf_matrix_entries(matrix, term->from_input, term->from_output)) {
                bf_warn(config->loader,
                        "%s: line %u: there is nothing to copy from input %u to "
                        "output %u",
                        config->name, entry->line, term->from_input + 1, term->from_output + 1);
            } else if (newest->next) {
                bf_warn(config->loader,
                        "%s: line %u: the copy is added to its path's other "
                        "entries, which jconvolver would drop",
                        config->name, entry->line);
            }
        }
    }
}

static BfStatus settle_inputs(const BfConfig* config)
{
    BfLoader* loader = config->loader;
    BfMatrix* matrix = config->matrix;
    const uint32_t inputs = loader->request->inputs;
    if (!matrix->path_count) {
        return BF_FAIL(loader->error, BF_BAD_FILE, "the config puts no taps on any path");
    }
    if (!inputs || inputs == matrix->inputs || loader->request->outputs) {
        return BF_OK;
    }
    if (config->is_declared || inputs < matrix->inputs) {
        return BF_FAIL(loader->error, BF_BAD_FILE,
                       "the config takes %u input%s, but is given %u channel%s", matrix->inputs,
                       bf_plural(matrix->inputs), inputs, bf_plural(inputs));
    }
    bf_warn(loader, "%s: the config uses only the first %u of the %u inputs", config->name,
            matrix->inputs, inputs);
    matrix->inputs = inputs;
    return BF_OK;
}

static BfStatus read_config(BfLoader* loader, const char* name, bool is_file, BfSpan text,
                            BfMatrix* matrix)
{
    BfConfig config = {.loader = loader, .name = name, .matrix = matrix};
    BfStatus status = bf_finder_open(loader, is_file ? name : NULL, &config.finder);
    status = status != BF_OK ? status
                             : bf_loader_add_source(loader, name, is_file ? "config" : "preset");
    status = status != BF_OK ? status : run_lines(&config, text, NULL);
    bf_finder_close(&config.finder);
    if (status != BF_OK) {
        return status;
    }
    if (!matrix->frame_rate) {
        matrix->frame_rate = loader->request->file_rate;
    }
    if (!matrix->frame_rate && config.counts_frames) {
        bf_note(loader, "%s: no file gives a sample rate, so frames count at %u Hz", name,
                bf_loader_rate(loader));
    }
    // Designs come last: the engine's rate may be that of a file on a later line.
    const BfDesignTarget target = design_target(&config);
    status = run_lines(&config, text, &target);
    if (status != BF_OK) {
        return status;
    }
    check_copies(&config);
    return settle_inputs(&config);
}

BfStatus bf_config_build(BfLoader* loader, const char* name, bool is_file, BfSpan text,
                         BfResponse** response)
{
    BfMatrix matrix = {0};
    const BfStatus status = read_config(loader, name, is_file, text, &matrix);
    return status != BF_OK ? status : bf_mix_fitted(loader, &matrix, response);
}
