// CamillaDSP's config as a whole: how it is told, its devices, and the parts of one that other
// programs export.
#include "dsp/load/camilla/filters.h"
#include "dsp/load/camilla/steps.h"
#include "dsp/load/formats/formats.h"

#include <string.h>

// Whether `word` is a key on the line, in block or in flow style.
static bool has_key(BfSpan line, const char* word)
{
    const size_t length = strlen(word);
    for (const char* at = line.begin; (at = memmem(at, (size_t)(line.end - at), word, length));
         at += length) {
        const char* after = at + length + strspn(at + length, "\"' ");
        if ((at == line.begin || strchr(" {,\"'", at[-1])) && *after == ':') {
            return true;
        }
    }
    return false;
}

// It has both keys of one of these pairs. It need not be valid, so that a fault gets its line.
static bool is_camilla(const BfContent* content)
{
    static const char* const pairs[][2] = {
        {"devices", "samplerate"}, {"capture", "playback"},    {"filters", "parameters"},
        {"parameters", "freq"},    {"parameters", "filename"}, {"mixers", "mapping"},
        {"pipeline", "type"},
    };
    enum {
        PAIRS = sizeof pairs / sizeof *pairs
    };
    if (bf_span_begins(bf_span_trim(content->text), "<")) { // a web page that shows one
        return false;
    }
    bool has[PAIRS][2] = {0};
    BfLines lines = {.rest = content->text};
    for (BfSpan line; bf_lines_next(&lines, &line);) {
        const bool may_have_keys = bf_span_has(line, ':') && *line.begin != '#';
        for (size_t p = 0; may_have_keys && p < PAIRS; ++p) {
            has[p][0] |= has_key(line, pairs[p][0]);
            has[p][1] |= has_key(line, pairs[p][1]);
            if (has[p][0] && has[p][1]) {
                return true;
            }
        }
    }
    return false;
}

// 0 if it is missing, or is the token that a player fills in for each track.
static uint32_t take_stated(BfKeys* keys, const char* key, const char* token, uint32_t least,
                            uint32_t most)
{
    return bf_yaml_has(keys->map, key, token) ? 0 : bf_keys_count(keys, key, 0, least, most);
}

static BfStatus count_channels(BfCamilla* setup, const BfYamlNode* device, uint32_t* count)
{
    BfKeys keys = bf_keys_open(&setup->yaml, device);
    *count = take_stated(&keys, "channels", BF_CAMILLA_CHANNELS_TOKEN, 1, BF_MAX_CHANNELS);
    return keys.status;
}

static void note_devices(const BfCamilla* setup, const BfYamlNode* devices)
{
    const bool resamples =
        bf_yaml_find(devices, "resampler") || bf_yaml_has(devices, "enable_resampling", "true");
    bf_note(setup->yaml.loader, "%s: its devices%s are passed over", setup->path,
            resamples ? " and its resampler" : "");
}

// Gives the pipeline its rate, its width, and the gain of the main fader.
static BfStatus start(BfCamilla* setup, const BfYamlNode* root, const BfSelection* all)
{
    BfLoader* loader = setup->yaml.loader;
    const BfYamlNode* devices = bf_yaml_find(root, "devices");
    BfKeys keys = bf_keys_open(&setup->yaml, devices);
    const uint32_t stated =
        take_stated(&keys, "samplerate", BF_CAMILLA_RATE_TOKEN, BF_MIN_RATE, BF_MAX_RATE);
    const double factor = bf_camilla_rest_fader(setup, 0, &keys, "volume_limit");
    bf_keys_node(&keys, "samplerate", BF_YAML_SCALAR, devices != NULL);
    bf_keys_skip(&keys, "capture playback chunksize buffersize queuelimit silence_threshold "
                        "silence_timeout enable_rate_adjust target_level adjust_period resampler "
                        "enable_resampling resampler_type capture_samplerate stop_on_rate_change "
                        "rate_measure_interval volume_ramp_time multithreaded worker_threads");
    BF_TRY(bf_keys_close(&keys));
    loader->loaded->sources[loader->loaded->source_count - 1].rate = stated;
    setup->states_rate = stated != 0;
    setup->rate = stated ? stated : loader->request->file_rate;
    setup->rate = setup->rate ? setup->rate : bf_pipeline_rate(&setup->pipeline);
    if (devices) {
        note_devices(setup, devices);
    }
    BF_TRY(count_channels(setup, bf_yaml_find(devices, "capture"), &setup->inputs));
    setup->inputs =
        setup->inputs ? setup->inputs : bf_camilla_inputs_of_steps(loader->request, root);
    setup->pipeline.width = setup->inputs;
    setup->yaml.line = 0;
    BF_TRY(
        bf_matrix_settle_inputs(loader, &(BfMatrix){.inputs = setup->inputs}, setup->path, true));
    return bf_pipeline_gain(&setup->pipeline, all, factor, 0);
}

static size_t length_without_number(const char* name)
{
    size_t length = strlen(name);
    while (length && bf_is_digit(name[length - 1])) {
        --length;
    }
    return length;
}

