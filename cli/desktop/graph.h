// A connection to PipeWire, with a picture of its graph that a thread keeps up to date.
#pragma once

#include "dsp/base/status.h"

#include <pipewire/pipewire.h>
// This needs that.
#include <pipewire/extensions/metadata.h>

#define CLI_DESKTOP_PROGRAM "binfold-desktop" // the application's name
#define CLI_DESKTOP_ROLE "binfold.role"       // a property of its clients

typedef enum {
    CLI_CLIENT,
    CLI_NODE,
    CLI_PORT,
    CLI_LINK,
    CLI_METADATA,
} CliObjectKind;

typedef struct CliGraph CliGraph;
typedef struct CliObject CliObject;
struct CliObject {
    CliGraph* graph;
    CliObjectKind kind;
    uint32_t id;
    uint32_t node; // the id of a port's, or of the one that a link goes to
    struct pw_properties* properties;
    float volume; // of a sink: its loudest channel's, as a gain
    bool is_muted;
    bool is_active;  // of a link
    uint64_t spoilt; // when a link lost its sound for good; or 0
    bool is_marked;  // for the picture's user
    struct pw_proxy* proxy;
    struct spa_hook listener;
    CliObject* next;
};

// Start with zeros, and the first two if changes are wanted.
struct CliGraph {
    void (*on_change)(void* context); // on the thread, under its lock
    void* context;
    bool is_dead;
    bool is_old; // the server is from before 1.0.4
    struct pw_thread_loop* loop;
    struct pw_context* pipewire;
    struct pw_core* core;
    struct pw_registry* registry;
    struct spa_hook core_listener;
    struct spa_hook registry_listener;
    struct pw_properties* entries; // of the metadata
    CliObject* objects;
    int doubts; // calls of cli_graph_refresh() that are still to read the metadata again
    int last_done;
    bool is_whole;
};

// Returns with the whole picture. `role` tells our programs apart. On failure it is left closed.
BfStatus cli_graph_open(CliGraph* graph, const char* role, BfError* error);

// Accepts one that is closed.
void cli_graph_close(CliGraph* graph);

// All the rest is for under this lock.
void cli_graph_lock(const CliGraph* graph);
void cli_graph_unlock(const CliGraph* graph);

// PipeWire tells nobody of a change of metadata while a new client is reading it. So one who must
// miss none calls this a few times a second.
void cli_graph_refresh(CliGraph* graph);

// Lets the picture move on for a moment.
void cli_graph_pause(const CliGraph* graph);

// Returns when the server has done all that was asked, and the picture shows it.
void cli_graph_settle(CliGraph* graph);

// The first after `object`, or with null the first of all, that is of this kind; or null.
CliObject* cli_graph_next(const CliGraph* graph, CliObjectKind kind, const CliObject* object);

#define CLI_EACH(object, graph, kind)                                                              \
    for (CliObject * (object) = NULL; ((object) = cli_graph_next((graph), (kind), (object)));)

// The newest of this kind whose property `key` is `value`; or null.
CliObject* cli_graph_find(const CliGraph* graph, CliObjectKind kind, const char* key,
                          const char* value);

// "" for one that it lacks, or for a null object.
const char* cli_text_of(const CliObject* object, const char* key);

// The object whose id is the property `key` of this one; or null.
CliObject* cli_object_at(const CliObject* object, const char* key);

// The node's audio port of that direction and number, from 0; or null. `node` may be null.
CliObject* cli_port_of(const CliObject* node, bool is_input, uint32_t index);

bool cli_is_audio_port(const CliObject* port, bool is_input);
bool cli_is_sink(const CliObject* node);
bool cli_is_program(const CliObject* node); // that plays

// A value in the table "default" or "settings"; "" if there is none.
const char* cli_graph_entry(const CliGraph* graph, const char* table, uint32_t subject,
                            const char* key);

// A null value removes it. The picture has it at once.
void cli_graph_set_entry(CliGraph* graph, const char* table, uint32_t subject, const char* key,
                         const char* type, const char* value);
