#include "dsp/load/config/config.h"

#include "dsp/load/chain.h"
#include "dsp/load/config/cuts.h"
#include "dsp/load/config/designs.h"
#include "dsp/load/config/file_line.h"
#include "dsp/load/formats/formats.h"
#include "dsp/load/mix.h"

// --- The lines of a config from one /then to the next, which add up.

static BfStatus add_designed(BfConfig* config, const BfDesigned* designed)
{
    const BfResponse* response = designed->response;
    const BfTerm* terms = bf_terms_of_filters(config->loader, response);
    if (!terms) {
        return config->loader->refusal;
    }
    for (uint32_t p = 0; p < response->path_count; ++p) {
        const BfPath path = response->paths[p];
        BfTerm term = terms[path.fir];
        term.role = designed->role;
        term.band = designed->bands[path.fir <= BF_MAX_EDGES ? path.fir : 0];
        BF_TRY(bf_config_add_path(config, path.input, path.output, term));
    }
    return BF_OK;
}

static BfStatus run_design(BfConfig* config, BfSpan line, BfDesignTarget target)
{
    BfDesigned designed;
    BfStatus status = bf_design_command(line, target, &designed, config->loader->error);
    if (status == BF_OK && *designed.warning.message) {
        bf_warn(config->loader, "%s: line %u: %s", config->name, config->matrix->line,
                designed.warning.message);
    }
    status = status != BF_OK ? status : add_designed(config, &designed);
    bf_response_free(designed.response);
    return status;
}

// Whether the line's first word is `name`.
static bool is_command(BfSpan line, const char* name)
{
    return bf_span_is(bf_words_next(&(BfWords){.rest = line}), name);
}

// Runs the design commands if there is a `target`, and otherwise all the others. Both need /cd and
// /file.
static BfStatus run_lines(BfConfig* config, BfLines lines, const BfDesignTarget* target)
{
    BfError* error = config->loader->error;
    for (BfSpan line; bf_lines_next(&lines, &line);) {
        BfWords words = {.rest = line, .error = error};
        const bool is_design = bf_is_design_command(line);
        if (bf_words_at_end(&words) || bf_span_begins(line, "//") || bf_span_begins(line, ";") ||
            (is_design != (target != NULL) && !is_command(line, "/cd") &&
             !is_command(line, "/file"))) {
            continue;
        }
        config->matrix->line = lines.number;
        const BfStatus status = is_command(line, "/file") ? bf_config_run_file(config, line, target)
                                : is_design && target     ? run_design(config, line, *target)
                                                          : bf_config_run(config, &words);
        if (status != BF_OK) {
            return BF_FAIL(error, status, "line %u: %s", lines.number, error->message);
        }
    }
    return BF_OK;
}

static BfDesignTarget design_target(BfConfig* config)
{
    const BfLoadRequest* request = config->loader->request;
    const BfMatrix* matrix = config->matrix;
    BfDesignTarget target = {.rate = bf_loader_rate(config->loader),
                             .inputs = matrix->inputs ? matrix->inputs : 2,
                             .finder = &config->finder};
    if (!config->has_fixed_inputs && request->inputs) {
        target.inputs = request->inputs;
    }
    target.is_in_series = !config->is_first || !config->is_last || config->loader->follows;
    if (config->is_last) {
        target.outputs = config->has_fixed_outputs ? matrix->outputs : request->outputs;
    }
    return target;
}

// Null if the path has no copy of one with entries.
static BfEntry* newest_copy(const BfMatrix* matrix, BfEntry* entry)
{
    while (entry && !(entry->term.kind == BF_TERM_COPY &&
                      bf_matrix_entries(matrix, entry->term.from_input, entry->term.from_output))) {
        entry = entry->next;
    }
    return entry;
}

