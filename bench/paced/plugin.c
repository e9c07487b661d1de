#include "bench/paced/plugin.h"

#include "bench/workload.h"
#include "dsp/base/planes.h"

#include <lilv/lilv.h>
#include <lv2/atom/forge.h>
#include <lv2/buf-size/buf-size.h>
#include <lv2/options/options.h>
#include <lv2/patch/patch.h>
#include <lv2/state/state.h>
#include <lv2/worker/worker.h>

#include <sched.h>
#include <stdlib.h>
#include <string.h>

#define ARDOUR_THREADS "http://ardour.org/lv2/threads/#"

enum {
    CHANNELS = 2,
    MOST_URIS = 1024,
    MOST_PORTS = 256,
    MOST_MESSAGES = 64,
    MESSAGE_WORDS = 256,
    SEQUENCE_BYTES = 1 << 20, // LSP asks for over half of this
    OPTION_COUNT = 6,
    FEATURE_COUNT = 5,
};

typedef struct {
    uint32_t count;
    uint32_t sizes[MOST_MESSAGES];
    uint64_t bodies[MOST_MESSAGES][MESSAGE_WORDS];
} Queue;

typedef union {
    LV2_Atom_Sequence sequence;
    uint64_t words[SEQUENCE_BYTES / sizeof(uint64_t)];
} Events;

// Reading every installed plugin takes long, so all instances share one world.
static LilvWorld* world;
static uint32_t instances;

struct Plugin {
    const LilvPlugin* description;
    LilvInstance* instance;
    const LV2_Worker_Interface* worker;
    uint32_t block;

    char* uris[MOST_URIS];
    LV2_URID_Map map;
    LV2_Worker_Schedule schedule;
    LV2_State_Map_Path map_path;
    int32_t option_values[OPTION_COUNT];
    LV2_Options_Option options[OPTION_COUNT + 1];
    LV2_Feature features[FEATURE_COUNT];
    const LV2_Feature* feature_list[FEATURE_COUNT + 1];
    LV2_Atom_Forge forge;

    LV2_URID state_key;
    const char* state_path;
    Queue requests;
    Queue responses;
    float controls[MOST_PORTS];
    float** audio; // the inputs, then the outputs
};

// Instances run one after another, so these serve all, as in a real host.
static Events events_in;
static Events events_out;

static LV2_URID map_uri(LV2_URID_Map_Handle handle, const char* uri)
{
    char** uris = ((Plugin*)handle)->uris;
    LV2_URID index = 0;
    while (uris[index] && strcmp(uris[index], uri) != 0) {
        bench_require(++index < MOST_URIS, "the plugin maps too many URIs");
    }
    uris[index] = uris[index] ? uris[index] : strdup(uri);
    return index + 1;
}

static LV2_Worker_Status enqueue(void* handle, uint32_t size, const void* body)
{
    Queue* queue = handle;
    if (queue->count == MOST_MESSAGES || size > sizeof queue->bodies[0]) {
        return LV2_WORKER_ERR_NO_SPACE;
    }
    memcpy(queue->bodies[queue->count], body, size);
    queue->sizes[queue->count++] = size;
    return LV2_WORKER_SUCCESS;
}

static char* same_path(LV2_State_Map_Path_Handle handle, const char* path)
{
    (void)handle;
    return strdup(path);
}

