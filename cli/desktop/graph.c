#include "cli/desktop/graph.h"

#include "dsp/base/clock.h"

#include <spa/param/audio/raw.h>
#include <spa/param/props.h>
#include <spa/pod/iter.h>

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define PATIENCE_SECONDS 10
#define PAUSE_US 20000

typedef struct {
    char text[512];
} EntryKey;

static EntryKey entry_key(const char* table, uint32_t subject, const char* key)
{
    EntryKey made;
    snprintf(made.text, sizeof made.text, "%s %u %s", table, subject, key);
    return made;
}

static void tell(CliGraph* graph)
{
    if (graph->is_whole && graph->on_change) {
        graph->on_change(graph->context);
    }
}

// --- The thread

static void drop_entries(CliGraph* graph, const char* prefix)
{
    const struct spa_dict* all = &graph->entries->dict;
    for (uint32_t e = all->n_items; e-- > 0;) {
        if (strncmp(all->items[e].key, prefix, strlen(prefix)) == 0) {
            pw_properties_set(graph->entries, all->items[e].key, NULL);
        }
    }
}

static int on_entry(void* data, uint32_t subject, const char* key, const char* type,
                    const char* value)
{
    (void)type;
    const CliObject* table = data;
    const EntryKey whole =
        entry_key(cli_text_of(table, PW_KEY_METADATA_NAME), subject, key ? key : "");
    if (key) {
        pw_properties_set(table->graph->entries, whole.text, value);
    } else {
        drop_entries(table->graph, whole.text);
    }
    tell(table->graph);
    return 0;
}

// If a node is suspended just as it is being woken, PipeWire starts its links again too early. They
// then carry nothing, whatever state they show later.
static void spoil_links(const CliObject* node)
{
    CLI_EACH (link, node->graph, CLI_LINK) {
        if (link->is_active &&
            (link->node == node->id || cli_object_at(link, PW_KEY_LINK_OUTPUT_NODE) == node)) {
            link->spoilt = bf_now();
        }
    }
}

static void on_node_info(void* data, const struct pw_node_info* info)
{
    const CliObject* node = data;
    if (info->change_mask & PW_NODE_CHANGE_MASK_STATE && info->state == PW_NODE_STATE_SUSPENDED) {
        spoil_links(node);
    }
    if (info->change_mask & PW_NODE_CHANGE_MASK_PROPS) {
        pw_properties_update(node->properties, info->props);
        tell(node->graph);
    }
}

static void on_link_info(void* data, const struct pw_link_info* info)
{
    CliObject* link = data;
    link->is_active = info->state == PW_LINK_STATE_ACTIVE;
}

static void on_client_info(void* data, const struct pw_client_info* info)
{
    const CliObject* client = data;
    if (info->change_mask & PW_CLIENT_CHANGE_MASK_PROPS) {
        pw_properties_update(client->properties, info->props);
    }
}

static void on_param(void* data, int sequence, uint32_t id, uint32_t index, uint32_t next,
                     const struct spa_pod* param)
{
    (void)sequence, (void)id, (void)index, (void)next;
    CliObject* node = data;
    const struct spa_pod_prop* mute = spa_pod_find_prop(param, NULL, SPA_PROP_mute);
    const struct spa_pod_prop* levels = spa_pod_find_prop(param, NULL, SPA_PROP_channelVolumes);
    if (mute) {
        spa_pod_get_bool(&mute->value, &node->is_muted);
    }
    float gains[SPA_AUDIO_MAX_CHANNELS];
    const uint32_t count =
        levels ? spa_pod_copy_array(&levels->value, SPA_TYPE_Float, gains, SPA_AUDIO_MAX_CHANNELS)
               : 0;
    for (uint32_t c = 0; c < count; ++c) {
        node->volume = c ? fmaxf(node->volume, gains[c]) : gains[c];
    }
    tell(node->graph);
}

static const struct pw_metadata_events table_events = {PW_VERSION_METADATA_EVENTS, on_entry};
static const struct pw_node_events node_events = {PW_VERSION_NODE_EVENTS, on_node_info, on_param};
static const struct pw_link_events link_events = {PW_VERSION_LINK_EVENTS, on_link_info};
static const struct pw_client_events client_events = {PW_VERSION_CLIENT_EVENTS,
                                                      .info = on_client_info};

static const struct {
    const char* type;
    uint32_t version;
    const void* events; // null where the registry tells enough
} kinds[] = {
    [CLI_CLIENT] = {PW_TYPE_INTERFACE_Client, PW_VERSION_CLIENT, &client_events},
    [CLI_NODE] = {PW_TYPE_INTERFACE_Node, PW_VERSION_NODE, &node_events},
    [CLI_PORT] = {PW_TYPE_INTERFACE_Port, PW_VERSION_PORT, NULL},
    [CLI_LINK] = {PW_TYPE_INTERFACE_Link, PW_VERSION_LINK, &link_events},
    [CLI_METADATA] = {PW_TYPE_INTERFACE_Metadata, PW_VERSION_METADATA, &table_events},
};

