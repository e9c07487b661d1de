#include "cli/jack/settings.h"

#include "cli/jack/parse.h"
#include "dsp/base/number.h"

#include <string.h>

#define UNCONNECTED "-"
#define SYSTEM_PLAYBACK CLI_JACK_SYSTEM ":playback_"

#define SETTING(member) offsetof(CliJackSettings, member)

static const CliOption options[] = {
    {"--name", "NAME", "of the JACK client (default: the config's, or binfold)", cli_set_text,
     SETTING(name), 0, 0},
    {"--server", "NAME", "the JACK server to join (default: the config's, or the default one)",
     cli_set_text, SETTING(server), 0, 0},
    {"--connect-in", "PORT",
     "feeds the next input, or with - nothing does; a client's name alone, such as system, feeds "
     "all of them in order",
     cli_set_list, SETTING(connect_in), 0, 0},
    {"--connect-out", "PORT", "the same for the outputs", cli_set_list, SETTING(connect_out), 0, 0},
    {"--card", "CLIENT",
     "what system stands for among the outputs' connections, and where they go if none is given",
     cli_set_text, SETTING(card), 0, 0},
    {"--reconnect", NULL, "wait for the server, and for it to come back, in place of exiting",
     cli_set_flag, SETTING(reconnect), 0, 0},
    {"--watch", NULL, "reload the filter when one of its files changes", cli_set_flag,
     SETTING(watch), 0, 0},
    {"--json", NULL, "answer each command with one line of JSON", cli_set_flag, SETTING(json), 0,
     0},
    {"--quiet", NULL, "say only warnings and errors, and show no meters", cli_set_flag,
     SETTING(quiet), 0, 0},
    {0},
};

static const CliOption tracker_options[] = {
    {"--osc", "[ADDRESS:]PORT",
     "follow a head tracker that sends OSC to this UDP port; with no address, only one on this "
     "machine",
     cli_set_text, SETTING(osc), 0, 0},
    {"--invert", "AXES", "of the tracker: any of yaw,pitch,roll", cli_jack_set_axes,
     SETTING(inverted), 0, 0},
    {0},
};

static const CliOption protection_options[] = {
    {"--full-range", NULL,
     "every output can take any sound, so no filter is guarded as a crossover", cli_set_flag,
     SETTING(is_full_range), 0, 0},
    {0},
};

const CliGroup cli_jack_groups[] = {
    CLI_FILTER_GROUPS(SETTING(filter)),
    {NULL, tracker_options, 0},
    {NULL, cli_inputs_options, SETTING(filter)},
    {"Options", options, 0},
    {NULL, cli_mix_options, SETTING(filter)},
    {NULL, cli_ceiling_options, SETTING(filter)},
    {NULL, cli_headroom_options, SETTING(filter)},
    {NULL, protection_options, 0},
    CLI_ENGINE_GROUPS("Engine", SETTING(filter)),
    {0},
};

BfStatus cli_jack_read_settings(CliJackSettings* settings, CliArguments arguments, BfError* error)
{
    cli_filter_init_live(&settings->filter);
    BF_TRY(cli_parse(cli_jack_groups, settings, &arguments, 0, error));
    return cli_filter_check(&settings->filter, error);
}

static bool is_client(const char* target)
{
    return !strchr(target, ':');
}

static const char* target_of(uint32_t port, const CliList* given, const BinfoldPortName* names)
{
    if (!given->count) {
        return names ? names[port].connect_to : NULL;
    }
    const bool is_for_all = given->count == 1 && is_client(given->items[0]);
    const size_t index = is_for_all ? 0 : port;
    const bool is_given = index < given->count && strcmp(given->items[index], UNCONNECTED) != 0;
    return is_given ? given->items[index] : NULL;
}

static CliJackTarget read_target(const char* text, uint32_t port, const char* card)
{
    uint64_t number = port + 1;
    if (card && (strcmp(text, CLI_JACK_SYSTEM) == 0 ||
                 (strncmp(text, SYSTEM_PLAYBACK, strlen(SYSTEM_PLAYBACK)) == 0 &&
                  bf_parse_count(text + strlen(SYSTEM_PLAYBACK), UINT32_MAX, &number) && number))) {
        return (CliJackTarget){strdup(card), (uint32_t)number};
    }
    return (CliJackTarget){strdup(text), is_client(text) ? port + 1 : 0};
}

// Whether the config says which channels of a card, or of that client, its outputs go to.
static bool names_channels(const BinfoldFilterInfo* filter, const char* client)
{
    bool does = false;
    for (uint32_t p = 0; filter->output_names && p < filter->outputs; ++p) {
        const char* own = filter->output_names[p].connect_to;
        does |= own && (strncmp(own, SYSTEM_PLAYBACK, strlen(SYSTEM_PLAYBACK)) == 0 ||
                        (strncmp(own, client, strlen(client)) == 0 && own[strlen(client)] == ':'));
    }
    return does;
}

BfStatus cli_jack_choose_targets(const CliJackSettings* settings, bool are_outputs,
                                 const BinfoldFilterInfo* filter, CliJackTarget* targets,
                                 BfError* error)
{
    const CliList* given = are_outputs ? &settings->connect_out : &settings->connect_in;
    const BinfoldPortName* names = are_outputs ? filter->output_names : filter->input_names;
    const uint32_t ports = are_outputs ? filter->outputs : filter->inputs;
    const char* card = are_outputs ? settings->card : NULL;
    if (given->count > ports) {
        return BF_FAIL(error, BF_BAD_ARGUMENT,
                       "--connect-%s is given %zu times, but the filter has %u such port%s",
                       are_outputs ? "out" : "in", given->count, ports, bf_plural(ports));
    }
    // In the client's own order, a woofer's output could reach a tweeter.
    const CliList none = {0};
    const char* client = given->count == 1 && is_client(given->items[0]) ? given->items[0] : NULL;
    if (are_outputs && client && names_channels(filter, client)) {
        card = strcmp(client, CLI_JACK_SYSTEM) == 0 ? card : client;
        given = &none;
    }
    bool is_for_card = card && !given->count;
    for (uint32_t p = 0; p < ports; ++p) {
        is_for_card &= !target_of(p, given, names);
    }
    for (uint32_t p = 0; p < ports; ++p) {
        const char* text = is_for_card ? CLI_JACK_SYSTEM : target_of(p, given, names);
        targets[p] = text ? read_target(text, p, card) : (CliJackTarget){0};
        if (text && !targets[p].name) {
            return BF_FAIL_MEMORY(error);
        }
    }
    return BF_OK;
}
