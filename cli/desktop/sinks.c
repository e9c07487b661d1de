#include "cli/desktop/sinks.h"

#include "cli/desktop/commands.h"
#include "cli/desktop/system.h"
#include "cli/desktop/wiring.h"
#include "dsp/base/clock.h"

#include <spa/utils/json.h>

#include <string.h>

#define PATIENCE (5 * BF_SECOND)
#define TITLE "Filtered by binfold"
#define AS_TEXT(...) #__VA_ARGS__
#define LIST_OF(...) "[ " AS_TEXT(__VA_ARGS__) " ]"

typedef struct {
    char text[2048];
} Properties;

static const char* positions_of(uint32_t inputs)
{
    static const char* const pairs[] = {"MONO", "FL FR", "FL FR RL RR", "FL FR FC LFE RL RR",
                                        "FL FR FC LFE RL RR SL SR"};
    return pairs[inputs < 8 ? inputs / 2 : 4];
}

// It is never suspended: WirePlumber 0.4 crashes if a node goes while it is about to suspend it.
static Properties properties_of(const CliSetup* setup)
{
    const bool is_first = strcmp(setup->sink, CLI_FIRST_SINK) == 0;
    char title[256];
    char quoted[6 * sizeof title + 3];
    snprintf(title, sizeof title, TITLE "%s%s", is_first ? "" : " for ",
             is_first ? "" : setup->title);
    spa_json_encode_string(quoted, sizeof quoted, title);
    Properties made;
    snprintf(made.text, sizeof made.text,
             "factory.name=support.null-audio-sink node.name=%s node.description=%s "
             "media.class=Audio/Sink "
             "audio.position=[ %s ] monitor.channel-volumes=true monitor.passthrough=true "
             "session.suspend-timeout-seconds=0",
             setup->sink, quoted, positions_of(setup->inputs));
    return made;
}

static bool needs_rates(const CliSetups* setups)
{
    bool needs = false;
    for (size_t s = 0; s < setups->count; ++s) {
        needs |= setups->all[s].follows_rate;
    }
    return needs;
}

BfUserPath cli_drop_in_path(void)
{
    return bf_user_path(BF_USER_CONFIG, "pipewire/pipewire.conf.d/binfold-desktop.conf");
}

static int write_drop_in(const void* context, const char* file, FILE* draft)
{
    (void)file;
    const CliSetups* setups = context;
    fputs("# Written by binfold-desktop.\n", draft);
    if (needs_rates(setups)) {
        fputs("context.properties = { default." CLI_ALLOWED_RATES
              " = " LIST_OF(CLI_DESKTOP_RATES) " }\n",
              draft);
    }
    fputs("context.objects = [\n", draft);
    for (size_t s = 0; s < setups->count; ++s) {
        fprintf(draft, "  { factory = adapter args = { %s } }\n",
                properties_of(&setups->all[s]).text);
    }
    fputs("]\n", draft);
    return 0;
}

static bool has_ports(const CliObject* sink, uint32_t count)
{
    return cli_port_of(sink, true, count - 1) && !cli_port_of(sink, true, count);
}

// A sink of another size goes only when the new one is ready at its level, so that no program is on
// the card meanwhile.
static void replace_sink(CliGraph* graph, const CliSetup* setup, CliObject old)
{
    const uint64_t end = bf_now() + PATIENCE;
    while (!has_ports(cli_node_named(graph, setup->sink), setup->inputs) && bf_now() < end) {
        cli_graph_pause(graph);
    }
    const CliObject* sink = cli_node_named(graph, setup->sink);
    if (sink && sink->id != old.id) {
        cli_set_node_gain(sink->id, old.volume);
        if (old.is_muted) {
            cli_mute_node(sink->id);
        }
        pw_registry_destroy(graph->registry, old.id);
        cli_graph_settle(graph);
    }
}

static void make_sink(CliGraph* graph, const CliSetup* setup)
{
    const CliObject* sink = cli_node_named(graph, setup->sink);
    const CliObject old = sink ? *sink : (CliObject){0};
    struct pw_properties* properties =
        has_ports(sink, setup->inputs) ? NULL : pw_properties_new_string(properties_of(setup).text);
    if (!properties) {
        return;
    }
    pw_properties_set(properties, PW_KEY_OBJECT_LINGER, "true");
    struct pw_proxy* made = pw_core_create_object(graph->core, "adapter", PW_TYPE_INTERFACE_Node,
                                                  PW_VERSION_NODE, &properties->dict, 0);
    pw_properties_free(properties);
    cli_graph_settle(graph);
    if (made) {
        pw_proxy_destroy(made);
    }
    if (old.graph) {
        replace_sink(graph, setup, old);
    }
}

BfStatus cli_make_sinks(CliGraph* graph, const CliSetups* setups, const CliBefore* before,
                        BfError* error)
{
    BF_TRY(cli_store(cli_drop_in_path().text, write_drop_in, setups, error));
    const char* rates = needs_rates(setups) ? LIST_OF(CLI_DESKTOP_RATES) : before->rates;
    if (*rates) {
        cli_graph_set_entry(graph, "settings", PW_ID_CORE, CLI_ALLOWED_RATES, NULL, rates);
    }
    for (const CliSetup* setup = setups->all; setup < setups->all + setups->count; ++setup) {
        make_sink(graph, setup);
        if (!cli_node_named(graph, setup->sink)) {
            return BF_FAIL(error, BF_SYSTEM_FAILED, "PipeWire would not make the sink");
        }
    }
    return BF_OK;
}
