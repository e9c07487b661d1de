// The plugin's entry point, and the functions of its descriptor. Every host feature is optional.
#include "dsp/base/limits.h"
#include "plugin/lv2/binding.h"

#include <lv2/buf-size/buf-size.h>
#include <lv2/core/lv2_util.h>
#include <lv2/options/options.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define ARDOUR_PRIORITY "http://ardour.org/lv2/threads/#schedPriority"

// Past these the processor's own prefetching has caught on.
enum {
    EXPECTED_FRAMES = 128,
    EXPECTED_CHANNELS = 2,
};

// 0 unless the option is there, and a positive integer.
static int32_t find_option(LV2_URID_Map* map, const LV2_Options_Option* options, const char* uri)
{
    if (!map || !options) {
        return 0;
    }
    const LV2_URID key = map->map(map->handle, uri);
    const LV2_URID type = map->map(map->handle, LV2_ATOM__Int);
    int32_t value = 0;
    for (; options->key != 0; ++options) {
        if (options->key == key && options->type == type && options->size == sizeof value &&
            options->value) {
            memcpy(&value, options->value, sizeof value);
        }
    }
    return value > 0 ? value : 0;
}

static void log_line(void* context, BfLogLevel level, const char* line)
{
    LV2_Log_Logger* logger = context;
    const LV2_URID levels[BF_LOG_LEVELS] = {logger->Note, logger->Warning, logger->Error};
    if (logger->log) {
        logger->log->printf(logger->log->handle, levels[level], "binfold: %s\n", line);
    } else {
        fprintf(stderr, "binfold: %s\n", line);
    }
}

static BfSetup read_options(const LV2_Feature* const* features, LV2_URID_Map* map)
{
    const LV2_Options_Option* options = lv2_features_data(features, LV2_OPTIONS__options);
    const int32_t nominal = find_option(map, options, LV2_BUF_SIZE__nominalBlockLength);
    const int32_t longest = find_option(map, options, LV2_BUF_SIZE__maxBlockLength);
    const int32_t priority = find_option(map, options, ARDOUR_PRIORITY);
    return (BfSetup){.block = (uint32_t)(nominal > 0 ? nominal : longest),
                     .audio_priority = priority};
}

static LV2_Handle instantiate(const LV2_Descriptor* descriptor, double rate, const char* bundle,
                              const LV2_Feature* const* features)
{
    (void)bundle;
    LV2_URID_Map* map = lv2_features_data(features, LV2_URID__map);
    LV2_Log_Logger logger;
    lv2_log_logger_init(&logger, map, map ? lv2_features_data(features, LV2_LOG__log) : NULL);
    if (!(rate >= BF_MIN_RATE && rate <= BF_MAX_RATE)) {
        lv2_log_error(&logger, "binfold: the sample rate is %g Hz, and must be %u to %u Hz\n", rate,
                      BF_MIN_RATE, BF_MAX_RATE);
        return NULL;
    }
    BfSetup setup = read_options(features, map);
    setup.variant = bf_variant_find(descriptor->URI);
    setup.rate = (uint32_t)lround(rate);
    setup.log = log_line;

    BfBinding* binding = malloc(sizeof *binding);
    if (binding) {
        *binding = (BfBinding){
            .unconnected_outputs = setup.variant->outputs,
            .map = map,
            .logger = logger,
            .messenger.instance = &binding->instance,
        };
        setup.log_context = &binding->logger;
    }
    if (!binding || !bf_instance_init(&binding->instance, &setup)) {
        lv2_log_error(&logger, "binfold: out of memory or threads\n");
        free(binding);
        return NULL;
    }
    if (map) {
        bf_protocol_init(&binding->messenger.protocol, map);
        binding->sequence_type = binding->messenger.protocol.forge.Sequence;
    }
    return binding;
}

BF_REALTIME static void connect_port(LV2_Handle handle, uint32_t index, void* data)
{
    BfBinding* binding = handle;
    const BfPort port = bf_variant_port(binding->instance.setup.variant, index);
    switch (port.kind) {
    case BF_PORT_CONTROL:
        binding->control = binding->map ? data : NULL;
        break;
    case BF_PORT_NOTIFY:
        binding->notify = binding->map ? data : NULL;
        break;
    case BF_PORT_PARAMETER:
        bf_instance_connect(&binding->instance, port.which, data);
        break;
    case BF_PORT_INPUT:
        binding->inputs[port.which] = data;
        break;
    case BF_PORT_OUTPUT:
        binding->unconnected_outputs -= !binding->outputs[port.which];
        binding->unconnected_outputs += !data;
        binding->outputs[port.which] = data;
        break;
    case BF_PORT_NONE:
        break;
    }
}

