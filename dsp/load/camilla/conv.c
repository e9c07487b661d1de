#include "dsp/load/camilla/conv.h"

#include "dsp/design/taps.h"
#include "dsp/load/formats/formats.h"

#include <float.h>
#include <stdio.h>
#include <string.h>

// A filter that many steps name is read once, and its channels share their taps.
struct BfKnownConv {
    const BfYamlNode* node;
    uint32_t rate;
    BfTerm term;
    const BfKnownConv* older;
};

typedef struct {
    const char* name;
    BfRawFormat format; // BF_RAW_UNKNOWN for text
} SampleFormat;

static const SampleFormat sample_formats[] = {
    {"TEXT", BF_RAW_UNKNOWN},
    {"S16LE", BF_RAW_S16LE},
    {"S24LE", BF_RAW_S24LE4},
    {"S24LE3", BF_RAW_S24LE},
    {"S32LE", BF_RAW_S32LE},
    {"FLOAT32LE", BF_RAW_F32LE},
    {"FLOAT64LE", BF_RAW_F64LE},
    // Since version 4.
    {"S16_LE", BF_RAW_S16LE},
    {"S24_4_RJ_LE", BF_RAW_S24LE4},
    {"S24_4_LJ_LE", BF_RAW_S32LE},
    {"S24_3_LE", BF_RAW_S24LE},
    {"S32_LE", BF_RAW_S32LE},
    {"F32_LE", BF_RAW_F32LE},
    {"F64_LE", BF_RAW_F64LE},
};

// Which lines of a text, or bytes of other samples, are the taps.
typedef struct {
    uint64_t skipped;
    uint64_t most;
} Part;

// With no items, it is one tap of 1.
static BfStatus take_list(BfCamillaFilter* filter, const BfYamlNode* list, BfTerm* term)
{
    *term = bf_term_dirac(1, 0);
    if (!bf_yaml_first(list)) {
        return BF_OK;
    }
    BfLoader* loader = filter->setup->yaml.loader;
    float* taps = bf_loader_take(loader, list->count, sizeof *taps);
    if (!taps) {
        return loader->refusal;
    }
    *term = (BfTerm){.rate = filter->rate, .length = list->count, .gain = 1, .taps = taps};
    for (const BfYamlNode* item = list->first; item; item = item->next) {
        *taps++ = (float)bf_keys_item(&filter->keys, item, -FLT_MAX, FLT_MAX);
    }
    return filter->keys.status;
}

// A length only adds zeros.
static BfStatus read_values(BfCamillaFilter* filter, BfTerm* term)
{
    const BfYamlNode* values = bf_keys_node(&filter->keys, "values", BF_YAML_LIST, true);
    bf_keys_skip(&filter->keys, "length");
    if (values && !values->count) {
        bf_keys_refuse(&filter->keys, values, "the list of values is empty");
    }
    BF_TRY(bf_keys_close(&filter->keys));
    return take_list(filter, values, term);
}

static BfStatus read_dummy(BfCamillaFilter* filter, BfTerm* term)
{
    bf_keys_count(&filter->keys, "length", BF_NEEDED, 1, UINT32_MAX);
    *term = bf_term_dirac(1, 0);
    return bf_keys_close(&filter->keys);
}

// Closes the keys. What fails after this is a fault of the name's line.
static BfStatus take_file_name(BfCamillaFilter* filter, BfName* name)
{
    const BfYamlNode* node = bf_keys_node(&filter->keys, "filename", BF_YAML_SCALAR, true);
    BF_TRY(bf_keys_close(&filter->keys));
    filter->setup->yaml.line = node->line;
    name->is_quoted = true;
    BF_TRY(bf_camilla_fill(filter->setup, node, "{rate}", name->text));
    memcpy(name->written, name->text, sizeof name->written);
    return BF_OK;
}

// That in its name, or else the config's. A config with none leaves the file its own.
static uint32_t rate_of_file(const BfCamillaFilter* filter, const BfSound* sound)
{
    return sound->file.rate             ? sound->file.rate
           : filter->setup->states_rate ? filter->rate
                                        : sound->rate;
}

