#include "dsp/load/camilla/steps.h"

#include "dsp/base/number.h"
#include "dsp/load/camilla/filters.h"

#include <stdio.h>
#include <string.h>

// In all the steps together. A short pipeline could have a large filter read any number of times.
enum {
    MOST_NAMES = 16384,
    MOST_VALUES = 1 << 22, // of what they name
};

typedef struct {
    BfCamilla* setup;
    const BfYamlNode* root;
    uint32_t names;
    uint32_t values;
} Walk;

// What a step's name stands for.
typedef struct {
    const BfYamlNode* node;
    uint32_t rate;
} Named;

// A name with the rate in it means the one for the audio's rate if there is one, and else the
// config's.
static BfStatus look_up(Walk* walk, const char* section, const BfYamlNode* name, Named* named)
{
    BfCamilla* setup = walk->setup;
    BfLoader* loader = setup->yaml.loader;
    setup->yaml.line = name->line;
    if (++walk->names > MOST_NAMES) {
        return BF_FAIL(loader->error, BF_OVER_LIMIT, "the pipeline is over the limit of %d names",
                       MOST_NAMES);
    }
    const bool has_token = strstr(name->text, BF_CAMILLA_RATE_TOKEN) != NULL;
    loader->loaded->follows_rate |= has_token;
    const uint32_t rates[] = {bf_pipeline_rate(&setup->pipeline), setup->rate};
    char filled[PATH_MAX];
    for (size_t r = has_token ? 0 : 1; r < 2; ++r) {
        char digits[16];
        snprintf(digits, sizeof digits, "%u", rates[r]);
        BF_TRY(bf_camilla_fill(setup, name, digits, filled));
        *named = (Named){bf_yaml_find(bf_yaml_find(walk->root, section), filled), rates[r]};
        if (named->node) {
            walk->values += named->node->values;
            return walk->values <= MOST_VALUES
                       ? BF_OK
                       : BF_FAIL(loader->error, BF_OVER_LIMIT,
                                 "what the pipeline names is over the limit of %d values",
                                 MOST_VALUES);
        }
    }
    return BF_FAIL(loader->error, BF_BAD_FILE, "there is no '%.*s' under '%s:'",
                   BF_YAML_SHOWN(filled), section);
}

// --- Mixers.

typedef struct {
    BfYaml* yaml;
    uint32_t inputs;
    uint32_t outputs;
    BfRoute* routes;
    size_t count;
} Mixer;

static BfStatus read_mapping(Mixer* mixer, const BfYamlNode* mapping)
{
    BfKeys keys = bf_keys_open(mixer->yaml, mapping);
    const uint32_t to =
        bf_keys_channel(&keys, bf_keys_node(&keys, "dest", BF_YAML_SCALAR, true), mixer->outputs);
    const BfYamlNode* sources = bf_keys_node(&keys, "sources", BF_YAML_LIST, true);
    const bool is_muted = bf_keys_flag(&keys, "mute");
    BF_TRY(bf_keys_close(&keys));
    for (const BfYamlNode* source = bf_yaml_first(sources); source; source = source->next) {
        keys = bf_keys_open(mixer->yaml, source);
        const BfYamlNode* channel = bf_keys_node(&keys, "channel", BF_YAML_SCALAR, true);
        const uint32_t from = bf_keys_channel(&keys, channel, mixer->inputs);
        const double factor = bf_camilla_take_factor(&keys, 0);
        BF_TRY(bf_keys_close(&keys));
        mixer->routes[mixer->count++] = (BfRoute){from, to, is_muted ? 0 : factor};
    }
    return BF_OK;
}

static BfStatus read_mixer(BfCamilla* setup, const BfYamlNode* node)
{
    BfKeys keys = bf_keys_open(&setup->yaml, node);
    const BfYamlNode* size = bf_keys_node(&keys, "channels", BF_YAML_MAP, true);
    const BfYamlNode* mappings = bf_keys_node(&keys, "mapping", BF_YAML_LIST, true);
    bf_keys_skip(&keys, "labels");
    BF_TRY(bf_keys_close(&keys));
    keys = bf_keys_open(&setup->yaml, size);
    Mixer mixer = {&setup->yaml,
                   .inputs = bf_keys_count(&keys, "in", BF_NEEDED, 1, BF_MAX_CHANNELS)};
    mixer.outputs = bf_keys_count(&keys, "out", BF_NEEDED, 1, BF_MAX_CHANNELS);
    if (mixer.inputs != setup->pipeline.width) {
        bf_keys_refuse(&keys, bf_yaml_find(size, "in"),
                       "it takes %u channel%s, but the step on line %u gives it %u", mixer.inputs,
                       bf_plural(mixer.inputs), setup->yaml.line, setup->pipeline.width);
    }
    BF_TRY(bf_keys_close(&keys));
    size_t most = 0;
    for (const BfYamlNode* mapping = bf_yaml_first(mappings); mapping; mapping = mapping->next) {
        const BfYamlNode* sources = bf_yaml_find(mapping, "sources");
        most += sources ? sources->count : 0;
    }
    mixer.routes = bf_loader_take(setup->yaml.loader, most, sizeof *mixer.routes);
    if (!mixer.routes) {
        return setup->yaml.loader->refusal;
    }
    for (const BfYamlNode* mapping = bf_yaml_first(mappings); mapping; mapping = mapping->next) {
        BF_TRY(read_mapping(&mixer, mapping));
    }
    return bf_pipeline_mix(&setup->pipeline, mixer.outputs, mixer.routes, mixer.count);
}

// --- Steps.

static BfStatus take_named(Walk* walk, BfKeys* keys, const char* section, Named* named)
{
    const BfYamlNode* name = bf_keys_node(keys, "name", BF_YAML_SCALAR, true);
    BF_TRY(bf_keys_close(keys));
    return look_up(walk, section, name, named);
}

