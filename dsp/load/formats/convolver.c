// Convolver's .cfg, which Roon and JRiver read too: "RATE INS OUTS MASK", a line of input delays
// and one of output delays, and then for each path its file, channel, inputs and outputs.
#include "dsp/design/taps.h"
#include "dsp/load/config/finder.h"
#include "dsp/load/formats/formats.h"
#include "dsp/load/mix.h"

#include <math.h>

typedef struct {
    BfLoader* loader;
    BfFinder finder;
    BfMatrix matrix;
    BfLines lines;
    double delays_ms[2][BF_MAX_CHANNELS]; // of the inputs, and of the outputs
} Reader;

// Takes the next line that is not blank or a comment. At the end it has no words.
static BfWords next_line(BfLines* lines, BfError* error)
{
    BfWords words = {.rest = {lines->rest.end, lines->rest.end}, .error = error};
    while (bf_words_at_end(&words) && bf_lines_next(lines, &words.rest)) {
    }
    return words;
}

// Four numbers may also begin a table, but no name follows them there.
static bool is_convolver(const BfContent* content)
{
    BfLines lines = {.rest = content->text};
    BfWords words = next_line(&lines, NULL);
    bf_words_count(&words, "", BF_MIN_RATE, BF_MAX_RATE);
    bf_words_count(&words, "", 1, UINT32_MAX);
    bf_words_count(&words, "", 1, UINT32_MAX);
    for (int line = 0; line < 3 && words.status == BF_OK; ++line) {
        words = next_line(&lines, NULL);
    }
    bool has_letters = false;
    for (const char* at = words.rest.begin; !bf_words_at_end(&words) && at < words.rest.end; ++at) {
        has_letters |= *at >= 'A' && (*at | ' ') != 'e';
    }
    return has_letters;
}

static BfStatus read_delays(Reader* reader, uint32_t count, double* delays_ms)
{
    BfWords words = next_line(&reader->lines, reader->loader->error);
    uint32_t given = 0;
    bool has_delay = false;
    for (; !bf_words_at_end(&words); ++given) {
        const double ms = bf_words_number(&words, "a delay");
        if (ms < 0 || ms > 1e6) {
            bf_words_refuse(&words, "a delay must be from 0 to 1000000 ms");
        }
        has_delay |= ms != 0;
        if (given < count) {
            delays_ms[given] = ms;
        }
    }
    if (has_delay && given != count) {
        bf_words_refuse(&words, "%u delay%s, for %u channel%s", given, bf_plural(given), count,
                        bf_plural(count));
    }
    return words.status;
}

static BfStatus read_head(Reader* reader)
{
    BfMatrix* matrix = &reader->matrix;
    BfWords words = next_line(&reader->lines, reader->loader->error);
    matrix->frame_rate = bf_words_count(&words, "the rate", BF_MIN_RATE, BF_MAX_RATE);
    matrix->inputs = bf_words_count(&words, "the number of inputs", 1, BF_MAX_CHANNELS);
    matrix->outputs = bf_words_count(&words, "the number of outputs", 1, BF_MAX_CHANNELS);
    BfLoaded* loaded = reader->loader->loaded;
    loaded->sources[loaded->source_count - 1].rate = matrix->frame_rate;
    BF_TRY(words.status != BF_OK ? words.status
                                 : read_delays(reader, matrix->inputs, reader->delays_ms[0]));
    return read_delays(reader, matrix->outputs, reader->delays_ms[1]);
}

// In "N.F", N is a channel and .F its gain, where .0 stands for 1. A minus inverts, even before 0.
static BfStatus read_gains(Reader* reader, const char* what, uint32_t count, double* gains)
{
    BfWords words = next_line(&reader->lines, reader->loader->error);
    do {
        const double number = bf_words_number(&words, what);
        double channel = 0;
        const double gain = modf(fabs(number), &channel);
        if (channel >= count) {
            bf_words_refuse(&words, "%s must be from 0 to %u, not %g", what, count - 1, channel);
        } else {
            gains[(size_t)channel] += copysign(gain > 0 ? gain : 1, number);
        }
    } while (!bf_words_at_end(&words));
    return words.status;
}

static BfStatus read_sound(Reader* reader, BfSpan line, BfTerm* term)
{
    BfName name;
    BfWords words = {.rest = line, .error = reader->loader->error};
    bf_words_name(&words, "the file name", true, &name);
    const BfSound* sound = NULL;
    BF_TRY(words.status != BF_OK ? words.status : bf_finder_get(&reader->finder, &name, &sound));
    const uint32_t rate = reader->matrix.frame_rate;
    if (sound->rate && sound->rate != rate) {
        bf_warn(reader->loader, "%s: the file is at %u Hz, though its config is for %u Hz",
                sound->file.path, sound->rate, rate);
    }
    words = next_line(&reader->lines, reader->loader->error);
    const uint32_t channel = bf_words_count(&words, "the file's channel", 0, sound->channels - 1);
    *term = (BfTerm){.rate = sound->rate ? sound->rate : rate,
                     .length = (uint32_t)sound->frames,
                     .taps = sound->taps[channel]};
    return words.status != BF_OK ? words.status
                                 : bf_check_length((double)sound->frames, words.error);
}

static BfStatus read_path(Reader* reader, BfSpan file_line)
{
    BfMatrix* matrix = &reader->matrix;
    BfTerm term = {0};
    double gains[2][BF_MAX_CHANNELS] = {0};
    BfStatus status = read_sound(reader, file_line, &term);
    status = status != BF_OK ? status : read_gains(reader, "an input", matrix->inputs, gains[0]);
    status = status != BF_OK ? status : read_gains(reader, "an output", matrix->outputs, gains[1]);
    for (uint32_t i = 0; i < matrix->inputs; ++i) {
        for (uint32_t o = 0; gains[0][i] != 0 && o < matrix->outputs && status == BF_OK; ++o) {
            term.gain = gains[0][i] * gains[1][o];
            term.delay = (uint32_t)bf_ms_to_frames(
                reader->delays_ms[0][i] + reader->delays_ms[1][o], term.rate);
            status = term.gain != 0 ? bf_matrix_add(reader->loader, matrix, i, o, term) : BF_OK;
        }
    }
    return status;
}

static BfStatus read_lines(Reader* reader)
{
    BfError* error = reader->loader->error;
    BfStatus status = read_head(reader);
    while (status == BF_OK) {
        const BfWords words = next_line(&reader->lines, error);
        if (bf_words_at_end(&words)) {
            return BF_OK;
        }
        status = read_path(reader, words.rest);
    }
    return BF_FAIL(error, status, "line %u: %s", reader->lines.number, error->message);
}

static BfStatus build(BfLoader* loader, const BfContent* content, BfResponse** response)
{
    const char* path = content->file.path;
    Reader reader = {.loader = loader, .lines.rest = content->text};
    BF_TRY(bf_finder_open(loader, path, "Convolver config", &reader.finder));
    BF_TRY(read_lines(&reader));
    BF_TRY(bf_matrix_settle_inputs(loader, &reader.matrix, path, true));
    return bf_mix_fitted(loader, &reader.matrix, response);
}

const BfFormat bf_format_convolver = {is_convolver, .build = build};