// In jconvolver a copy is all that its path holds, whatever comes before it or after.
static void let_copies_replace(const BfConfig* config)
{
    BfMatrix* matrix = config->matrix;
    for (uint32_t p = 0; p < matrix->inputs * BF_MAX_CHANNELS; ++p) {
        BfEntry** row = matrix->rows[p / BF_MAX_CHANNELS];
        BfEntry* copy = row ? newest_copy(matrix, row[p % BF_MAX_CHANNELS]) : NULL;
        if (copy && row[p % BF_MAX_CHANNELS]->next) {
            bf_note(config->loader,
                    "%s: line %u: the copy replaces its path's other entries, as in jconvolver",
                    config->name, copy->line);
            row[p % BF_MAX_CHANNELS] = copy;
            copy->next = NULL;
        }
    }
}

static void warn_of_empty_copies(const BfConfig* config)
{
    const BfMatrix* matrix = config->matrix;
    for (uint32_t p = 0; p < matrix->inputs * BF_MAX_CHANNELS; ++p) {
        const BfEntry* entry = bf_matrix_entries(matrix, p / BF_MAX_CHANNELS, p % BF_MAX_CHANNELS);
        for (; entry; entry = entry->next) {
            const BfTerm* term = &entry->term;
            if (term->kind == BF_TERM_COPY &&
                !bf_matrix_entries(matrix, term->from_input, term->from_output)) {
                bf_warn(config->loader,
                        "%s: line %u: there is nothing to copy from input %u to output %u",
                        config->name, entry->line, term->from_input + 1, term->from_output + 1);
            }
        }
    }
}

// Writes the lines' terms into the config's matrix.
static BfStatus read_section(BfConfig* config, BfLines lines)
{
    BfLoader* loader = config->loader;
    BfMatrix* matrix = config->matrix;
    const char* folder = config->finder.folder;
    BF_TRY(run_lines(config, lines, NULL));
    let_copies_replace(config);
    if (!matrix->frame_rate) {
        matrix->frame_rate = loader->request->file_rate;
    }
    if (!matrix->frame_rate && config->counts_frames) {
        bf_note(loader, "%s: no file gives a sample rate, so frames count at %u Hz", config->name,
                bf_loader_rate(loader));
    }
    // Designs come last: the engine's rate may be that of a file on a later line.
    const BfDesignTarget target = design_target(config);
    config->finder.folder = folder;
    BF_TRY(run_lines(config, lines, &target));
    warn_of_empty_copies(config);
    return bf_check_cuts(matrix, loader->error);
}

// --- The sections, which follow each other.

// The inputs of the config, as far as they are known before its lines are read; or 0.
static uint32_t known_inputs(const BfConfig* config)
{
    return config->declared_inputs ? config->declared_inputs : config->loader->request->inputs;
}

// After a crossover, the output of an input's number may be any driver's.
static BfStatus pass_unnamed(BfConfig* config)
{
    BfMatrix* matrix = config->matrix;
    const uint32_t outputs = config->has_fixed_outputs ? matrix->outputs : BF_MAX_CHANNELS;
    const uint32_t line = bf_crossover_line(matrix);
    const uint32_t channel = bf_matrix_first_unnamed(matrix, outputs);
    if (line && channel) {
        return BF_FAIL(config->loader->error, BF_BAD_FILE,
                       "line %u: this step is a crossover, but no line of it names channel %u, "
                       "which would reach output %u unfiltered; give it a line, such as "
                       "/design/delay 0 in=%u out=%u to pass it, with gain=-200 to silence it",
                       line, channel, channel, channel, channel);
    }
    return bf_matrix_pass_unnamed(config->loader, matrix, outputs);
}

// A section with no paths is no step.
static BfStatus add_section(BfConfig* config, BfLines lines, BfSeries* series)
{
    BfLoader* loader = config->loader;
    BfMatrix* matrix = config->matrix;
    *matrix = (BfMatrix){.frame_rate = matrix->frame_rate, .inputs = bf_series_width(series)};
    if (!series->count && (loader->follows || config->declared_inputs)) {
        matrix->inputs = known_inputs(config);
    }
    config->has_fixed_inputs = matrix->inputs != 0;
    config->has_fixed_outputs = config->is_last && config->declared_outputs;
    matrix->outputs = config->has_fixed_outputs ? config->declared_outputs : 0;
    BfStatus status = read_section(config, lines);
    if (status != BF_OK || !matrix->path_count) {
        return status;
    }
    if (!config->is_first || (loader->follows && !config->declared_inputs)) {
        const uint32_t given = known_inputs(config) ? known_inputs(config) : 2;
        matrix->inputs =
            config->has_fixed_inputs || matrix->inputs > given ? matrix->inputs : given;
        status = pass_unnamed(config);
    }
    if (status == BF_OK && !series->count) {
        status = bf_matrix_settle_inputs(loader, matrix, config->name, config->declared_inputs);
    }
    BfResponse* step = NULL;
    if (status == BF_OK) {
        status = config->is_last && !series->count
                     ? bf_mix_fitted(loader, matrix, &step)
                     : bf_mix(loader, matrix, bf_loader_rate(loader), &step);
    }
    return bf_series_add(loader, series, status, step);
}

