#include "cli/desktop/commands.h"
#include "cli/desktop/wiring.h"
#include "cli/message.h"

#include <string.h>
#include <unistd.h>

BfStatus cli_desktop_check(const CliGraph* graph, const CliSetup* setup, BfError* error)
{
    const CliObject* own = cli_graph_find(graph, CLI_NODE, CLI_DESKTOP_STAMP, setup->stamp);
    const CliObject* sink = cli_node_named(graph, setup->sink);
    const CliObject* ports[BF_MAX_CHANNELS];
    if (!cli_graph_find(graph, CLI_CLIENT, CLI_DESKTOP_ROLE, CLI_SERVICE_ROLE)) {
        return BF_FAIL(error, BF_SYSTEM_FAILED, "the service is not running");
    }
    if (!own) {
        return cli_failure_read(setup, error)
                   ? BF_SYSTEM_FAILED
                   : BF_FAIL(error, BF_SYSTEM_FAILED, "the filter is loading, or was told to quit");
    }
    BF_TRY(cli_find_wires(graph, setup, ports, error));
    bool is_linked = sink;
    for (uint32_t o = 0; o < setup->wires.count; ++o) {
        const CliObject* from = cli_port_of(own, false, o);
        is_linked &= !ports[o] || (from && cli_link_between(from, ports[o]));
    }
    for (uint32_t i = 0; is_linked && i < setup->inputs; ++i) {
        const CliObject* from = cli_port_of(sink, false, i);
        const CliObject* to = cli_port_of(own, true, i);
        is_linked = from && to && cli_link_between(from, to);
    }
    return is_linked ? BF_OK : BF_FAIL(error, BF_SYSTEM_FAILED, "its ports are not connected");
}

static void print_words(const char* label, CliArguments words)
{
    printf("  %-9s", label);
    for (size_t w = 0; w < words.count; ++w) {
        const char* quote = strchr(words.words[w], ' ') ? "'" : "";
        printf("%s%s", w ? " " : "", quote);
        cli_write_escaped(stdout, *words.words[w] ? words.words[w] : "-");
        fputs(quote, stdout);
    }
    putchar('\n');
}

// Returns whether it plays.
static bool print_setup(const CliGraph* graph, const CliSetup* setup)
{
    BfError why;
    const bool plays =
        (graph->loop ? cli_desktop_check(graph, setup, &why)
                     : BF_FAIL(&why, BF_SYSTEM_FAILED, "PipeWire is not running")) == BF_OK;
    const CliObject* own = cli_graph_find(graph, CLI_NODE, CLI_DESKTOP_STAMP, setup->stamp);
    const CliObject* card = cli_node_named(graph, setup->card);
    const CliObject* sink = cli_node_named(graph, setup->sink);
    const bool is_chosen =
        graph->loop && strcmp(cli_output_in(graph, CLI_DEFAULT_SINK).text, setup->sink) == 0;
    cli_line(stdout, "%s%s", setup->title, is_chosen ? " (the desktop's output)" : "");
    print_words("filter", setup->options);
    print_words("outputs", setup->wires);
    if (cli_setup_drivers(setup)) {
        cli_line(stdout, "  %-9s%s", "guard", "a crossover: no other program reaches the card");
    }
    if (plays) {
        cli_line(stdout, "  %-9srunning as '%s'%s", "state", cli_text_of(own, PW_KEY_NODE_NAME),
                 card && card->is_muted   ? ", but the card itself is muted"
                 : sink && sink->is_muted ? ", and muted"
                                          : "");
    } else {
        cli_line(stdout, "  %-9ssilent: %s", "state", why.message);
    }
    return plays;
}

BfStatus cli_desktop_status(BfError* error)
{
    CliSetups setups = {0};
    CliGraph graph = {0};
    BfStatus status = cli_setups_read(&setups, error);
    if (status == BF_OK && cli_graph_open(&graph, "command", error) == BF_OK) {
        cli_graph_lock(&graph);
    }
    bool plays = false;
    for (size_t s = 0; status == BF_OK && s < setups.count; ++s) {
        plays |= print_setup(&graph, &setups.all[s]);
    }
    fflush(stdout);
    if (status == BF_OK && !plays) {
        status = BF_FAIL(
            error, BF_SYSTEM_FAILED, "%s",
            !setups.count && access(cli_before_path().text, F_OK) == 0
                ? "the set-up is of release 0.1, and is converted when the service next starts"
                : "no desktop sound goes through binfold");
    }
    if (graph.loop) {
        cli_graph_unlock(&graph);
    }
    cli_graph_close(&graph);
    cli_setups_free(&setups);
    return status;
}
