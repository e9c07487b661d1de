#include "dsp/load/config/impulses.h"

#include "dsp/load/layout.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

// Takes a port's number, counted from 1, and gives its index.
static uint32_t take_port(BfWords* words, const char* what, bool is_fixed, uint32_t* count)
{
    const uint32_t port = bf_words_count(words, what, 1, is_fixed ? *count : BF_MAX_CHANNELS);
    *count = port > *count ? port : *count;
    return port - 1;
}

static BfPath take_path(BfConfig* config, BfWords* words)
{
    BfPath path = {
        .input = take_port(words, "the input", config->has_fixed_inputs, &config->matrix->inputs)};
    path.output =
        take_port(words, "the output", config->has_fixed_outputs, &config->matrix->outputs);
    return path;
}

// jconvolver ignores what follows a command's last argument, and configs use that for remarks. A
// number there is more likely an argument too many.
static BfStatus finish(const BfConfig* config, BfWords* words)
{
    if (!bf_words_at_end(words)) {
        const BfSpan rest = words->rest;
        double number = 0;
        bf_advise(config->loader, bf_span_number(bf_words_next(words), &number), BF_REMEDY_NONE,
                  "%s: line %u: '%.*s' is left over, and ignored", config->name,
                  config->matrix->line, bf_span_shown(rest), rest.begin);
    }
    return words->status;
}

static uint32_t take_frames(BfWords* words, const char* what)
{
    return bf_words_count(words, what, 0, UINT32_MAX);
}

static BfTerm take_gain_and_delay(BfWords* words)
{
    const double gain = bf_words_number(words, "the gain");
    return bf_term_dirac(gain, take_frames(words, "the delay"));
}

// Sets the term's length to as much of `length` as /convolver/new allows.
static BfStatus limit_length(BfConfig* config, uint64_t length, BfTerm* term)
{
    config->counts_frames = true;
    const uint64_t room = config->most_taps > term->delay ? config->most_taps - term->delay : 0;
    if (config->most_taps && length > room) {
        bf_warn(config->loader,
                "%s: line %u: dropped %" PRIu64
                " tap%s past the length of %u that /convolver/new sets",
                config->name, config->matrix->line, length - room, bf_plural(length - room),
                config->most_taps);
        length = room;
    }
    if (length && term->delay + length > BF_MAX_TAPS) {
        return BF_FAIL(config->loader->error, BF_OVER_LIMIT,
                       "a delay of %u and a length of %" PRIu64 " are over the limit of %u taps",
                       term->delay, length, BF_MAX_TAPS);
    }
    term->length = (uint32_t)length;
    return BF_OK;
}

static BfStatus add(BfConfig* config, BfPath path, uint64_t length, BfTerm term)
{
    const BfStatus status = limit_length(config, length, &term);
    return status != BF_OK || !term.length
               ? status
               : bf_matrix_add(config->loader, config->matrix, path.input, path.output, term);
}

static BfStatus take_sound(BfConfig* config, BfWords* words, const BfSound** sound)
{
    BfName name;
    bf_words_name(words, "the file name", true, &name);
    BF_TRY(finish(config, words));
    BF_TRY(bf_finder_get(&config->finder, &name, sound));
    if (!config->matrix->frame_rate) {
        config->matrix->frame_rate = (*sound)->rate;
    }
    return BF_OK;
}

// How many of `frames` a command that gives an offset and a length, or 0 for all, gets.
static BfStatus measure_part(BfConfig* config, uint64_t frames, uint32_t offset, uint64_t* length)
{
    if (offset >= frames) {
        return BF_FAIL(config->loader->error, BF_BAD_FILE,
                       "an offset of %u leaves nothing of %" PRIu64 " frames", offset, frames);
    }
    if (*length > frames - offset) {
        bf_warn(config->loader, "%s: line %u: only %" PRIu64 " of the %" PRIu64 " frames are there",
                config->name, config->matrix->line, frames - offset, *length);
    }
    *length = *length && *length < frames - offset ? *length : frames - offset;
    return BF_OK;
}

static bool number_follows(BfWords words)
{
    double number = 0;
    return !bf_words_at_end(&words) && bf_span_number(bf_words_next(&words), &number);
}

// mcfx writes only the first two numbers.
static BfStatus run_new(BfConfig* config, BfWords* words)
{
    BfMatrix* matrix = config->matrix;
    if (config->declared_inputs || !config->is_first || matrix->path_count || matrix->outputs ||
        (matrix->inputs && !config->has_fixed_inputs)) {
        return BF_FAIL(
            words->error, BF_BAD_FILE,
            "/convolver/new must come once, before the impulses, the port names and /then");
    }
    config->declared_inputs = bf_words_count(words, "the number of inputs", 1, BF_MAX_CHANNELS);
    config->declared_outputs = bf_words_count(words, "the number of outputs", 1, BF_MAX_CHANNELS);
    config->has_fixed_inputs = true;
    config->has_fixed_outputs = config->is_last;
    matrix->inputs = config->declared_inputs;
    matrix->outputs = config->is_last ? config->declared_outputs : 0;
    if (number_follows(*words)) {
        take_frames(words, "the partition size");
    }
    if (number_follows(*words)) {
        config->most_taps = bf_words_count(words, "the maximum length", 1, UINT32_MAX);
    }
    if (number_follows(*words)) {
        bf_words_number(words, "the density");
    }
    return finish(config, words);
}

