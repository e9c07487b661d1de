// Equalizer APO's configs, which REW and AutoEq write too. Every line follows the one before, on
// the channels that are selected.
#include "dsp/base/speakers.h"
#include "dsp/design/taps.h"
#include "dsp/load/config/designs.h"
#include "dsp/load/formats/apo_filter.h"
#include "dsp/load/formats/formats.h"
#include "dsp/load/mix.h"
#include "dsp/load/series.h"

#include <math.h>
#include <string.h>

typedef struct {
    BfLoader* loader;
    BfSeries series;
    uint32_t channels;
    bool is_selected[BF_MAX_CHANNELS];
    uint32_t devices; // that lines have been set aside for
    // What the lines since the last step have asked for, which becomes one filter.
    BfEqBand bands[BF_MAX_EQ_BANDS];
    size_t band_count;
    double db;
    double delay; // frames
} Chain;

// A line of one of the chain's files.
typedef struct {
    Chain* chain;
    BfFinder* finder;
    const char* path;
    uint32_t number;
    BfSpan whole;
    BfWords words; // after the colon
} Line;

static BfStatus read_text(Chain* chain, const char* path, BfSpan text);

// The selected channels get the terms in turn, and the others pass. A plugin's one input may have
// to go to more channels.
static BfStatus add_step(Chain* chain, const BfTerm* terms, uint32_t count)
{
    BfLoader* loader = chain->loader;
    const uint32_t inputs =
        chain->series.count || !loader->request->inputs ? chain->channels : loader->request->inputs;
    BfMatrix matrix = {.inputs = inputs, .outputs = chain->channels};
    BfStatus status = BF_OK;
    for (uint32_t c = 0, selected = 0; c < chain->channels && status == BF_OK; ++c) {
        const BfTerm term = chain->is_selected[c] ? terms[selected++ % count] : bf_term_dirac(1, 0);
        status = bf_matrix_add(loader, &matrix, c % inputs, c, term);
    }
    BfResponse* step = NULL;
    status = status != BF_OK ? status : bf_mix(loader, &matrix, bf_loader_rate(loader), &step);
    return bf_series_add(loader, &chain->series, status, step);
}

// Frees `design`, which has one filter if `status` is BF_OK.
static BfStatus add_design(Chain* chain, BfStatus status, BfResponse* design)
{
    const BfTerm* term = status != BF_OK ? NULL : bf_terms_of_filters(chain->loader, design);
    bf_response_free(design);
    return status != BF_OK ? status : term ? add_step(chain, term, 1) : chain->loader->refusal;
}

static BfStatus flush(Chain* chain)
{
    BfError* error = chain->loader->error;
    BfResponse* design = NULL;
    BfStatus status = bf_response_new(bf_loader_rate(chain->loader), 1, 1, &design, error);
    status = status != BF_OK ? status
                             : bf_design_parametric(chain->bands, chain->band_count, design, error);
    if (status == BF_OK) {
        bf_scale_firs(design, pow(10, chain->db / 20));
        status = bf_delay_firs(design, chain->delay, error);
    }
    chain->band_count = 0;
    chain->db = chain->delay = 0;
    return add_design(chain, status, design);
}

static BfStatus flush_if_due(Chain* chain)
{
    return chain->band_count || chain->db != 0 || chain->delay > 0 ? flush(chain) : BF_OK;
}

static BfStatus finish(Line* line)
{
    if (!bf_words_at_end(&line->words)) {
        bf_words_refuse(&line->words, "'%.*s' is left over", bf_span_shown(line->words.rest),
                        line->words.rest.begin);
    }
    return line->words.status;
}

