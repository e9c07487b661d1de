// A set-up in PipeWire's graph: its card's ports, its sink, and the desktop's choice of output.
// All of it is for under the graph's lock.
#pragma once

#include "cli/desktop/graph.h"
#include "cli/desktop/setups.h"
#include "cli/jack/settings.h"

#define CLI_DESKTOP_STAMP "binfold.stamp" // a property of a player's node
#define CLI_CHOSEN_SINK "default.configured.audio.sink"
#define CLI_DEFAULT_SINK "default.audio.sink"

CliObject* cli_node_named(const CliGraph* graph, const char* name);

// What people and JACK programs know a node by.
const char* cli_title_of(const CliObject* node);

// The node with inputs that has this title: `likely` if it does, else the only one. Or null.
const CliObject* cli_node_titled(const CliGraph* graph, const char* title, const CliObject* likely);

// The name of the node in one of the two entries above. It is empty if there is none.
typedef struct {
    char text[512];
} CliNodeName;

CliNodeName cli_output_in(const CliGraph* graph, const char* entry);
void cli_choose_output(CliGraph* graph, const char* sink);

// The wire of a target of the options, for the caller to free. `card` is likeliest to be meant.
BfStatus cli_wire_to(const CliObject* card, CliJackTarget target, char** wire, BfError* error);

// Whether one of the set-up's wires goes to this node.
bool cli_is_wired_to(const CliSetup* setup, const CliObject* node);

// The port of each wire, or null where it is empty. Fails, with the reason, unless all are there.
BfStatus cli_find_wires(const CliGraph* graph, const CliSetup* setup, const CliObject** ports,
                        BfError* error);

// A link that lasts as long as our connection. Start with zeros.
typedef struct {
    uint32_t from;
    uint32_t to;
    struct pw_proxy* proxy; // or null
    uint64_t asked;
} CliLink;

// Makes it, or makes it again if it has gone or is spoilt. With a null port there is to be none. A
// passive one lets the graph sleep.
void cli_keep_link(CliLink* link, const CliObject* from, const CliObject* to, bool is_passive);

// The link between these ports, unless it is spoilt; or null.
const CliObject* cli_link_between(const CliObject* from, const CliObject* to);
