#include "dsp/load/config/config.h"

#include "dsp/load/chain.h"
#include "dsp/load/config/section.h"
#include "dsp/load/mix.h"

// The inputs of the config, as far as they are known before its lines are read; or 0.
static uint32_t known_inputs(const BfConfig* config)
{
    return config->declared_inputs ? config->declared_inputs : config->loader->request->inputs;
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
    BfStatus status = bf_section_read(config, lines);
    if (status != BF_OK || !matrix->path_count) {
        return status;
    }
    if (!config->is_first || (loader->follows && !config->declared_inputs)) {
        const uint32_t given = known_inputs(config) ? known_inputs(config) : 2;
        matrix->inputs =
            config->has_fixed_inputs || matrix->inputs > given ? matrix->inputs : given;
        status = bf_matrix_pass_unnamed(
            loader, matrix, config->has_fixed_outputs ? matrix->outputs : BF_MAX_CHANNELS);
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
    if (bf_span_begins(words.rest, "/design/") || bf_span_begins(words.rest, "/impulse/")) {
        return BF_FAIL(words.error, BF_BAD_FILE,
                       "the command that follows /then needs a line of its own");
    }
    BfName name;
    bf_words_name(&words, "the file name", true, &name);
    if (!bf_words_at_end(&words)) {
        bf_words_refuse(&words, "only a file's name may follow /then");
    }
    BfLocation file;
    const BfStatus status =
        words.status != BF_OK ? words.status : bf_finder_locate(&config->finder, &name, &file);
    return status != BF_OK ? status
                           : bf_chain_follow(config->loader, series, known_inputs(config), &file);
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
            config->is_last = !bf_line_is_command(line, "/then");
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

BfStatus bf_config_build(BfLoader* loader, const char* name, bool is_file, BfSpan text,
                         BfResponse** response)
{
    BfMatrix matrix = {0};
    BfSeries series = {0};
    BfConfig config = {.loader = loader, .name = name, .matrix = &matrix};
    BfStatus status = bf_finder_open(loader, name, is_file ? "config" : NULL, &config.finder);
    status = status != BF_OK ? status : add_sections(&config, text, &series);
    if (status == BF_OK && !series.count) {
        status = BF_FAIL(loader->error, BF_BAD_FILE, "the config puts no taps on any path");
    }
    return bf_series_finish(loader, &series, status, response);
}
