#include "cli/desktop/fence.h"

#include "cli/desktop/wiring.h"

#include <stdio.h>
#include <string.h>

#define MANAGER "WirePlumber"

static bool is_ours(const CliObject* client)
{
    return strcmp(cli_text_of(client, PW_KEY_APP_NAME), CLI_DESKTOP_PROGRAM) == 0;
}

static bool is_card_of(const CliSetup* setup, const CliObject* node)
{
    return cli_is_sink(node) && cli_is_wired_to(setup, node);
}

// The old library fails a JACK program from which a port is hidden while it starts.
static bool is_kept_out(const CliObject* client)
{
    return client->graph->is_old
               ? strncmp(cli_text_of(client, PW_KEY_APP_NAME), MANAGER, strlen(MANAGER)) == 0
               : !is_ours(client);
}

static void permit(const CliObject* client, const CliObject* port, uint32_t rights)
{
    if (client->proxy && is_kept_out(client)) {
        const struct pw_permission permission = {port->id, rights};
        pw_client_update_permissions((struct pw_client*)client->proxy, 1, &permission);
    }
}

// The session manager then cannot link to them at all, so there is no moment of sound. A mark says
// that a port is hidden from all clients that have one.
static void hide_ports(const CliObject* card)
{
    CLI_EACH (port, card->graph, CLI_PORT) {
        if (port->node == card->id && cli_is_audio_port(port, true)) {
            CLI_EACH (client, card->graph, CLI_CLIENT) {
                if (!port->is_marked || !client->is_marked) {
                    permit(client, port, 0);
                }
            }
            port->is_marked = true;
        }
    }
}

static void show_ports(const CliObject* card)
{
    CLI_EACH (port, card->graph, CLI_PORT) {
        if (port->node == card->id && cli_is_audio_port(port, true)) {
            CLI_EACH (client, card->graph, CLI_CLIENT) {
                permit(client, port, PW_PERM_INVALID); // back to the client's default
            }
            port->is_marked = false;
        }
    }
}

// Those from before the fence, or from a client that could still see the ports.
static void end_links(const CliObject* card)
{
    CLI_EACH (link, card->graph, CLI_LINK) {
        if (link->node == card->id && !link->is_marked) {
            link->is_marked = true;
            if (!is_ours(cli_object_at(link, PW_KEY_CLIENT_ID))) {
                pw_registry_destroy(card->graph->registry, link->id);
            }
        }
    }
}

// An object's id is the older way to say it.
static bool names_card(const CliGraph* graph, const CliSetup* setup, const char* target, bool is_id)
{
    const CliObject* node = cli_node_named(graph, target);
    if (!node) {
        node = cli_graph_find(graph, CLI_NODE, is_id ? PW_KEY_OBJECT_ID : PW_KEY_OBJECT_SERIAL,
                              target);
    }
    return strcmp(target, setup->card) == 0 || is_card_of(setup, node);
}

static bool asks_for_card(const CliObject* stream, const CliSetup* setup)
{
    const CliGraph* graph = stream->graph;
    const char* const targets[] = {
        cli_graph_entry(graph, "default", stream->id, "target.object"),
        cli_graph_entry(graph, "default", stream->id, "target.node"),
        cli_text_of(stream, "target.object"),
        cli_text_of(stream, "node.target"),
    };
    for (size_t t = 0; t < sizeof targets / sizeof *targets; ++t) {
        if (*targets[t]) {
            return names_card(graph, setup, targets[t], t % 2);
        }
    }
    return false;
}

static void steer_streams(CliGraph* graph, const CliSetup* setup, const CliObject* sink)
{
    char id[16];
    snprintf(id, sizeof id, "%u", sink->id);
    CLI_EACH (node, graph, CLI_NODE) {
        if (cli_is_program(node) && asks_for_card(node, setup)) {
            cli_graph_set_entry(graph, "default", node->id, "target.node", "Spa:Id", id);
            cli_graph_set_entry(graph, "default", node->id, "target.object", "Spa:Id",
                                cli_text_of(sink, PW_KEY_OBJECT_SERIAL));
        }
    }
}

static void steer_entry(CliGraph* graph, const CliSetup* setup, const char* entry)
{
    if (strcmp(cli_output_in(graph, entry).text, setup->card) == 0 &&
        cli_node_named(graph, setup->sink) &&
        strcmp(cli_output_in(graph, CLI_CHOSEN_SINK).text, setup->sink) != 0) {
        cli_choose_output(graph, setup->sink);
    }
}

void cli_steer_choice(CliGraph* graph, const CliSetup* setup)
{
    steer_entry(graph, setup, CLI_CHOSEN_SINK);
    // The session manager falls back on the card when what was chosen has gone.
    if (!cli_node_named(graph, cli_output_in(graph, CLI_CHOSEN_SINK).text)) {
        steer_entry(graph, setup, CLI_DEFAULT_SINK);
    }
}

void cli_raise_fences(CliGraph* graph, const CliSetup* const* setups, size_t count)
{
    for (size_t s = 0; s < count; ++s) {
        CLI_EACH (node, graph, CLI_NODE) {
            if (is_card_of(setups[s], node)) {
                end_links(node);
                hide_ports(node);
            }
        }
        const CliObject* sink = cli_node_named(graph, setups[s]->sink);
        if (sink) {
            steer_streams(graph, setups[s], sink);
        }
    }
    CLI_EACH (client, graph, CLI_CLIENT) {
        client->is_marked = true;
    }
}

void cli_lower_fence(CliGraph* graph, const CliSetup* setup)
{
    CLI_EACH (node, graph, CLI_NODE) {
        if (is_card_of(setup, node)) {
            show_ports(node);
        }
    }
}
