#include "dsp/load/config/file_line.h"

#include "dsp/design/taps.h"
#include "dsp/load/config/arguments.h"

#include <math.h>
#include <string.h>

#define COMMAND "/file"

typedef struct {
    BfName name;
    BfLineOptions options;
    uint32_t channel; // from 1, or 0
    uint32_t rate;    // or 0
    BfRawFormat format;
} FileLine;

static BfRawFormat read_format(BfArguments* arguments)
{
    BfSpan word;
    if (!bf_read_word(arguments, "format", &word)) {
        return BF_RAW_UNKNOWN;
    }
    for (BfRawFormat format = BF_RAW_F32LE; format < BF_RAW_CURVE; ++format) {
        if (bf_span_is(word, bf_raw_format_name(format))) {
            return format;
        }
    }
    bf_words_refuse(&arguments->values,
                    "format must be f32le, f64le, s16le, s24le, s24le4 or s32le, not \"%.*s\"",
                    bf_span_shown(word), word.begin);
    return BF_RAW_UNKNOWN;
}

// Only a quoted name may have an = in it.
static BfStatus parse(BfSpan text, FileLine* line, BfError* error)
{
    BfWords words = {bf_span_skip(text, strlen(COMMAND)), .error = error};
    const bool is_quoted = bf_span_begins(words.rest, "\"") || bf_span_begins(words.rest, "'");
    if (is_quoted) {
        bf_words_name(&words, "the file name", false, &line->name);
    }
    BfArguments arguments = bf_arguments_start(COMMAND, words);
    if (!is_quoted) {
        bf_words_name(&arguments.values, "the file name", true, &line->name);
    }
    if (!bf_words_at_end(&arguments.values)) {
        bf_arguments_refuse_form(&arguments, "FILE");
    }
    line->options = bf_read_line_options(&arguments);
    line->channel =
        (uint32_t)bf_read_option(&arguments, (BfQuantity){"channel", 1, BF_MAX_CHANNELS, NULL}, 0);
    line->rate = (uint32_t)bf_read_option(&arguments,
                                          (BfQuantity){"rate", BF_MIN_RATE, BF_MAX_RATE, NULL}, 0);
    line->format = read_format(&arguments);
    return bf_arguments_finish(&arguments);
}

static BfStatus read_sound(BfConfig* config, const FileLine* line, const BfSound** sound)
{
    BfLoader* loader = config->loader;
    const BfLoadRequest* outer = loader->request;
    BfLoadRequest request = *outer;
    request.file_rate = line->rate ? line->rate : request.file_rate;
    request.raw_format = line->format ? line->format : request.raw_format;
    loader->request = &request;
    const BfStatus status = bf_finder_get(&config->finder, &line->name, sound);
    loader->request = outer;
    BF_TRY(status);
    if (line->channel > (*sound)->channels) {
        return BF_FAIL(loader->error, BF_BAD_FILE, "%s has %u channel%s, so there is no channel %u",
                       (*sound)->file.path, (*sound)->channels, bf_plural((*sound)->channels),
                       line->channel);
    }
    config->matrix->frame_rate =
        config->matrix->frame_rate ? config->matrix->frame_rate : (*sound)->rate;
    return bf_check_length((double)(*sound)->frames, loader->error);
}

static BfStatus add_paths(BfConfig* config, const FileLine* line, const BfSound* sound,
                          const BfDesignTarget* target)
{
    BfLoader* loader = config->loader;
    const BfLineOptions* options = &line->options;
    const uint32_t channels = line->channel ? 1 : sound->channels;
    const uint32_t inputs = target->inputs;
    if (channels > 1 && (options->in || (inputs > 1 && channels != inputs))) {
        return BF_FAIL(
            loader->error, BF_BAD_FILE,
            "%s has %u channels; choose one with channel=, or let /then FILE lay them out",
            sound->file.path, channels);
    }
    const uint32_t stated = sound->rate ? sound->rate : line->rate;
    const uint32_t others = config->matrix->frame_rate;
    BfTerm term = {.role =
                       options->is_inverted || options->is_added ? BF_ROLE_ADDED : BF_ROLE_FILTER,
                   .band = {.is_inverted = options->is_inverted, .is_added = options->is_added},
                   .rate = stated   ? stated
                           : others ? others
                                    : bf_loader_meet_rate(loader),
                   .length = (uint32_t)sound->frames,
                   .gain = options->gain};
    const double delay = bf_ms_to_frames(options->delay_ms, term.rate);
    BF_TRY(bf_check_length(delay + term.length, loader->error));
    term.delay = (uint32_t)delay;
    const uint32_t spread = inputs > 1 ? inputs : channels > 1 ? channels : target->outputs;
    for (uint32_t o = 0; o < (options->in || !spread ? 1 : spread); ++o) {
        term.taps = sound->taps[line->channel ? line->channel - 1 : o % channels];
        BF_TRY(bf_config_add_path(config, options->in ? options->in - 1 : o % inputs,
                                  options->in ? options->out - 1 : o, term));
    }
    return BF_OK;
}

BfStatus bf_config_run_file(BfConfig* config, BfSpan text, const BfDesignTarget* target)
{
    FileLine line;
    const BfSound* sound = NULL;
    BF_TRY(parse(text, &line, config->loader->error));
    BF_TRY(read_sound(config, &line, &sound));
    return target ? add_paths(config, &line, sound, target) : BF_OK;
}