static void follow(CliObject* object)
{
    const CliObjectKind kind = object->kind;
    object->proxy = pw_registry_bind(object->graph->registry, object->id, kinds[kind].type,
                                     kinds[kind].version, 0);
    if (object->proxy) {
        pw_proxy_add_object_listener(object->proxy, &object->listener, kinds[kind].events, object);
    }
    if (object->proxy && cli_is_sink(object)) {
        pw_node_subscribe_params((struct pw_node*)object->proxy, &(uint32_t){SPA_PARAM_Props}, 1);
    }
}

static void stop_following(CliObject* object)
{
    if (object->proxy) {
        spa_hook_remove(&object->listener);
        pw_proxy_destroy(object->proxy);
    }
}

static void on_global(void* data, uint32_t id, uint32_t permissions, const char* type,
                      uint32_t version, const struct spa_dict* properties)
{
    (void)permissions, (void)version;
    CliGraph* graph = data;
    CliObjectKind kind = CLI_CLIENT;
    while (kind <= CLI_METADATA && strcmp(kinds[kind].type, type) != 0) {
        ++kind;
    }
    CliObject* object = kind <= CLI_METADATA && properties ? malloc(sizeof *object) : NULL;
    struct pw_properties* copy = object ? pw_properties_new_dict(properties) : NULL;
    if (!copy) {
        free(object);
        return;
    }
    const uint32_t node = pw_properties_get_uint32(
        copy, kind == CLI_LINK ? PW_KEY_LINK_INPUT_NODE : PW_KEY_NODE_ID, PW_ID_ANY);
    *object = (CliObject){graph, kind, id, node, copy, .volume = 1, .next = graph->objects};
    graph->objects = object;
    graph->doubts = kind == CLI_CLIENT ? 2 : graph->doubts;
    if (kinds[kind].events) {
        follow(object);
    }
    tell(graph);
}

static void drop(CliObject** place)
{
    CliObject* object = *place;
    *place = object->next;
    // Ids are used again.
    drop_entries(object->graph, object->kind == CLI_METADATA
                                    ? cli_text_of(object, PW_KEY_METADATA_NAME)
                                    : entry_key("default", object->id, "").text);
    stop_following(object);
    pw_properties_free(object->properties);
    free(object);
}

static void on_global_gone(void* data, uint32_t id)
{
    CliGraph* graph = data;
    for (CliObject** place = &graph->objects; *place; place = &(*place)->next) {
        if ((*place)->id == id) {
            drop(place);
            tell(graph);
            return;
        }
    }
}

static void on_core_info(void* data, const struct pw_core_info* info)
{
    CliGraph* graph = data;
    graph->is_old = strverscmp(info->version, "1.0.4") < 0;
}

static void on_done(void* data, uint32_t id, int sequence)
{
    CliGraph* graph = data;
    graph->last_done = id == PW_ID_CORE ? sequence : graph->last_done;
    pw_thread_loop_signal(graph->loop, false);
}

// Any other error is about an object that went while it was being used.
static void on_error(void* data, uint32_t id, int sequence, int result, const char* message)
{
    (void)sequence, (void)message;
    CliGraph* graph = data;
    if (id == PW_ID_CORE && result == -EPIPE) {
        graph->is_dead = true;
        pw_thread_loop_signal(graph->loop, false);
        tell(graph);
    }
}

static const struct pw_core_events core_events = {PW_VERSION_CORE_EVENTS, on_core_info, on_done,
                                                  .error = on_error};
static const struct pw_registry_events registry_events = {PW_VERSION_REGISTRY_EVENTS, on_global,
                                                          on_global_gone};

// --- Other threads

void cli_graph_lock(const CliGraph* graph)
{
    pw_thread_loop_lock(graph->loop);
}

void cli_graph_unlock(const CliGraph* graph)
{
    pw_thread_loop_unlock(graph->loop);
}

void cli_graph_refresh(CliGraph* graph)
{
    CliObject* table = cli_graph_find(graph, CLI_METADATA, PW_KEY_METADATA_NAME, "default");
    if (table && graph->doubts) {
        --graph->doubts;
        stop_following(table);
        follow(table);
    }
}

void cli_graph_pause(const CliGraph* graph)
{
    cli_graph_unlock(graph);
    usleep(PAUSE_US);
    cli_graph_lock(graph);
}

// The first round brings the objects, and the second what they say of themselves.
void cli_graph_settle(CliGraph* graph)
{
    for (int round = 0; round < 2 && !graph->is_dead; ++round) {
        const int sequence = pw_core_sync(graph->core, PW_ID_CORE, 0);
        while (graph->last_done != sequence && !graph->is_dead) {
            graph->is_dead =
                pw_thread_loop_timed_wait(graph->loop, PATIENCE_SECONDS) != 0 || graph->is_dead;
        }
    }
}