// Those that Ardour gives.
static void make_features(Plugin* plugin)
{
    const int32_t block = (int32_t)plugin->block;
    const struct {
        const char* key;
        int32_t value;
    } options[OPTION_COUNT] = {
        {LV2_BUF_SIZE__minBlockLength, block},
        {LV2_BUF_SIZE__maxBlockLength, block},
        {LV2_BUF_SIZE__nominalBlockLength, block},
        {LV2_BUF_SIZE__sequenceSize, SEQUENCE_BYTES},
        {ARDOUR_THREADS "schedPolicy", SCHED_FIFO},
        {ARDOUR_THREADS "schedPriority", BENCH_PRIORITY - 2},
    };
    plugin->map = (LV2_URID_Map){plugin, map_uri};
    plugin->schedule = (LV2_Worker_Schedule){&plugin->requests, enqueue};
    plugin->map_path = (LV2_State_Map_Path){NULL, same_path, same_path};
    lv2_atom_forge_init(&plugin->forge, &plugin->map);
    for (size_t i = 0; i < OPTION_COUNT; ++i) {
        plugin->option_values[i] = options[i].value;
        plugin->options[i] = (LV2_Options_Option){.context = LV2_OPTIONS_INSTANCE,
                                                  .key = map_uri(plugin, options[i].key),
                                                  .size = sizeof(int32_t),
                                                  .type = plugin->forge.Int,
                                                  .value = &plugin->option_values[i]};
    }
    const LV2_Feature features[FEATURE_COUNT] = {
        {LV2_URID__map, &plugin->map},
        {LV2_WORKER__schedule, &plugin->schedule},
        {LV2_STATE__mapPath, &plugin->map_path},
        {LV2_OPTIONS__options, plugin->options},
        {LV2_BUF_SIZE__boundedBlockLength, NULL},
    };
    for (size_t i = 0; i < FEATURE_COUNT; ++i) {
        plugin->features[i] = features[i];
        plugin->feature_list[i] = &plugin->features[i];
    }
}

static bool port_is(const Plugin* plugin, uint32_t index, const char* class_uri)
{
    LilvNode* node = lilv_new_uri(world, class_uri);
    const LilvPort* port = lilv_plugin_get_port_by_index(plugin->description, index);
    const bool is = lilv_port_is_a(plugin->description, port, node);
    lilv_node_free(node);
    return is;
}

static void connect_ports(Plugin* plugin)
{
    const uint32_t count = lilv_plugin_get_num_ports(plugin->description);
    bench_require(count <= MOST_PORTS, "the plugin has too many ports");
    lilv_plugin_get_port_ranges_float(plugin->description, NULL, NULL, plugin->controls);
    uint32_t inputs = 0;
    uint32_t outputs = 0;
    for (uint32_t i = 0; i < count; ++i) {
        const bool is_input = port_is(plugin, i, LV2_CORE__InputPort);
        void* buffer = &plugin->controls[i];
        if (port_is(plugin, i, LV2_CORE__AudioPort)) {
            bench_require((is_input ? inputs : outputs) < CHANNELS, "the plugin is not stereo");
            buffer = is_input ? plugin_input(plugin, inputs++) : plugin_output(plugin, outputs++);
        } else if (port_is(plugin, i, LV2_ATOM__AtomPort)) {
            buffer = is_input ? &events_in : &events_out;
        }
        lilv_instance_connect_port(plugin->instance, i, buffer);
    }
}

static void clear_events(Plugin* plugin)
{
    events_in.sequence.atom = (LV2_Atom){sizeof(LV2_Atom_Sequence_Body), plugin->forge.Sequence};
}

Plugin* plugin_new(const char* uri, uint32_t block)
{
    Plugin* plugin = calloc(1, sizeof *plugin);
    bench_require(plugin, "out of memory");
    plugin->block = block;
    plugin->audio = bf_planes_new(2 * CHANNELS, block);
    bench_require(plugin->audio, "out of memory");
    if (instances++ == 0) {
        world = lilv_world_new();
        bench_require(world, "out of memory");
        lilv_world_load_all(world);
    }
    LilvNode* name = lilv_new_uri(world, uri);
    plugin->description = lilv_plugins_get_by_uri(lilv_world_get_all_plugins(world), name);
    lilv_node_free(name);
    bench_require(plugin->description, "the plugin is not installed");

    make_features(plugin);
    plugin->instance =
        lilv_plugin_instantiate(plugin->description, BENCH_RATE, plugin->feature_list);
    bench_require(plugin->instance, "the plugin does not start");
    plugin->worker = lilv_instance_get_extension_data(plugin->instance, LV2_WORKER__interface);
    connect_ports(plugin);
    clear_events(plugin);
    return plugin;
}