static BfStatus run_filter(Line* line)
{
    Chain* chain = line->chain;
    const uint32_t rate = bf_loader_rate(chain->loader);
    BfEqBand band;
    if (!bf_apo_read_filter(&line->words, rate, &band)) {
        return line->words.status;
    }
    // These change nothing far below their frequency.
    const bool acts_above = band.kind == BF_EQ_PEAK || band.kind == BF_EQ_HIGH_SHELF ||
                            band.kind == BF_EQ_LOWPASS || band.kind == BF_EQ_NOTCH;
    if (band.hz >= rate / 2.0) {
        if (!acts_above) {
            return BF_FAIL(line->words.error, BF_BAD_FILE,
                           "%g Hz is not under half the sample rate of %u Hz", band.hz, rate);
        }
        bf_warn(chain->loader,
                "%s: line %u: left out, since %g Hz is not under half the sample rate", line->path,
                line->number, band.hz);
        return BF_OK;
    }
    chain->bands[chain->band_count++] = band;
    return chain->band_count == BF_MAX_EQ_BANDS ? flush(chain) : BF_OK;
}

static BfStatus run_preamp(Line* line)
{
    line->chain->db += bf_apo_read_number(&line->words, "Preamp", -200, 60, "dB");
    return finish(line);
}

static BfStatus run_delay(Line* line)
{
    const double amount = bf_apo_read_number(&line->words, "Delay", 0, 1e7, "");
    if (bf_apo_take(&line->words, "ms")) {
        line->chain->delay += bf_ms_to_frames(amount, bf_loader_rate(line->chain->loader));
    } else if (bf_apo_take(&line->words, "samples")) {
        line->chain->delay += round(amount);
    } else {
        bf_words_refuse(&line->words, "the delay must be in ms or in samples");
    }
    return finish(line);
}

// The channel of that name or number, or BF_MAX_CHANNELS if the audio has none.
static uint32_t channel_named(const Chain* chain, BfSpan name)
{
    // Where the audio has only side or only back speakers, either name means them.
    static const struct {
        const char* name;
        BfSpeaker speakers[2];
    } names[] = {
        {"L", {BF_FL, BF_FL}},     {"R", {BF_FR, BF_FR}},     {"C", {BF_FC, BF_FC}},
        {"LFE", {BF_LFE, BF_LFE}}, {"SUB", {BF_LFE, BF_LFE}}, {"RC", {BF_BC, BF_BC}},
        {"RL", {BF_BL, BF_SL}},    {"RR", {BF_BR, BF_SR}},    {"SL", {BF_SL, BF_BL}},
        {"SR", {BF_SR, BF_BR}},
    };
    const BfLoadRequest* request = chain->loader->request;
    double number = 0;
    if (bf_span_number(name, &number) && number >= 1 && number <= chain->channels) {
        return (uint32_t)number - 1;
    }
    for (size_t n = 0; n < sizeof names / sizeof *names; ++n) {
        for (uint32_t k = 0; bf_span_is(name, names[n].name) && k < 2 * chain->channels; ++k) {
            if (bf_likely_speaker(request->speakers, request->inputs, k % chain->channels) ==
                names[n].speakers[k / chain->channels]) {
                return k % chain->channels;
            }
        }
    }
    return BF_MAX_CHANNELS;
}

static BfStatus run_channel(Line* line)
{
    Chain* chain = line->chain;
    const BfStatus status = flush_if_due(chain);
    memset(chain->is_selected, false, sizeof chain->is_selected);
    while (!bf_words_at_end(&line->words)) {
        for (BfSpan word = bf_words_next(&line->words); word.begin < word.end;) {
            const BfSpan name = bf_span_split(&word, ',');
            const uint32_t channel = channel_named(chain, name);
            if (bf_span_is(name, "all")) {
                memset(chain->is_selected, true, sizeof chain->is_selected);
            } else if (channel < BF_MAX_CHANNELS) {
                chain->is_selected[channel] = true;
            } else {
                bf_warn(chain->loader, "%s: line %u: there is no channel '%.*s' among the %u",
                        line->path, line->number, bf_span_shown(name), name.begin, chain->channels);
            }
        }
    }
    return status;
}