static BfStatus run_cd(BfConfig* config, BfWords* words)
{
    BfName name = {.text = ""};
    if (!bf_words_at_end(words)) {
        bf_words_name(words, "the folder", true, &name);
    }
    BF_TRY(finish(config, words));
    return bf_finder_change_folder(&config->finder, &name);
}

static BfStatus run_read(BfConfig* config, BfWords* words)
{
    const BfPath path = take_path(config, words);
    BfTerm term = take_gain_and_delay(words);
    const uint32_t offset = take_frames(words, "the offset");
    uint64_t length = take_frames(words, "the length");
    const uint32_t channel = bf_words_count(words, "the channel", 1, BF_MAX_CHANNELS);
    const BfSound* sound = NULL;
    BF_TRY(take_sound(config, words, &sound));
    BF_TRY(measure_part(config, sound->frames, offset, &length));
    if (channel > sound->channels) {
        return BF_FAIL(words->error, BF_BAD_FILE, "%s has %u channel%s, so there is no channel %u",
                       sound->file.path, sound->channels, bf_plural(sound->channels), channel);
    }
    term.taps = sound->taps[channel - 1] + offset;
    term.rate = sound->rate;
    return add(config, path, length, term);
}

static BfStatus run_dirac(BfConfig* config, BfWords* words)
{
    const BfPath path = take_path(config, words);
    const BfTerm term = take_gain_and_delay(words);
    return finish(config, words) != BF_OK ? words->status : add(config, path, 1, term);
}

static BfStatus run_hilbert(BfConfig* config, BfWords* words)
{
    const BfPath path = take_path(config, words);
    BfTerm term = take_gain_and_delay(words);
    term.kind = BF_TERM_HILBERT;
    term.hilbert_length = bf_words_count(words, "the length", 4, BF_MAX_TAPS);
    if (finish(config, words) != BF_OK) {
        return words->status;
    }
    if (term.delay < term.hilbert_length / 2) {
        return BF_FAIL(words->error, BF_BAD_FILE, "the delay must be at least half the length, %u",
                       term.hilbert_length / 2);
    }
    term.delay -= term.hilbert_length / 2;
    return add(config, path, term.hilbert_length, term);
}

static BfStatus run_copy(BfConfig* config, BfWords* words)
{
    const BfPath to = take_path(config, words);
    const BfPath from = take_path(config, words);
    const BfTerm term = {
        .kind = BF_TERM_COPY, .from_input = from.input, .from_output = from.output};
    return finish(config, words) != BF_OK
               ? words->status
               : bf_matrix_add(config->loader, config->matrix, to.input, to.output, term);
}

static BfStatus run_packed(BfConfig* config, BfWords* words)
{
    BfMatrix* matrix = config->matrix;
    const uint32_t inputs =
        take_port(words, "the number of inputs", config->has_fixed_inputs, &matrix->inputs) + 1;
    BfTerm term = take_gain_and_delay(words);
    const uint32_t offset = take_frames(words, "the offset");
    uint64_t length = take_frames(words, "the length");
    const BfSound* sound = NULL;
    BfStatus status = take_sound(config, words, &sound);
    uint64_t each = 0;
    status = status != BF_OK ? status : bf_layout_packed_length(sound, inputs, &each, words->error);
    status = status != BF_OK ? status : measure_part(config, each, offset, &length);
    status = status != BF_OK ? status : limit_length(config, length, &term);
    if (status != BF_OK) {
        return status;
    }
    if (sound->channels > matrix->outputs && config->has_fixed_outputs) {
        return BF_FAIL(words->error, BF_BAD_FILE, "%s has %u channels, for %u output%s",
                       sound->file.path, sound->channels, matrix->outputs,
                       bf_plural(matrix->outputs));
    }
    matrix->outputs = sound->channels > matrix->outputs ? sound->channels : matrix->outputs;
    const BfPacking packing = {.inputs = inputs, .offset = offset};
    return term.length ? bf_layout_unpack(config->loader, sound, packing, term, matrix) : BF_OK;
}

// Takes a name into `*kept`, which the report owns.
static void keep_name(BfWords* words, const char* what, const char** kept)
{
    BfName name;
    bf_words_name(words, what, false, &name);
    if (words->status == BF_OK) {
        free((char*)*kept);
        *kept = strdup(name.text);
        words->status = *kept ? BF_OK : BF_FAIL_MEMORY(words->error);
    }
}