// "/then FILE" puts a whole filter in series.
static BfStatus run_then(BfConfig* config, BfSpan line, BfSeries* series)
{
    BfWords words = {.rest = line, .error = config->loader->error};
    bf_words_next(&words);
    if (bf_words_at_end(&words)) {
        return BF_OK;
    }
    if (bf_span_begins(words.rest, "/design/") || bf_span_begins(words.rest, "/impulse/") ||
        is_command(words.rest, "/file")) {
        return BF_FAIL(words.error, BF_BAD_FILE,
                       "the command that follows /then needs a line of its own");
    }
    BfName name;
    bf_words_name(&words, "the file name", true, &name);
    if (!bf_words_at_end(&words)) {
        bf_words_refuse(&words, "only a file's name may follow /then");
    }
    BfLocation file;
    BF_TRY(words.status != BF_OK ? words.status : bf_finder_locate(&config->finder, &name, &file));
    return bf_chain_follow(config->loader, series, known_inputs(config), &file);
}

static BfStatus add_sections(BfConfig* config, BfSpan text, BfSeries* series)
{
    BfError* error = config->loader->error;
    BfLines lines = {.rest = text};
    for (config->is_first = true;; config->is_first = false) {
        BfLines section = lines;
        BfSpan line;
        config->is_last = true;
        while (config->is_last && bf_lines_next(&lines, &line)) {
            config->is_last = !is_command(line, "/then");
        }
        section.rest.end = config->is_last ? text.end : line.begin;
        BfStatus status = add_section(config, section, series);
        if (status != BF_OK || config->is_last) {
            return status;
        }
        status = run_then(config, line, series);
        if (status != BF_OK) {
            return BF_FAIL(error, status, "line %u: %s", lines.number, error->message);
        }
    }
}

BfStatus bf_config_build(BfLoader* loader, const char* name, const char* format, BfSpan text,
                         BfResponse** response)
{
    BfMatrix matrix = {0};
    BfSeries series = {0};
    BfConfig config = {.loader = loader, .name = name, .matrix = &matrix};
    BfStatus status = bf_finder_open(loader, name, format, &config.finder);
    status = status != BF_OK ? status : add_sections(&config, text, &series);
    if (status == BF_OK && !series.count) {
        status = BF_FAIL(loader->error, BF_BAD_FILE, "the config puts no taps on any path");
    }
    return bf_series_finish(loader, &series, status, response);
}

// --- A config as the format of a file.

// By any line, not the first, so that a config with a stray line gets a config's message.
static bool is_config(const BfContent* content)
{
    static const char* const commands[] = {"/convolver/", "/impulse/", "/design/", "/input/",
                                           "/output/",    "/jack/",    "/then",    "/file "};
    bool has_curve = false;
    BfLines lines = {.rest = content->text};
    for (BfSpan line; bf_lines_next(&lines, &line);) {
        for (size_t c = 0; bf_span_begins(line, "/") && c < sizeof commands / sizeof *commands;
             ++c) {
            if (bf_span_begins(line, commands[c])) {
                return true;
            }
        }
        has_curve |= bf_span_begins(line, "GraphicEQ:");
    }
    return has_curve && !bf_format_apo.probe(content);
}

static BfStatus build(BfLoader* loader, const BfContent* content, BfResponse** response)
{
    return bf_config_build(loader, content->file.path, "config", content->text, response);
}

const BfFormat bf_format_config = {is_config, .build = build};