static BfStatus run_mixer(Walk* walk, BfKeys* keys)
{
    Named mixer;
    BF_TRY(take_named(walk, keys, "mixers", &mixer));
    BfError* error = walk->setup->yaml.loader->error;
    const BfStatus status = read_mixer(walk->setup, mixer.node);
    return status == BF_OK ? BF_OK
                           : BF_FAIL(error, status, "mixer '%.*s': %s",
                                     BF_YAML_SHOWN(mixer.node->key), error->message);
}

static BfStatus refuse_processor(Walk* walk, BfKeys* keys)
{
    Named processor;
    BF_TRY(take_named(walk, keys, "processors", &processor));
    const BfYamlNode* type = bf_yaml_find(processor.node, "type");
    bf_keys_refuse(keys, NULL, "the %.*s '%.*s' %s, give this step 'bypassed: true'",
                   BF_YAML_SHOWN(type ? type->text : "processor"),
                   BF_YAML_SHOWN(processor.node->key),
                   bf_yaml_has(processor.node, "type", "RACE")
                       ? "feeds two channels back into each other, which binfold does not read; "
                         "to play without it"
                       : "is no linear filter, and may be protecting a driver; if it is safe to "
                         "play without it");
    return keys->status;
}

// Version 3 has a list in place of one channel, and with none it means all.
static BfSelection take_channels(BfKeys* keys, uint32_t width)
{
    const BfYamlNode* one = bf_keys_node(keys, "channel", BF_YAML_SCALAR, false);
    const BfYamlNode* list = bf_keys_node(keys, "channels", BF_YAML_LIST, false);
    BfSelection channels = {0};
    memset(channels.has, !one && !list, width);
    if (one && list) {
        bf_keys_refuse(keys, list, "a step has either 'channel' or 'channels'");
    } else if (one) {
        channels.has[bf_keys_channel(keys, one, width)] = true;
    }
    for (const BfYamlNode* item = bf_yaml_first(list); item; item = item->next) {
        const uint32_t channel = bf_keys_channel(keys, item, width);
        if (channels.has[channel]) {
            bf_keys_refuse(keys, item, "channel %u is in the list twice", channel);
        }
        channels.has[channel] = true;
    }
    return channels;
}

static BfStatus run_filters(Walk* walk, BfKeys* keys)
{
    const BfSelection channels = take_channels(keys, walk->setup->pipeline.width);
    const BfYamlNode* names = bf_keys_node(keys, "names", BF_YAML_LIST, true);
    BF_TRY(bf_keys_close(keys));
    const bool is_heard = memchr(channels.has, true, sizeof channels.has) != NULL;
    for (const BfYamlNode* name = bf_yaml_first(names); name; name = name->next) {
        Named filter;
        BF_TRY(look_up(walk, "filters", name, &filter));
        BF_TRY(is_heard ? bf_camilla_add_filter(walk->setup, filter.node, &channels, filter.rate)
                        : BF_OK);
    }
    return BF_OK;
}

BfStatus bf_camilla_run_steps(BfCamilla* setup, const BfYamlNode* root)
{
    typedef struct {
        const char* name;
        BfStatus (*run)(Walk* walk, BfKeys* keys);
    } StepKind;
    static const StepKind kinds[] = {
        {"Filter", run_filters}, {"Mixer", run_mixer}, {"Processor", refuse_processor}};
    Walk walk = {setup, .root = root};
    for (const BfYamlNode* step = bf_yaml_first(bf_yaml_find(root, "pipeline")); step;
         step = step->next) {
        BfKeys keys = bf_keys_open(&setup->yaml, step);
        const StepKind* kind = BF_KEYS_ROW(&keys, "type", true, kinds);
        const bool is_bypassed = bf_keys_flag(&keys, "bypassed");
        if (is_bypassed) {
            bf_note(setup->yaml.loader, "%s: line %u: this step is bypassed", setup->path,
                    step->line);
        }
        BF_TRY(keys.status != BF_OK || is_bypassed ? keys.status : kind->run(&walk, &keys));
    }
    return BF_OK;
}

// 0 for what is no such number. The step or the mixer is checked when it runs.
static uint32_t peek_count(const BfYamlNode* node, uint32_t most)
{
    uint64_t count = 0;
    return node && bf_parse_count(node->text, most, &count) ? (uint32_t)count : 0;
}

uint32_t bf_camilla_inputs_of_steps(const BfLoadRequest* request, const BfYamlNode* root)
{
    uint32_t highest = request->inputs ? request->inputs - 1 : 1;
    for (const BfYamlNode* step = bf_yaml_first(bf_yaml_find(root, "pipeline")); step;
         step = step->next) {
        const BfYamlNode* bypassed = bf_yaml_find(step, "bypassed");
        const BfYamlNode* name = bf_yaml_find(step, "name");
        if (bypassed && bf_span_is(bf_span_of(bypassed->text), "true")) {
            continue;
        }
        if (name) {
            const BfYamlNode* mixer = bf_yaml_find(bf_yaml_find(root, "mixers"), name->text);
            const uint32_t inputs =
                peek_count(bf_yaml_find(bf_yaml_find(mixer, "channels"), "in"), BF_MAX_CHANNELS);
            return inputs ? inputs : highest + 1;
        }
        const BfYamlNode* one = bf_yaml_find(step, "channel");
        for (const BfYamlNode* item = one ? one : bf_yaml_first(bf_yaml_find(step, "channels"));
             item; item = one ? NULL : item->next) {
            const uint32_t channel = peek_count(item, BF_MAX_CHANNELS - 1);
            highest = channel > highest ? channel : highest;
        }
    }
    return highest + 1;
}