static BfStatus name_port(const BfConfig* config, BfWords* words, uint32_t port,
                          BinfoldPortName** names)
{
    if (words->status != BF_OK) {
        return words->status;
    }
    *names = *names ? *names : calloc(BF_MAX_CHANNELS, sizeof **names);
    if (!*names) {
        return BF_FAIL_MEMORY(words->error);
    }
    keep_name(words, "the port's name", &(*names)[port].name);
    if (!bf_words_at_end(words)) {
        keep_name(words, "the port to connect to", &(*names)[port].connect_to);
    }
    return finish(config, words);
}

// Names are those of the whole filter's ports, so they do not size the sections within it.
static BfStatus run_input_name(BfConfig* config, BfWords* words)
{
    const uint32_t port = config->is_first ? take_port(words, "the input", config->has_fixed_inputs,
                                                       &config->matrix->inputs)
                                           : take_port(words, "the input", false, &(uint32_t){0});
    return config->loader->follows
               ? words->status
               : name_port(config, words, port, &config->loader->loaded->input_names);
}

static BfStatus run_output_name(BfConfig* config, BfWords* words)
{
    const uint32_t port =
        config->is_last
            ? take_port(words, "the output", config->has_fixed_outputs, &config->matrix->outputs)
            : take_port(words, "the output", false, &(uint32_t){0});
    return name_port(config, words, port, &config->loader->loaded->output_names);
}

static BfStatus run_client(BfConfig* config, BfWords* words)
{
    keep_name(words, "the client's name", &config->loader->loaded->client_name);
    return finish(config, words);
}

static BfStatus run_server(BfConfig* config, BfWords* words)
{
    keep_name(words, "the server's name", &config->loader->loaded->server_name);
    return finish(config, words);
}

BfStatus bf_config_run(BfConfig* config, BfWords* words)
{
    static const struct {
        const char* name;
        BfStatus (*run)(BfConfig* config, BfWords* words);
    } commands[] = {
        {"/impulse/read", run_read},
        {"/impulse/dirac", run_dirac},
        {"/impulse/hilbert", run_hilbert},
        {"/impulse/copy", run_copy},
        {"/impulse/packedmatrix", run_packed},
        {"/convolver/new", run_new},
        {"/cd", run_cd},
        {"/input/name", run_input_name},
        {"/output/name", run_output_name},
        {"/jack/client", run_client},
        {"/jack/server", run_server},
    };
    const BfSpan name = bf_words_next(words);
    for (size_t c = 0; c < sizeof commands / sizeof *commands; ++c) {
        if (bf_span_is(name, commands[c].name)) {
            return commands[c].run(config, words);
        }
    }
    // To make a comment of such a line would change the sound.
    if (bf_span_begins(name, "Preamp:") || bf_span_is_among(name, "Filter Filter:")) {
        return BF_FAIL(words->error, BF_BAD_FILE,
                       "'%.*s' is Equalizer APO's; keep its lines in a file of their own, and put "
                       "that in series with /then FILE",
                       bf_span_shown(name), name.begin);
    }
    return BF_FAIL(words->error, BF_BAD_FILE, "'%.*s' is not a command%s", bf_span_shown(name),
                   name.begin, *name.begin == '/' ? "" : "; a comment needs a # before it");
}

static bool was_meant_to_follow(const BfEntry* entry, BfRole role)
{
    // The newest entry tells enough, and a path may have a million.
    const BfRole other = entry ? entry->term.role : BF_ROLE_ADDED;
    return role != BF_ROLE_ADDED && other != BF_ROLE_ADDED &&
           (role == BF_ROLE_FILTER || other == BF_ROLE_FILTER);
}

BfStatus bf_config_add_path(BfConfig* config, uint32_t input, uint32_t output, BfTerm term)
{
    BfLoader* loader = config->loader;
    BfMatrix* matrix = config->matrix;
    if (!config->has_fixed_inputs && input >= matrix->inputs) {
        matrix->inputs = input + 1;
    }
    if (!config->has_fixed_outputs && output >= matrix->outputs) {
        matrix->outputs = output + 1;
    }
    if (input >= matrix->inputs && !(config->is_first && config->declared_inputs)) {
        return BF_FAIL(loader->error, BF_BAD_FILE,
                       "there is no input %u: what comes before has %u output%s", input + 1,
                       matrix->inputs, bf_plural(matrix->inputs));
    }
    if (input >= matrix->inputs || output >= matrix->outputs) {
        return BF_FAIL(
            loader->error, BF_BAD_FILE,
            "the path from input %u to output %u is outside the %u by %u of /convolver/new",
            input + 1, output + 1, matrix->inputs, matrix->outputs);
    }
    if (was_meant_to_follow(bf_matrix_entries(matrix, input, output), term.role)) {
        bf_warn(loader,
                "%s: line %u: this filter's sound is added to that of the others on its path; to "
                "put them in series, part them by a line with /then",
                config->name, matrix->line);
    }
    return bf_matrix_add(loader, matrix, input, output, term);
}
