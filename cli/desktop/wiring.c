#include "cli/desktop/wiring.h"

#include "dsp/base/clock.h"

#include <spa/utils/json.h>

#include <stdio.h>
#include <string.h>

#define LINKING_PATIENCE BF_SECOND
// The server can crash if links are removed while it is still setting them up again.
#define SETTLING_TIME (BF_SECOND / 2)

CliObject* cli_node_named(const CliGraph* graph, const char* name)
{
    return cli_graph_find(graph, CLI_NODE, PW_KEY_NODE_NAME, name);
}

const char* cli_title_of(const CliObject* node)
{
    const char* description = cli_text_of(node, PW_KEY_NODE_DESCRIPTION);
    const char* nick = cli_text_of(node, PW_KEY_NODE_NICK);
    return *description ? description : *nick ? nick : cli_text_of(node, PW_KEY_NODE_NAME);
}

const CliObject* cli_node_titled(const CliGraph* graph, const char* title, const CliObject* likely)
{
    const CliObject* found = NULL;
    size_t count = 0;
    CLI_EACH (node, graph, CLI_NODE) {
        if (strcmp(cli_title_of(node), title) == 0 && cli_port_of(node, true, 0)) {
            if (node == likely) {
                return node;
            }
            found = node;
            ++count;
        }
    }
    return count == 1 ? found : NULL;
}

CliNodeName cli_output_in(const CliGraph* graph, const char* entry)
{
    const char* text = cli_graph_entry(graph, "default", PW_ID_CORE, entry);
    struct pw_properties* fields = pw_properties_new_string(text);
    const char* found = fields ? pw_properties_get(fields, "name") : NULL;
    CliNodeName name;
    snprintf(name.text, sizeof name.text, "%s", found ? found : "");
    pw_properties_free(fields);
    return name;
}

void cli_choose_output(CliGraph* graph, const char* sink)
{
    char quoted[sizeof(CliNodeName)];
    char text[sizeof quoted + 16];
    spa_json_encode_string(quoted, sizeof quoted, sink);
    snprintf(text, sizeof text, "{\"name\":%s}", quoted);
    cli_graph_set_entry(graph, "default", PW_ID_CORE, CLI_CHOSEN_SINK, "Spa:String:JSON", text);
}

// What follows "NAME:" in `text`, or null.
static const char* after(const char* text, const char* name)
{
    const size_t length = strlen(name);
    return strncmp(text, name, length) == 0 && text[length] == ':' ? text + length + 1 : NULL;
}

// By its node's title if `is_by_title`, or else by that node's name. One of `likely` wins.
static const CliObject* find_port(const CliGraph* graph, const char* text, bool is_by_title,
                                  const CliObject* likely)
{
    const CliObject* found = NULL;
    CLI_EACH (node, graph, CLI_NODE) {
        const char* rest =
            after(text, is_by_title ? cli_title_of(node) : cli_text_of(node, PW_KEY_NODE_NAME));
        for (const CliObject* port = NULL;
             rest && (port = cli_graph_next(graph, CLI_PORT, port));) {
            if (port->node == node->id && cli_is_audio_port(port, true) &&
                strcmp(rest, cli_text_of(port, PW_KEY_PORT_NAME)) == 0 &&
                (!found || node == likely)) {
                found = port;
            }
        }
    }
    return found;
}

BfStatus cli_wire_to(const CliObject* card, CliJackTarget target, char** wire, BfError* error)
{
    const CliObject* node = target.number ? cli_node_titled(card->graph, target.name, card) : NULL;
    const CliObject* port = node            ? cli_port_of(node, true, target.number - 1)
                            : target.number ? NULL
                                            : find_port(card->graph, target.name, true, card);
    if (!port && node) {
        return BF_FAIL(error, BF_BAD_FILE, "'%s' has no channel %u", target.name, target.number);
    }
    if (!port) {
        return BF_FAIL(error, BF_BAD_FILE, "there is no '%s'", target.name);
    }
    return asprintf(wire, "%s:%s",
                    cli_text_of(cli_object_at(port, PW_KEY_NODE_ID), PW_KEY_NODE_NAME),
                    cli_text_of(port, PW_KEY_PORT_NAME)) < 0
               ? BF_FAIL_MEMORY(error)
               : BF_OK;
}

bool cli_is_wired_to(const CliSetup* setup, const CliObject* node)
{
    bool is = false;
    for (size_t w = 0; node && w < setup->wires.count; ++w) {
        is |= after(setup->wires.words[w], cli_text_of(node, PW_KEY_NODE_NAME)) != NULL;
    }
    return is;
}

BfStatus cli_find_wires(const CliGraph* graph, const CliSetup* setup, const CliObject** ports,
                        BfError* error)
{
    if (!cli_node_named(graph, setup->card)) {
        return BF_FAIL(error, BF_SYSTEM_FAILED, "the card '%s' (%s) is not there", setup->title,
                       setup->card);
    }
    for (size_t w = 0; w < setup->wires.count; ++w) {
        const char* wire = setup->wires.words[w];
        ports[w] = *wire ? find_port(graph, wire, false, NULL) : NULL;
        if (*wire && !ports[w]) {
            return BF_FAIL(error, BF_SYSTEM_FAILED,
                           "output %zu is for the channel %s, which is not there", w + 1, wire);
        }
    }
    return BF_OK;
}

static bool must_be_replaced(const CliObject* link)
{
    return link->spoilt && bf_now() - link->spoilt > SETTLING_TIME;
}

const CliObject* cli_link_between(const CliObject* from, const CliObject* to)
{
    CLI_EACH (link, from->graph, CLI_LINK) {
        if (link->node == to->node && !must_be_replaced(link) &&
            pw_properties_get_uint32(link->properties, PW_KEY_LINK_OUTPUT_PORT, PW_ID_ANY) ==
                from->id &&
            pw_properties_get_uint32(link->properties, PW_KEY_LINK_INPUT_PORT, PW_ID_ANY) ==
                to->id) {
            return link;
        }
    }
    return NULL;
}

void cli_keep_link(CliLink* link, const CliObject* from, const CliObject* to, bool is_passive)
{
    const bool is_same = from && to && link->from == from->id && link->to == to->id;
    if (link->proxy && is_same &&
        (cli_link_between(from, to) || bf_now() < link->asked + LINKING_PATIENCE)) {
        return;
    }
    if (link->proxy) {
        pw_proxy_destroy(link->proxy);
        link->proxy = NULL;
    }
    struct pw_properties* properties =
        from && to ? pw_properties_new(PW_KEY_LINK_PASSIVE, is_passive ? "true" : "false", NULL)
                   : NULL;
    if (properties) {
        pw_properties_setf(properties, PW_KEY_LINK_OUTPUT_PORT, "%u", from->id);
        pw_properties_setf(properties, PW_KEY_LINK_INPUT_PORT, "%u", to->id);
        *link = (CliLink){from->id, to->id,
                          pw_core_create_object(from->graph->core, "link-factory",
                                                PW_TYPE_INTERFACE_Link, PW_VERSION_LINK,
                                                &properties->dict, 0),
                          bf_now()};
        pw_properties_free(properties);
    }
}