BF_REALTIME static void activate(LV2_Handle handle)
{
    bf_instance_activate(&((BfBinding*)handle)->instance);
}

static void write_notify(BfBinding* binding, uint32_t frames)
{
    // The host leaves the buffer's capacity where the sequence's size goes.
    LV2_Atom_Sequence* notify = binding->notify;
    const uint32_t capacity = notify ? notify->atom.size : 0;
    if (capacity >= sizeof notify->body) {
        *notify = (LV2_Atom_Sequence){{sizeof notify->body, binding->sequence_type}, {0, 0}};
    } else {
        notify = NULL;
    }
    if (binding->has_messages) {
        binding->has_messages = bf_messenger_send(&binding->messenger, notify, capacity, frames);
    }
}

// Asks at once for what the call would wait for piece by piece, the host's memory among it.
static void expect_call(const BfBinding* binding, uint32_t frames)
{
    bf_fetch_line((uintptr_t)binding->outputs);
    bf_instance_expect(&binding->instance);
    bf_fetch_line((uintptr_t)binding->notify);
    const size_t bytes = sizeof(float) * (frames < EXPECTED_FRAMES ? frames : EXPECTED_FRAMES);
    for (size_t c = 0; c < EXPECTED_CHANNELS; ++c) {
        bf_fetch(binding->inputs[c], binding->inputs[c] ? bytes : 0);
        bf_fetch(binding->outputs[c], binding->outputs[c] ? bytes : 0);
    }
}

BF_HOT BF_REALTIME static void run(LV2_Handle handle, uint32_t frames)
{
    BfBinding* binding = handle;
    expect_call(binding, frames);
    if (binding->unconnected_outputs > 0) {
        frames = 0;
    }
    if (binding->control && binding->control->atom.size > sizeof binding->control->body) {
        bf_messenger_receive(&binding->messenger, binding->control);
        binding->has_messages = true;
    }
    if (bf_instance_run(&binding->instance, binding->inputs, binding->outputs, frames)) {
        bf_messenger_notice(&binding->messenger);
        binding->has_messages = true;
    }
    write_notify(binding, frames);
}

// There is nothing to stop, but not every host checks for a null function.
static void deactivate(LV2_Handle handle)
{
    (void)handle;
}

static void cleanup(LV2_Handle handle)
{
    BfBinding* binding = handle;
    bf_instance_clear(&binding->instance);
    free(binding);
}

static uint32_t get_options(LV2_Handle handle, LV2_Options_Option* options)
{
    (void)handle, (void)options;
    return LV2_OPTIONS_ERR_BAD_KEY;
}

static uint32_t set_options(LV2_Handle handle, const LV2_Options_Option* options)
{
    BfBinding* binding = handle;
    const int32_t block = find_option(binding->map, options, LV2_BUF_SIZE__nominalBlockLength);
    binfold_set_host(binding->instance.convolver, (uint32_t)block, 0);
    return LV2_OPTIONS_SUCCESS;
}

static const void* extension_data(const char* uri)
{
    static const LV2_Options_Interface options = {get_options, set_options};
    if (strcmp(uri, LV2_STATE__interface) == 0) {
        return &bf_state_interface;
    }
    return strcmp(uri, LV2_OPTIONS__interface) == 0 ? &options : NULL;
}

static LV2_Descriptor descriptors[BF_VARIANT_COUNT];

__attribute__((constructor)) static void describe_variants(void)
{
    for (uint32_t i = 0; i < BF_VARIANT_COUNT; ++i) {
        descriptors[i] = (LV2_Descriptor){
            bf_variants[i].uri, instantiate, connect_port,   activate, run,
            deactivate,         cleanup,     extension_data,
        };
    }
}

LV2_SYMBOL_EXPORT const LV2_Descriptor* lv2_descriptor(uint32_t index)
{
    return index < BF_VARIANT_COUNT ? &descriptors[index] : NULL;
}
