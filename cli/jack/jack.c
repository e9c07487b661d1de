// `binfold jack`: its options.
#include "cli/command.h"
#include "cli/jack/loop.h"
#include "cli/message.h"

#include <malloc.h>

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

static const CliGroup groups[] = {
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

// Left alone, glibc learns to keep large buffers in the heap, and never gives back what a burst of
// swaps took.
static void return_large_buffers_when_freed(void)
{
#ifdef M_MMAP_THRESHOLD
    mallopt(M_MMAP_THRESHOLD, 128 << 10);
#endif
}

static int run(CliArguments arguments)
{
    static CliJackSession session; // the convolver's hooks may outlast this call
    CliJackSettings* settings = &session.settings;
    cli_filter_init(&settings->filter);
    BfError error;
    BfStatus status = cli_parse(groups, settings, &arguments, 0, &error);
    if (status == BF_OK) {
        status = cli_filter_check(&settings->filter, &error);
    }
    if (status != BF_OK) {
        return cli_exit_status(status, &error);
    }
    return_large_buffers_when_freed();
    return cli_jack_run(&session);
}

const CliCommand cli_jack_command = {
    .name = "jack",
    .summary = "filter live, as a JACK or PipeWire client",
    .usage = "FILTER [options]",
    .description =
        "Joins a running JACK server with the ports in_1... and out_1..., or those that a config "
        "names, and filters at zero latency unless --latency allows some. Under PipeWire, run it "
        "as `pw-jack binfold jack ...`.\n\n"
        "SIGHUP reloads the filter; SIGINT and SIGTERM exit. `binfold ctl` controls it, and so do "
        "lines on standard input; `binfold ctl help` lists the commands. It keeps running when "
        "that input ends.",
    .groups = groups,
    .run = run,
};