static BfStatus run_graphic_eq(Line* line)
{
    Chain* chain = line->chain;
    const BfDesignTarget target = {bf_loader_rate(chain->loader), 1, 1, .finder = line->finder};
    BfDesigned designed;
    const BfStatus status = bf_design_command(line->whole, target, &designed, line->words.error);
    if (status == BF_OK && *designed.warning.message) {
        bf_warn(chain->loader, "%s: line %u: %s", line->path, line->number,
                designed.warning.message);
    }
    return add_design(chain, status, designed.response);
}

static BfStatus run_convolution(Line* line)
{
    BfName name;
    bf_words_name(&line->words, "the file name", true, &name);
    const BfSound* sound = NULL;
    BF_TRY(finish(line));
    BF_TRY(bf_finder_get(line->finder, &name, &sound));
    BF_TRY(bf_check_length((double)sound->frames, line->words.error));
    BfTerm* terms = bf_loader_take(line->chain->loader, sound->channels, sizeof *terms);
    for (uint32_t c = 0; terms && c < sound->channels; ++c) {
        terms[c] = (BfTerm){.rate = sound->rate,
                            .length = (uint32_t)sound->frames,
                            .gain = 1,
                            .taps = sound->taps[c]};
    }
    return terms ? add_step(line->chain, terms, sound->channels) : line->chain->loader->refusal;
}

// The file starts with this one's selection, which comes back after it.
static BfStatus run_include(Line* line)
{
    Chain* chain = line->chain;
    BfLoader* loader = chain->loader;
    BfName name;
    bf_words_name(&line->words, "the file name", true, &name);
    BfLocation file;
    BfStatus status = finish(line);
    status = status != BF_OK ? status : bf_finder_locate(line->finder, &name, &file);
    if (status != BF_OK) {
        return status;
    }
    bool was_selected[BF_MAX_CHANNELS];
    memcpy(was_selected, chain->is_selected, sizeof was_selected);
    BfSpan text;
    BfNesting nesting;
    status = bf_format_read_text(loader, file.path, &text);
    status = status != BF_OK ? status : bf_enter_config(loader, &file, &nesting);
    if (status == BF_OK) {
        status = read_text(chain, file.path, text);
        bf_leave_config(loader);
    }
    if (status == BF_OK && memcmp(was_selected, chain->is_selected, sizeof was_selected) != 0) {
        status = flush_if_due(chain);
        memcpy(chain->is_selected, was_selected, sizeof was_selected);
    }
    return bf_loader_blame(loader, status, file.path);
}

static BfStatus run_device(Line* line)
{
    if (!bf_span_is(line->words.rest, "all") && ++line->chain->devices > 1) {
        return BF_FAIL(line->words.error, BF_BAD_FILE,
                       "the file has filters for several devices; keep only those of one");
    }
    return BF_OK;
}

static BfStatus ignore(Line* line)
{
    (void)line;
    return BF_OK;
}

static BfStatus refuse(Line* line)
{
    const BfSpan name = bf_span_split(&line->whole, ':');
    return BF_FAIL(
        line->words.error, BF_BAD_FILE,
        "Equalizer APO's '%.*s:' cannot be read; remove it, or do its work in a config with /then",
        bf_span_shown(name), name.begin);
}

typedef BfStatus Command(Line* line);

// Null for a line that is no command. "Filter" may have a number.
static Command* command_of(BfSpan line)
{
    static const struct {
        const char* name;
        Command* run;
    } commands[] = {
        {"Filter", run_filter},
        {"Preamp", run_preamp},
        {"Delay", run_delay},
        {"Channel", run_channel},
        {"GraphicEQ", run_graphic_eq},
        {"Convolution", run_convolution},
        {"Include", run_include},
        {"Device", run_device},
        {"Stage", ignore},
        {"Copy", refuse},
        {"If", refuse},
        {"Eval", refuse},
        {"VSTPlugin", refuse},
        {"LoudnessCorrection", refuse},
    };
    if (!bf_span_has(line, ':')) {
        return NULL;
    }
    BfSpan name = bf_span_split(&line, ':');
    while (bf_span_begins(name, "Filter") && bf_is_digit(bf_span_trim(name).end[-1])) {
        name.end = bf_span_trim(name).end - 1;
    }
    for (size_t c = 0; c < sizeof commands / sizeof *commands; ++c) {
        if (bf_span_is(bf_span_trim(name), commands[c].name)) {
            return commands[c].run;
        }
    }
    return NULL;
}