static bool join(CliGraph* graph, const char* role)
{
    graph->core = pw_context_connect(
        graph->pipewire,
        pw_properties_new(PW_KEY_APP_NAME, CLI_DESKTOP_PROGRAM, CLI_DESKTOP_ROLE, role, NULL), 0);
    graph->registry =
        graph->core ? pw_core_get_registry(graph->core, PW_VERSION_REGISTRY, 0) : NULL;
    if (graph->registry) {
        pw_core_add_listener(graph->core, &graph->core_listener, &core_events, graph);
        pw_registry_add_listener(graph->registry, &graph->registry_listener, &registry_events,
                                 graph);
        cli_graph_settle(graph);
    }
    graph->is_whole = graph->registry && !graph->is_dead;
    tell(graph);
    return graph->is_whole;
}

BfStatus cli_graph_open(CliGraph* graph, const char* role, BfError* error)
{
    graph->entries = pw_properties_new(NULL, NULL);
    graph->loop = pw_thread_loop_new("pipewire", NULL);
    graph->pipewire =
        graph->loop ? pw_context_new(pw_thread_loop_get_loop(graph->loop), NULL, 0) : NULL;
    bool is_open = graph->entries && graph->pipewire && pw_thread_loop_start(graph->loop) == 0;
    if (is_open) {
        cli_graph_lock(graph);
        is_open = join(graph, role);
        cli_graph_unlock(graph);
    }
    if (!is_open) {
        cli_graph_close(graph);
        return BF_FAIL(error, BF_SYSTEM_FAILED, "PipeWire is not running");
    }
    return BF_OK;
}

void cli_graph_close(CliGraph* graph)
{
    if (graph->loop) {
        pw_thread_loop_stop(graph->loop);
    }
    while (graph->objects) {
        drop(&graph->objects);
    }
    if (graph->registry) {
        spa_hook_remove(&graph->registry_listener);
        spa_hook_remove(&graph->core_listener);
        pw_proxy_destroy((struct pw_proxy*)graph->registry);
    }
    if (graph->pipewire) {
        pw_context_destroy(graph->pipewire);
    }
    if (graph->loop) {
        pw_thread_loop_destroy(graph->loop);
    }
    pw_properties_free(graph->entries);
    *graph = (CliGraph){graph->on_change, .context = graph->context};
}

CliObject* cli_graph_next(const CliGraph* graph, CliObjectKind kind, const CliObject* object)
{
    CliObject* next = object ? object->next : graph->objects;
    while (next && next->kind != kind) {
        next = next->next;
    }
    return next;
}

CliObject* cli_graph_find(const CliGraph* graph, CliObjectKind kind, const char* key,
                          const char* value)
{
    CLI_EACH (object, graph, kind) {
        if (*value && strcmp(cli_text_of(object, key), value) == 0) {
            return object;
        }
    }
    return NULL;
}

const char* cli_text_of(const CliObject* object, const char* key)
{
    const char* text = object ? pw_properties_get(object->properties, key) : NULL;
    return text ? text : "";
}

CliObject* cli_object_at(const CliObject* object, const char* key)
{
    const uint32_t id = pw_properties_get_uint32(object->properties, key, PW_ID_ANY);
    CliObject* found = object->graph->objects;
    while (found && found->id != id) {
        found = found->next;
    }
    return found;
}

bool cli_is_audio_port(const CliObject* port, bool is_input)
{
    return strcmp(cli_text_of(port, PW_KEY_PORT_DIRECTION), is_input ? "in" : "out") == 0 &&
           strstr(cli_text_of(port, PW_KEY_FORMAT_DSP), "audio");
}

CliObject* cli_port_of(const CliObject* node, bool is_input, uint32_t index)
{
    if (!node) {
        return NULL;
    }
    CLI_EACH (port, node->graph, CLI_PORT) {
        if (port->node == node->id &&
            pw_properties_get_uint32(port->properties, PW_KEY_PORT_ID, PW_ID_ANY) == index &&
            cli_is_audio_port(port, is_input)) {
            return port;
        }
    }
    return NULL;
}

bool cli_is_sink(const CliObject* node)
{
    return strncmp(cli_text_of(node, PW_KEY_MEDIA_CLASS), "Audio/Sink", strlen("Audio/Sink")) == 0;
}

bool cli_is_program(const CliObject* node)
{
    return strcmp(cli_text_of(node, PW_KEY_MEDIA_CLASS), "Stream/Output/Audio") == 0;
}

const char* cli_graph_entry(const CliGraph* graph, const char* table, uint32_t subject,
                            const char* key)
{
    const char* value = pw_properties_get(graph->entries, entry_key(table, subject, key).text);
    return value ? value : "";
}

void cli_graph_set_entry(CliGraph* graph, const char* table, uint32_t subject, const char* key,
                         const char* type, const char* value)
{
    const CliObject* found = cli_graph_find(graph, CLI_METADATA, PW_KEY_METADATA_NAME, table);
    if (found && found->proxy) {
        pw_metadata_set_property((struct pw_metadata*)found->proxy, subject, key, type, value);
        pw_properties_set(graph->entries, entry_key(table, subject, key).text, value);
    }
}
