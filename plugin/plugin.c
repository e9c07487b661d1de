// The plugin's entry point, and an instance's life outside the audio thread.
// Every host feature is optional.
#include "dsp/base/limits.h"
#include "plugin/instance.h"

#include <lv2/buf-size/buf-size.h>
#include <lv2/core/lv2_util.h>
#include <lv2/options/options.h>

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define ARDOUR_PRIORITY "http://ardour.org/lv2/threads/#schedPriority"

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

static BfLoaderSetup read_features(const LV2_Feature* const* features, LV2_URID_Map* map)
{
    const LV2_Options_Option* options = lv2_features_data(features, LV2_OPTIONS__options);
    const int32_t nominal = find_option(map, options, LV2_BUF_SIZE__nominalBlockLength);
    const int32_t longest = find_option(map, options, LV2_BUF_SIZE__maxBlockLength);
    const int32_t priority = find_option(map, options, ARDOUR_PRIORITY);
    BfLoaderSetup setup = {
        .block = (uint32_t)(nominal > 0 ? nominal : longest),
        .worker_priority = priority > 0 ? priority - 1 : 0,
        .schedule = lv2_features_data(features, LV2_WORKER__schedule),
    };
    if (setup.block == 0) {
        setup.block = BF_DEFAULT_BLOCK;
    }
    lv2_log_logger_init(&setup.logger, map, map ? lv2_features_data(features, LV2_LOG__log) : NULL);
    return setup;
}

static LV2_Handle instantiate(const LV2_Descriptor* descriptor, double rate, const char* bundle,
                              const LV2_Feature* const* features)
{
    (void)bundle;
    LV2_URID_Map* map = lv2_features_data(features, LV2_URID__map);
    BfLoaderSetup setup = read_features(features, map);
    if (!(rate >= BF_MIN_RATE && rate <= BF_MAX_RATE)) {
        lv2_log_error(&setup.logger, "binfold: the sample rate is %g Hz, and must be %u to %u Hz\n",
                      rate, BF_MIN_RATE, BF_MAX_RATE);
        return NULL;
    }
    setup.variant = bf_variant_find(descriptor->URI);
    setup.rate = (uint32_t)lround(rate);

    BfInstance* instance = malloc(sizeof *instance);
    BfWorker* loader = instance ? bf_loader_new(&setup) : NULL;
    if (!loader) {
        lv2_log_error(&setup.logger, "binfold: out of memory or threads\n");
        free(instance);
        return NULL;
    }
    *instance = (BfInstance){
        .player = bf_loader_player(loader),
        .reports = bf_loader_reports(loader),
        .needs_care = true,
        .is_unwired = true,
        .settings = bf_settings_initial(),
        .block = setup.block,
        .worker_priority = setup.worker_priority,
        .variant = setup.variant,
        .rate = setup.rate,
        .map = map,
        .loader = loader,
        .messenger = {.loader = loader, .variant = setup.variant, .rate = setup.rate},
    };
    for (BfPort port = BF_FIRST_INPUT; port < BF_PORT_AUDIO; ++port) {
        instance->spare[port] = bf_ports[port].initial;
        instance->ports[port] = &instance->spare[port];
    }
    if (map) {
        bf_protocol_init(&instance->messenger.protocol, map);
        instance->sequence_type = instance->messenger.protocol.forge.Sequence;
    }
    return instance;
}

static void connect_port(LV2_Handle handle, uint32_t port, void* data)
{
    BfInstance* instance = handle;
    const uint32_t first_output = BF_PORT_AUDIO + instance->variant->inputs;
    const uint32_t outputs = instance->variant->outputs;
    if (port == BF_PORT_CONTROL) {
        instance->control = instance->map ? data : NULL;
    } else if (port == BF_PORT_NOTIFY) {
        instance->notify = instance->map ? data : NULL;
    } else if (port < BF_PORT_AUDIO) {
        instance->ports[port] = data ? data : &instance->spare[port];
    } else if (port < first_output) {
        instance->inputs[port - BF_PORT_AUDIO] = data;
    } else if (port < first_output + outputs) {
        instance->outputs[port - first_output] = data;
        instance->is_unwired = !instance->outputs[0] || !instance->outputs[outputs - 1];
    }
}

// There is nothing to stop, but not every host checks for a null function.
static void deactivate(LV2_Handle handle)
{
    (void)handle;
}

static void cleanup(LV2_Handle handle)
{
    BfInstance* instance = handle;
    bf_loader_free(instance->loader);
    free(instance);
}

static LV2_Worker_Status work(LV2_Handle handle, LV2_Worker_Respond_Function respond,
                              LV2_Worker_Respond_Handle respond_handle, uint32_t size,
                              const void* data)
{
    (void)respond, (void)respond_handle, (void)size, (void)data;
    bf_loader_serve(((BfInstance*)handle)->loader);
    return LV2_WORKER_SUCCESS;
}

static LV2_Worker_Status work_response(LV2_Handle handle, uint32_t size, const void* body)
{
    (void)handle, (void)size, (void)body;
    return LV2_WORKER_SUCCESS;
}

static uint32_t get_options(LV2_Handle handle, LV2_Options_Option* options)
{
    (void)handle, (void)options;
    return LV2_OPTIONS_ERR_BAD_KEY;
}

static uint32_t set_options(LV2_Handle handle, const LV2_Options_Option* options)
{
    BfInstance* instance = handle;
    const int32_t block = find_option(instance->map, options, LV2_BUF_SIZE__nominalBlockLength);
    bf_instance_follow_host(instance, (uint32_t)block, 0);
    return LV2_OPTIONS_SUCCESS;
}

static const void* extension_data(const char* uri)
{
    static const LV2_Worker_Interface worker = {work, work_response, NULL};
    static const LV2_Options_Interface options = {get_options, set_options};
    if (strcmp(uri, LV2_STATE__interface) == 0) {
        return &bf_state_interface;
    }
    if (strcmp(uri, LV2_WORKER__interface) == 0) {
        return &worker;
    }
    return strcmp(uri, LV2_OPTIONS__interface) == 0 ? &options : NULL;
}

#define DESCRIPTOR(uri)                                                                            \
    {                                                                                              \
        uri, instantiate, connect_port, bf_instance_activate, bf_instance_run, deactivate,         \
            cleanup, extension_data                                                                \
    }

LV2_SYMBOL_EXPORT const LV2_Descriptor* lv2_descriptor(uint32_t index)
{
    static const LV2_Descriptor descriptors[BF_VARIANT_COUNT] = {
        DESCRIPTOR(BF_URI_MONO),
        DESCRIPTOR(BF_URI_MONO_TO_STEREO),
        DESCRIPTOR(BF_URI_STEREO),
    };
    return index < BF_VARIANT_COUNT ? &descriptors[index] : NULL;
}