void plugin_free(Plugin* plugin)
{
    lilv_instance_deactivate(plugin->instance);
    lilv_instance_free(plugin->instance);
    if (--instances == 0) {
        lilv_world_free(world);
    }
    for (size_t i = 0; i < MOST_URIS; ++i) {
        free(plugin->uris[i]);
    }
    bf_planes_free(plugin->audio);
    free(plugin);
}

float* plugin_control(Plugin* plugin, const char* symbol)
{
    LilvNode* name = lilv_new_string(world, symbol);
    const LilvPort* port = lilv_plugin_get_port_by_symbol(plugin->description, name);
    lilv_node_free(name);
    bench_require(port, "the plugin has no such port");
    return &plugin->controls[lilv_port_get_index(plugin->description, port)];
}

static const void* retrieve(LV2_State_Handle handle, uint32_t key, size_t* size, uint32_t* type,
                            uint32_t* flags)
{
    const Plugin* plugin = handle;
    if (key != plugin->state_key) {
        return NULL;
    }
    *size = strlen(plugin->state_path) + 1;
    *type = plugin->forge.Path;
    *flags = LV2_STATE_IS_POD | LV2_STATE_IS_PORTABLE;
    return plugin->state_path;
}

void plugin_restore_path(Plugin* plugin, const char* key, const char* path)
{
    const LV2_State_Interface* state =
        lilv_instance_get_extension_data(plugin->instance, LV2_STATE__interface);
    plugin->state_key = map_uri(plugin, key);
    plugin->state_path = path;
    bench_require(state && state->restore(lilv_instance_get_handle(plugin->instance), retrieve,
                                          plugin, 0, plugin->feature_list) == LV2_STATE_SUCCESS,
                  "the plugin refuses the state");
}

void plugin_send_path(Plugin* plugin, const char* key, const char* path)
{
    LV2_Atom_Forge* forge = &plugin->forge;
    LV2_Atom_Forge_Frame sequence;
    LV2_Atom_Forge_Frame object;
    lv2_atom_forge_set_buffer(forge, (uint8_t*)events_in.words, SEQUENCE_BYTES);
    lv2_atom_forge_sequence_head(forge, &sequence, 0);
    lv2_atom_forge_frame_time(forge, 0);
    lv2_atom_forge_object(forge, &object, 0, map_uri(plugin, LV2_PATCH__Set));
    lv2_atom_forge_key(forge, map_uri(plugin, LV2_PATCH__property));
    lv2_atom_forge_urid(forge, map_uri(plugin, key));
    lv2_atom_forge_key(forge, map_uri(plugin, LV2_PATCH__value));
    lv2_atom_forge_path(forge, path, (uint32_t)strlen(path));
    forge->stack = NULL;
}

void plugin_activate(Plugin* plugin)
{
    lilv_instance_activate(plugin->instance);
}

float* plugin_input(Plugin* plugin, uint32_t channel)
{
    return plugin->audio[channel];
}

float* plugin_output(Plugin* plugin, uint32_t channel)
{
    return plugin->audio[CHANNELS + channel];
}

void plugin_run(Plugin* plugin)
{
    LV2_Handle handle = lilv_instance_get_handle(plugin->instance);
    events_out.sequence.atom = (LV2_Atom){SEQUENCE_BYTES - sizeof(LV2_Atom), plugin->forge.Chunk};
    lilv_instance_run(plugin->instance, plugin->block);
    Queue* responses = &plugin->responses;
    for (uint32_t i = 0; i < responses->count; ++i) {
        plugin->worker->work_response(handle, responses->sizes[i], responses->bodies[i]);
    }
    responses->count = 0;
    if (plugin->worker && plugin->worker->end_run) {
        plugin->worker->end_run(handle);
    }
    clear_events(plugin);
}

void plugin_work(Plugin* plugin)
{
    Queue* requests = &plugin->requests;
    for (uint32_t i = 0; i < requests->count; ++i) {
        plugin->worker->work(lilv_instance_get_handle(plugin->instance), enqueue,
                             &plugin->responses, requests->sizes[i], requests->bodies[i]);
    }
    requests->count = 0;
}
