#include "cli/desktop/commands.h"
#include "cli/desktop/fence.h"
#include "cli/desktop/sinks.h"
#include "cli/desktop/system.h"
#include "cli/desktop/wiring.h"
#include "cli/message.h"
#include "dsp/base/clock.h"

#include <string.h>
#include <unistd.h>

#define PATIENCE (10 * BF_SECOND)

// All of this is under the graph's lock.

static bool is_card(const CliSetup* setup, const CliObject* node)
{
    return cli_is_sink(node) &&
           (cli_is_wired_to(setup, node) || node == cli_node_named(node->graph, setup->card));
}

// The card takes over the sink's volume, and is muted if programs are not to reach it as they are.
static BfStatus hand_level_over(const CliGraph* graph, const CliSetup* setup, bool has_drivers,
                                BfError* error)
{
    const CliObject* sink = cli_node_named(graph, setup->sink);
    const float volume = sink ? sink->volume : 1;
    const bool mutes = has_drivers || (sink && sink->is_muted);
    CLI_EACH (node, graph, CLI_NODE) {
        if (is_card(setup, node) &&
            ((mutes && !cli_mute_node(node->id)) ||
             (volume < 1 && !cli_set_node_gain(node->id, node->volume * volume)))) {
            return BF_FAIL(error, BF_SYSTEM_FAILED,
                           "wpctl could not turn '%s' down, so the filter stays on",
                           cli_title_of(node));
        }
    }
    const bool is_there = cli_node_named(graph, setup->card);
    if (sink && is_there && volume < 1) {
        cli_set_node_gain(sink->id, 1); // or the next `on` would start from it again
    }
    if (has_drivers) {
        cli_line(stdout,
                 is_there ? "%s is left muted: with no crossover, programs send it the full range."
                          : "%s is not there to be muted. When it returns, programs will send it "
                            "the full range.",
                 setup->title);
    }
    return BF_OK;
}

// An output that has been chosen since stays chosen. WirePlumber passes over a card until it has
// seen its ports again, and looks anew only when the choice changes.
static void give_choice_back(CliGraph* graph, CliSetups* setups, const CliBefore* before)
{
    const CliSetup* setup = cli_setup_for(setups, cli_output_in(graph, CLI_CHOSEN_SINK).text);
    if (!setup) {
        return;
    }
    const uint64_t end = bf_now() + PATIENCE / 5;
    do {
        cli_choose_output(graph, setup->sink);
        cli_choose_output(graph, setup->card);
        cli_graph_pause(graph);
        cli_graph_refresh(graph);
        cli_graph_settle(graph);
    } while (cli_node_named(graph, setup->card) && bf_now() < end &&
             strcmp(cli_output_in(graph, CLI_DEFAULT_SINK).text, setup->card) != 0);
    if (setup == setups->all && !*before->chosen) {
        cli_graph_set_entry(graph, "default", PW_ID_CORE, CLI_CHOSEN_SINK, NULL, NULL);
    }
}

static void stop_service(const CliGraph* graph)
{
    if (cli_has_systemd()) {
        cli_disable_unit();
    }
    // Without systemd, it ends when it finds no set-up.
    const uint64_t end = bf_now() + PATIENCE;
    while (cli_graph_find(graph, CLI_CLIENT, CLI_DESKTOP_ROLE, CLI_SERVICE_ROLE) &&
           bf_now() < end) {
        cli_graph_pause(graph);
    }
}

static BfStatus check_unmuted(const CliSetup* setup, BfError* error)
{
    return cli_setup_drivers(setup) != CLI_JACK_GUARDED_DRIVERS
               ? BF_OK
               : BF_FAIL(
                     error, BF_SYSTEM_FAILED,
                     "'%s' is not there to be muted, so its crossover stays on; if its drivers are "
                     "gone for good, run `binfold ctl --name %s forget` first",
                     setup->title, cli_setup_client(setup).text);
}

static BfStatus undo(CliGraph* graph, CliSetups* setups, const CliBefore* before, BfError* error)
{
    for (const CliSetup* setup = setups->all; setup < setups->all + setups->count; ++setup) {
        BF_TRY(cli_node_named(graph, setup->card) ? BF_OK : check_unmuted(setup, error));
    }
    // Nothing says what a set-up of release 0.1 is, so it is taken for a crossover.
    const bool is_unknown = !setups->count;
    CliNodeName card = {""};
    if (is_unknown) {
        snprintf(card.text, sizeof card.text, "%s",
                 cli_text_of(cli_node_titled(graph, before->card, NULL), PW_KEY_NODE_NAME));
        setups->all[setups->count++] = (CliSetup){CLI_FIRST_SINK, card.text, .title = before->card};
    }
    for (const CliSetup* setup = setups->all; setup < setups->all + setups->count; ++setup) {
        BF_TRY(hand_level_over(graph, setup, is_unknown || cli_setup_drivers(setup), error));
    }
    unlink(cli_setups_path().text);
    stop_service(graph);
    for (const CliSetup* setup = setups->all; setup < setups->all + setups->count; ++setup) {
        cli_lower_fence(graph, setup);
    }
    cli_graph_settle(graph);
    give_choice_back(graph, setups, before);
    if (*before->rates) {
        cli_graph_set_entry(graph, "settings", PW_ID_CORE, CLI_ALLOWED_RATES, NULL, before->rates);
    }
    CLI_EACH (node, graph, CLI_NODE) {
        if (strncmp(cli_text_of(node, PW_KEY_NODE_NAME), CLI_FIRST_SINK, strlen(CLI_FIRST_SINK)) ==
                0 &&
            cli_is_sink(node)) {
            pw_registry_destroy(graph->registry, node->id);
        }
    }
    cli_graph_settle(graph);
    setups->count = is_unknown ? 0 : setups->count;
    return BF_OK;
}

static BfStatus undo_in_absence(const CliSetups* setups, BfError* error)
{
    for (const CliSetup* setup = setups->all; setup < setups->all + setups->count; ++setup) {
        BF_TRY(check_unmuted(setup, error));
    }
    if (cli_has_systemd()) {
        cli_disable_unit();
    }
    return BF_OK;
}

BfStatus cli_desktop_off(BfError* error)
{
    CliBefore before = {0};
    CliSetups setups = {0};
    CliGraph graph = {0};
    cli_before_read(&before);
    const bool is_whole = cli_setups_read(&setups, error) == BF_OK; // what can be read is undone
    if (!before.is_stored && is_whole && !setups.count) {
        cli_line(stdout, "Desktop sound does not go through binfold.");
        return BF_OK;
    }
    BfStatus status = cli_graph_open(&graph, "command", error);
    if (status == BF_OK) {
        cli_graph_lock(&graph);
        status = undo(&graph, &setups, &before, error);
        cli_graph_unlock(&graph);
    } else {
        status = undo_in_absence(&setups, error);
    }
    if (status == BF_OK) {
        unlink(cli_setups_path().text);
        unlink(cli_drop_in_path().text);
        unlink(cli_launcher_path().text);
        unlink(cli_before_path().text);
        cli_line(stdout, "Desktop sound no longer goes through binfold.");
    }
    cli_graph_close(&graph);
    cli_setups_free(&setups);
    return status;
}