static BfTerm term_of(const BfSound* sound, uint32_t channel, uint32_t rate)
{
    return (BfTerm){
        .rate = rate, .length = (uint32_t)sound->frames, .gain = 1, .taps = sound->taps[channel]};
}

static BfStatus read_wav(BfCamillaFilter* filter, BfTerm* term)
{
    BfLoader* loader = filter->setup->yaml.loader;
    const BfYamlNode* channel_node = bf_keys_node(&filter->keys, "channel", BF_YAML_SCALAR, false);
    BfName name;
    BF_TRY(take_file_name(filter, &name));
    const BfSound* sound = NULL;
    const size_t source = loader->loaded->source_count;
    BF_TRY(bf_finder_get(&filter->setup->finder, &name, &sound));
    const uint32_t channel = bf_keys_channel(&filter->keys, channel_node, sound->channels);
    BF_TRY(bf_loader_blame(loader, filter->keys.status, sound->file.path));
    *term = term_of(sound, channel, rate_of_file(filter, sound));
    if (sound->rate && sound->rate != term->rate) {
        bf_warn(loader, "%s: the file says %u Hz, but as in CamillaDSP its taps count as %u Hz",
                sound->file.path, sound->rate, term->rate);
    }
    if (source < loader->loaded->source_count) {
        loader->loaded->sources[source].rate = term->rate;
    }
    return bf_check_length((double)sound->frames, loader->error);
}

// One number on each line. With no `taps`, it only counts them.
static BfStatus scan_lines(BfSpan text, Part part, float* taps, uint64_t* count, BfError* error)
{
    *count = 0;
    BfLines lines = {.rest = text};
    for (BfSpan line; bf_lines_next(&lines, &line) && lines.number <= part.skipped + part.most;) {
        if (lines.number <= part.skipped || line.begin == line.end) {
            continue;
        }
        double tap = 0;
        if (bf_span_has(line, ',') || !bf_span_number(line, &tap)) {
            return BF_FAIL(error, BF_BAD_FILE, "line %u: '%.*s' is not one number", lines.number,
                           bf_span_shown(line), line.begin);
        }
        if (taps) {
            taps[*count] = (float)tap;
        }
        ++*count;
    }
    return BF_OK;
}

static BfStatus read_text(BfLoader* loader, Part part, BfSound* sound)
{
    snprintf(sound->format, sizeof sound->format, "text");
    BfSpan text;
    uint64_t count = 0;
    BF_TRY(bf_format_read_text(loader, sound->file.path, &text));
    BF_TRY(scan_lines(text, part, NULL, &count, loader->error));
    BF_TRY(bf_sound_allocate(loader, 1, count, sound));
    return scan_lines(text, part, sound->taps[0], &count, loader->error);
}

static BfStatus read_bytes(BfLoader* loader, BfRawFormat format, Part part, BfSound* sound)
{
    BfFile file;
    BF_TRY(bf_file_open(sound->file.path, &file, loader->error));
    const BfStatus status =
        bf_format_read_raw(loader, &file, format, part.skipped, part.most, sound);
    bf_file_close(&file);
    return status;
}

static BfStatus read_raw(BfCamillaFilter* filter, BfTerm* term)
{
    BfLoader* loader = filter->setup->yaml.loader;
    const SampleFormat* samples = BF_KEYS_ROW(&filter->keys, "format", false, sample_formats);
    Part part = {.skipped = bf_keys_count(&filter->keys, "skip_bytes_lines", 0, 0, UINT32_MAX)};
    part.most = bf_keys_count(&filter->keys, "read_bytes_lines", 0, 0, UINT32_MAX);
    part.most = part.most ? part.most : UINT32_MAX;
    BfName name;
    BF_TRY(take_file_name(filter, &name));
    BfSound sound = {.most_frames = BF_MAX_TAPS};
    BF_TRY(bf_finder_locate(&filter->setup->finder, &name, &sound.file));
    sound.rate = rate_of_file(filter, &sound);
    BfStatus status = samples->format ? read_bytes(loader, samples->format, part, &sound)
                                      : read_text(loader, part, &sound);
    status = status != BF_OK ? status : bf_sound_finish(loader, &sound);
    BF_TRY(bf_loader_blame(loader, status, sound.file.path));
    *term = term_of(&sound, 0, sound.rate);
    return BF_OK;
}