// The first filter that keeps them from being one EQ, or null. Those of an EQ are a preamp, and
// bands whose names differ only in a last number. Others may be for different sides or drivers.
static const BfYamlNode* find_stranger(const BfYamlNode* filters)
{
    const char* model = NULL;
    bool has_preamp = false;
    for (const BfYamlNode* filter = filters->first; filter; filter = filter->next) {
        if (!has_preamp && bf_yaml_has(filter, "type", "Gain")) {
            has_preamp = true;
            continue;
        }
        model = model ? model : filter->key;
        const size_t length = length_without_number(model);
        const BfYamlNode* type = bf_yaml_find(bf_yaml_find(filter, "parameters"), "type");
        if (!type || length != length_without_number(filter->key) ||
            strncmp(model, filter->key, length) != 0 ||
            !bf_span_is_among(bf_span_of(type->text),
                              "Peaking Notch Lowshelf Highshelf LowshelfFO HighshelfFO")) {
            return filter;
        }
    }
    return NULL;
}

// With neither devices nor a pipeline, the file is meant to be pasted into a config.
static BfStatus run_fragment(BfCamilla* setup, const BfYamlNode* root, const BfSelection* all)
{
    BfLoader* loader = setup->yaml.loader;
    const BfYamlNode* filters = bf_yaml_find(root, "filters");
    const BfYamlNode* other = bf_yaml_first(bf_yaml_find(root, "mixers"));
    other = other ? other : bf_yaml_first(bf_yaml_find(root, "processors"));
    other = other || !filters || filters->count < 2 ? other : find_stranger(filters);
    if (other) {
        setup->yaml.line = other->line;
        return BF_FAIL(loader->error, BF_BAD_FILE,
                       "this part of a CamillaDSP config does not say where '%.*s' goes; add a "
                       "'pipeline:' that does",
                       BF_YAML_SHOWN(other->key));
    }
    if (!bf_yaml_first(filters)) {
        return BF_FAIL(loader->error, BF_BAD_FILE,
                       "this part of a CamillaDSP config has no filter");
    }
    bf_note(loader, "%s: it has no pipeline, so every channel gets all its filters", setup->path);
    for (const BfYamlNode* filter = filters->first; filter; filter = filter->next) {
        BF_TRY(bf_camilla_add_filter(setup, filter, all, setup->rate));
    }
    return BF_OK;
}

// A difference is most likely a mixer that was left out, which would put bands on wrong drivers.
static BfStatus check_outputs(BfCamilla* setup, const BfYamlNode* playback)
{
    uint32_t outputs = 0;
    BF_TRY(count_channels(setup, playback, &outputs));
    const uint32_t width = setup->pipeline.width;
    if (outputs && outputs != width) {
        setup->yaml.line = bf_yaml_find(playback, "channels")->line;
        return BF_FAIL(setup->yaml.loader->error, BF_BAD_FILE,
                       "the playback device has %u channel%s, but the pipeline ends with %u",
                       outputs, bf_plural(outputs), width);
    }
    return BF_OK;
}

static BfStatus read_config(BfCamilla* setup, BfSpan text)
{
    const BfYamlNode* root = NULL;
    BF_TRY(bf_yaml_parse(&setup->yaml, text, &root));
    BfKeys keys = bf_keys_open(&setup->yaml, root);
    const BfYamlNode* devices = bf_keys_node(&keys, "devices", BF_YAML_MAP, false);
    const BfYamlNode* filters = bf_keys_node(&keys, "filters", BF_YAML_MAP, false);
    const BfYamlNode* steps = bf_keys_node(&keys, "pipeline", BF_YAML_LIST, false);
    bf_keys_node(&keys, "mixers", BF_YAML_MAP, false);
    bf_keys_node(&keys, "processors", BF_YAML_MAP, false);
    bf_keys_skip(&keys, "title");
    BF_TRY(bf_keys_close(&keys));
    setup->version = bf_camilla_version(root);
    BfSelection all;
    memset(all.has, true, sizeof all.has);
    BF_TRY(start(setup, root, &all));
    if (!devices && !bf_yaml_first(steps)) {
        return run_fragment(setup, root, &all);
    }
    if (bf_yaml_first(filters) && !bf_yaml_first(steps)) {
        bf_warn(setup->yaml.loader, "%s: it has no pipeline, so none of its filters is played",
                setup->path);
    }
    BF_TRY(bf_camilla_run_steps(setup, root));
    return check_outputs(setup, bf_yaml_find(devices, "playback"));
}

static BfStatus build(BfLoader* loader, const BfContent* content, BfResponse** response)
{
    BfCamilla* setup = bf_loader_take(loader, 1, sizeof *setup);
    if (!setup) {
        return loader->refusal;
    }
    setup->yaml.loader = setup->pipeline.loader = loader;
    setup->path = content->file.path;
    BF_TRY(bf_finder_open(loader, setup->path, "CamillaDSP config", &setup->finder));
    const BfStatus status = read_config(setup, content->text);
    if (status != BF_OK && setup->yaml.line) {
        bf_error_set(loader->error, "line %u: %s", setup->yaml.line, loader->error->message);
    }
    return bf_pipeline_finish(&setup->pipeline, status, response);
}

const BfFormat bf_format_camilla = {is_camilla, .build = build};