// As a filter's line is, and a title or a note is not.
static bool is_switched(BfSpan line)
{
    bf_span_split(&line, ':');
    const BfSpan state = bf_words_next(&(BfWords){.rest = bf_span_trim(line)});
    return bf_span_is(state, "ON") || bf_span_is(state, "OFF");
}

// Equalizer APO passes over what it does not know, and REW writes its notes above the filters.
static BfStatus pass_over(Line* line, bool is_above)
{
    const BfSpan text = line->whole;
    if ((bf_span_after(text, " Fc ") &&
         (!is_above || !bf_span_has(text, ':') || is_switched(text))) ||
        bf_span_begins(text, "/design/") || bf_span_begins(text, "/impulse/")) {
        return BF_FAIL(line->words.error, BF_BAD_FILE,
                       "'%.*s' is not one of Equalizer APO's commands", bf_span_shown(text),
                       text.begin);
    }
    if (!is_above && bf_span_begins_number(text)) {
        return BF_FAIL(
            line->words.error, BF_BAD_FILE,
            "taps follow Equalizer APO's commands; if those are only a title, put a # before each");
    }
    if (!is_above) {
        bf_warn(line->chain->loader, "%s: line %u: '%.*s' is not a command, and is ignored",
                line->path, line->number, bf_span_shown(text), text.begin);
    }
    return BF_OK;
}

static BfStatus read_text(Chain* chain, const char* path, BfSpan text)
{
    BfError* error = chain->loader->error;
    BfFinder finder;
    BfStatus status = bf_finder_open(chain->loader, path, "Equalizer APO config", &finder);
    BfLines lines = {.rest = text};
    bool is_above = true;
    for (BfSpan whole; status == BF_OK && bf_lines_next(&lines, &whole);) {
        Line line = {chain, &finder, path, lines.number, whole, {.rest = whole, .error = error}};
        if (bf_words_at_end(&line.words) || bf_span_begins(whole, "//") ||
            bf_span_begins(whole, "*") || bf_span_begins(whole, ";")) {
            continue;
        }
        Command* run = command_of(whole);
        bf_span_split(&line.words.rest, ':');
        line.words.rest = bf_span_trim(line.words.rest);
        status = run ? run(&line) : pass_over(&line, is_above);
        is_above &= !run;
        if (status != BF_OK) {
            bf_error_set(error, "line %u: %s", lines.number, error->message);
        }
    }
    return status;
}

// A table of taps may have a title such as "Channel: left". GraphicEQ alone is left to the configs,
// where it has options.
static bool is_apo(const BfContent* content)
{
    bool has_command = false;
    bool has_numbers = false;
    BfLines lines = {.rest = content->text};
    for (BfSpan line; bf_lines_next(&lines, &line);) {
        Command* run = command_of(line);
        if (run == run_filter && is_switched(line) && bf_span_after(line, " Fc")) {
            return true;
        }
        has_numbers |= bf_span_begins_number(line) || bf_span_begins(line, "b0");
        has_command |= run && run != run_graphic_eq;
    }
    return has_command && !has_numbers && !bf_format_array.probe(content);
}

static BfStatus build(BfLoader* loader, const BfContent* content, BfResponse** response)
{
    const BfLoadRequest* request = loader->request;
    Chain chain = {.loader = loader, .channels = request->inputs ? request->inputs : 2};
    chain.channels = chain.channels == 1 && request->outputs ? request->outputs : chain.channels;
    memset(chain.is_selected, true, sizeof chain.is_selected);
    BfStatus status = read_text(&chain, content->file.path, content->text);
    if (status == BF_OK) {
        status = chain.series.count ? flush_if_due(&chain) : flush(&chain);
    }
    return bf_series_finish(loader, &chain.series, status, response);
}

const BfFormat bf_format_apo = {is_apo, .build = build};