static BfStatus read_conv(BfCamillaFilter* filter, BfTerm* term)
{
    typedef struct {
        const char* name;
        BfStatus (*read)(BfCamillaFilter* filter, BfTerm* term);
    } Form;
    static const Form forms[] = {{"Raw", read_raw},
                                 {"File", read_raw},
                                 {"Wav", read_wav},
                                 {"Values", read_values},
                                 {"Dummy", read_dummy}};
    if (!filter->keys.map) { // a wire, in version 1
        return take_list(filter, NULL, term);
    }
    const Form* form = BF_KEYS_ROW(&filter->keys, "type", true, forms);
    return filter->keys.status != BF_OK ? filter->keys.status : form->read(filter, term);
}

// One tap is a factor, which needs no resampling.
static BfStatus add_taps(BfCamillaFilter* filter, BfTerm term)
{
    BfPipeline* pipeline = &filter->setup->pipeline;
    return term.length == 1 ? bf_pipeline_gain(pipeline, filter->channels, *term.taps, 0)
                            : bf_pipeline_taps(pipeline, filter->channels, term);
}

BfStatus bf_camilla_conv(BfCamillaFilter* filter)
{
    BfCamilla* setup = filter->setup;
    for (const BfKnownConv* known = setup->convs; known; known = known->older) {
        if (known->node == filter->node && known->rate == filter->rate) {
            return add_taps(filter, known->term);
        }
    }
    BfKnownConv* fresh = bf_loader_take(setup->yaml.loader, 1, sizeof *fresh);
    if (!fresh) {
        return setup->yaml.loader->refusal;
    }
    *fresh = (BfKnownConv){filter->node, filter->rate, .older = setup->convs};
    BF_TRY(read_conv(filter, &fresh->term));
    setup->convs = fresh;
    return add_taps(filter, fresh->term);
}

// --- DiffEq.

static void take_coefficients(BfKeys* keys, const BfYamlNode* list, double* side, uint32_t* order)
{
    uint32_t count = 0;
    for (const BfYamlNode* item = bf_yaml_first(list); item; item = item->next) {
        *order = count > *order ? count : *order;
        side[count++] = bf_keys_item(keys, item, -FLT_MAX, FLT_MAX);
    }
}

BfStatus bf_camilla_difference_equation(BfCamillaFilter* filter)
{
    BfCamilla* setup = filter->setup;
    BfKeys* keys = &filter->keys;
    const BfYamlNode* a = bf_keys_node(keys, "a", BF_YAML_LIST, false);
    const BfYamlNode* b = bf_keys_node(keys, "b", BF_YAML_LIST, false);
    if (a && a->count > BF_MAX_ORDER + 1) {
        bf_keys_refuse(keys, a, "its order is over the limit of %u", BF_MAX_ORDER);
    }
    BF_TRY(bf_keys_close(keys));
    if (b && b->count > BF_MAX_ORDER + 1) { // then it is a filter of its own
        BfTerm term;
        BF_TRY(take_list(filter, b, &term));
        BF_TRY(add_taps(filter, term));
        b = NULL;
    }
    BfCoefficients recursion = {.a = {1}, .b = {1}};
    take_coefficients(keys, a, recursion.a, &recursion.order);
    take_coefficients(keys, b, recursion.b, &recursion.order);
    BF_TRY(keys->status);
    if (recursion.a[0] != 1) {
        bf_warn(setup->yaml.loader, "%s: line %u: as in CamillaDSP, the first of 'a' counts as 1",
                setup->path, filter->node->line);
        recursion.a[0] = 1;
    }
    return recursion.order
               ? bf_pipeline_recursion(&setup->pipeline, filter->channels, &recursion, filter->rate)
               : bf_pipeline_gain(&setup->pipeline, filter->channels, *recursion.b, 0);
}
