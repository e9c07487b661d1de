// Plays one set-up: a live client as a node of PipeWire's own, between the sink and the card.
//
// PipeWire's JACK library would drop a cycle at each change of the period or the rate.
#include "cli/desktop/commands.h"
#include "cli/desktop/delay.h"
#include "cli/desktop/trial.h"
#include "cli/desktop/wiring.h"
#include "cli/jack/loop.h"
#include "cli/message.h"
#include "dsp/base/clock.h"

#include <pipewire/filter.h>
#include <pipewire/thread.h>

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

#define SPARE_SECONDS 0.2 // awake after the tail, for the card's own buffer
#define MEETING_TIME (BF_SECOND / 2)
#define MOST_FRAMES 8192U

typedef struct {
    CliJackSession session;
    const CliSetup* setup;
    CliGraph graph;
    struct pw_filter* filter;
    struct spa_hook listener;
    void* inputs[BF_MAX_CHANNELS];
    void* outputs[BF_MAX_CHANNELS];
    CliLink input_links[BF_MAX_CHANNELS];
    CliLink output_links[BF_MAX_CHANNELS];
    CliLink waker; // the one link that is not passive
    uint64_t awake_until;
    CliDelay delay;
    _Atomic uint64_t quiet; // frames since the last sound came in
} Player;

static Player player;

// --- PipeWire's threads

BF_REALTIME static void process(void* data, struct spa_io_position* position)
{
    static float unheard[MOST_FRAMES];
    CliJackClient* client = data;
    const uint32_t frames = (uint32_t)position->clock.duration;
    const float* inputs[BF_MAX_CHANNELS];
    float* outputs[BF_MAX_CHANNELS];
    bool is_silent = true;
    for (uint32_t i = 0; i < client->inputs.count; ++i) {
        inputs[i] = pw_filter_get_dsp_buffer(player.inputs[i], frames);
        for (uint32_t t = 0; is_silent && inputs[i] && t < frames; ++t) {
            is_silent = inputs[i][t] == 0;
        }
    }
    for (uint32_t o = 0; o < client->outputs.count; ++o) {
        outputs[o] = pw_filter_get_dsp_buffer(player.outputs[o], frames);
        outputs[o] = outputs[o] ? outputs[o] : unheard;
    }
    if (frames <= MOST_FRAMES) {
        cli_jack_play(client, inputs, outputs, frames, position->clock.rate.denom);
    }
    const uint64_t quiet = atomic_load(&player.quiet);
    atomic_store(&player.quiet, is_silent ? quiet + frames : 0);
    if (!is_silent && quiet) {
        cli_jack_wake(client);
    }
}

static const struct pw_filter_events filter_events = {PW_VERSION_FILTER_EVENTS, .process = process};

static const CliObject* own_node(void)
{
    const CliObject* own =
        cli_graph_find(&player.graph, CLI_NODE, CLI_DESKTOP_STAMP, player.setup->stamp);
    return own && player.filter && own->id == pw_filter_get_node_id(player.filter) ? own : NULL;
}

static void keep_awake(const CliObject* own, const CliObject* sink, bool is_awake)
{
    cli_keep_link(&player.waker, is_awake ? cli_port_of(sink, false, 0) : NULL,
                  cli_port_of(own, true, player.setup->inputs), false);
}

// At a change of rate PipeWire makes every link again, and a program whose link is ready first
// loses a cycle. So the graph is woken at the rate of a new program before that has been linked.
static void meet_programs(void)
{
    const CliGraph* graph = &player.graph;
    CLI_EACH (node, graph, CLI_NODE) {
        const struct spa_dict_item rate = {PW_KEY_NODE_RATE, cli_text_of(node, PW_KEY_NODE_RATE)};
        if (node->is_marked || !*rate.value || !cli_is_program(node)) {
            continue;
        }
        node->is_marked = true;
        if (own_node() &&
            strcmp(cli_output_in(graph, CLI_DEFAULT_SINK).text, player.setup->sink) == 0) {
            pw_filter_update_properties(player.filter, NULL, &SPA_DICT_INIT(&rate, 1));
            keep_awake(own_node(), cli_node_named(graph, player.setup->sink), true);
            player.awake_until = bf_now() + MEETING_TIME;
        }
    }
}

static void on_change(void* context)
{
    CliJackClient* client = context;
    if (player.setup->follows_rate && !player.graph.is_dead) {
        meet_programs();
    }
    atomic_store(&client->is_dead, player.graph.is_dead);
    cli_jack_wake(client);
}

// --- The session's threads

// It asks rtkit through the open connection, and the engine's threads outlive that.
static pthread_mutex_t promotion_lock = PTHREAD_MUTEX_INITIALIZER;
static struct spa_thread_utils* promoter;

static int promote(int priority)
{
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    struct spa_thread* self = (struct spa_thread*)pthread_self();
    pthread_mutex_lock(&promotion_lock);
    const int result = promoter ? spa_thread_utils_acquire_rt(promoter, self, priority) : -1;
    pthread_mutex_unlock(&promotion_lock);
    return result;
}

static void set_promoter(struct pw_context* context)
{
    pthread_mutex_lock(&promotion_lock);
    promoter = context ? pw_context_get_object(context, SPA_TYPE_INTERFACE_ThreadUtils) : NULL;
    pthread_mutex_unlock(&promotion_lock);
    binfold_set_promoter(promote);
}

static BfStatus open_server(CliJackSession* session, BfError* error)
{
    CliJackClient* client = &session->client;
    player.graph.on_change = on_change;
    player.graph.context = client;
    const BfStatus status = cli_graph_open(&player.graph, "player", error);
    client->has_no_server = status != BF_OK;
    BF_TRY(status);
    client->is_open = client->is_pipewire = true;
    set_promoter(player.graph.pipewire);
    if (!session->name) {
        session->name = strdup(session->wanted_name ? session->wanted_name
                                                    : cli_setup_client(player.setup).text);
        atomic_store(&client->running_rate, player.setup->rate);
        atomic_store(&client->period, 1024); // PipeWire's default
    }
    return session->name ? BF_OK : BF_FAIL_MEMORY(error);
}

static BfStatus wire(CliJackSession* session, const BinfoldFilterInfo* filter, BfError* error)
{
    const CliSetup* setup = player.setup;
    if (filter->inputs != setup->inputs || filter->outputs != setup->wires.count) {
        return BF_FAIL(error, BF_BAD_FILE,
                       "the filter is now %u in, %u out, and was set up as %u in, %zu out; run "
                       "`binfold-desktop on` again",
                       filter->inputs, filter->outputs, setup->inputs, setup->wires.count);
    }
    for (uint32_t o = 0; o < filter->outputs; ++o) {
        if (*setup->wires.words[o] && !(session->client.wires[o] = strdup(setup->wires.words[o]))) {
            return BF_FAIL_MEMORY(error);
        }
    }
    return BF_OK;
}

static void* add_port(const char* name, enum pw_direction direction, bool is_passive)
{
    return pw_filter_add_port(player.filter, direction, PW_FILTER_PORT_FLAG_MAP_BUFFERS, 1,
                              pw_properties_new(PW_KEY_FORMAT_DSP, "32 bit float mono audio",
                                                PW_KEY_PORT_NAME, name, "port.passive",
                                                is_passive ? "true" : "false", NULL),
                              NULL, 0);
}

// After the inputs come one for the link that keeps the graph awake, and one that the delay may
// need.
static bool add_ports(const CliJackClient* client)
{
    bool are_made = true;
    for (uint32_t i = 0; i < client->inputs.count; ++i) {
        are_made &= (player.inputs[i] =
                         add_port(client->inputs.names[i], PW_DIRECTION_INPUT, true)) != NULL;
    }
    for (uint32_t o = 0; o < client->outputs.count; ++o) {
        are_made &= (player.outputs[o] =
                         add_port(client->outputs.names[o], PW_DIRECTION_OUTPUT, true)) != NULL;
    }
    are_made &= add_port("(awake)", PW_DIRECTION_INPUT, false) != NULL;
    player.delay = (CliDelay){.filter = player.filter};
    if (player.graph.is_old) {
        are_made &= (player.delay.port = add_port("(delay)", PW_DIRECTION_INPUT, true)) != NULL;
    }
    return are_made;
}

// A passive node lets the graph sleep.
static BfStatus start(CliJackSession* session, BfError* error)
{
    CliJackClient* client = &session->client;
    struct pw_properties* properties = pw_properties_new(
        PW_KEY_MEDIA_TYPE, "Audio", PW_KEY_MEDIA_CATEGORY, "Filter", PW_KEY_MEDIA_ROLE, "DSP",
        PW_KEY_NODE_NAME, session->name, PW_KEY_NODE_PASSIVE, "true", CLI_DESKTOP_STAMP,
        player.setup->stamp, NULL);
    if (properties && !player.setup->follows_rate) {
        pw_properties_setf(properties, PW_KEY_NODE_FORCE_RATE, "%u", player.setup->rate);
    }
    kill(getppid(), SIGCHLD); // the service then looks at once at what has been remembered
    atomic_store(&player.quiet, UINT32_MAX);
    cli_graph_lock(&player.graph);
    player.filter = properties ? pw_filter_new(player.graph.core, session->name, properties) : NULL;
    if (player.filter) {
        pw_filter_add_listener(player.filter, &player.listener, &filter_events, client);
    }
    const bool is_started =
        player.filter && add_ports(client) &&
        pw_filter_connect(player.filter,
                          PW_FILTER_FLAG_RT_PROCESS |
                              (player.delay.port ? PW_FILTER_FLAG_CUSTOM_LATENCY : 0),
                          NULL, 0) >= 0;
    cli_graph_unlock(&player.graph);
    cli_failure_write(player.setup, NULL);
    return is_started ? BF_OK
                      : BF_FAIL(error, BF_SYSTEM_FAILED, "PipeWire would not start the client");
}

// With null for `own` there are to be none. No output is connected unless all can be.
static void keep_links(const CliObject* own, const CliObject* sink, bool is_awake, BfError* misfit)
{
    const CliSetup* setup = player.setup;
    const CliObject* ports[BF_MAX_CHANNELS];
    const bool fits = cli_find_wires(&player.graph, setup, ports, misfit) == BF_OK;
    for (uint32_t o = 0; o < setup->wires.count; ++o) {
        cli_keep_link(&player.output_links[o], cli_port_of(own, false, o), fits ? ports[o] : NULL,
                      true);
    }
    for (uint32_t i = 0; i < setup->inputs; ++i) {
        cli_keep_link(&player.input_links[i], cli_port_of(sink, false, i),
                      cli_port_of(own, true, i), true);
    }
    keep_awake(own, sink, is_awake);
}

// Under `state_lock`: frames until the last sound that came in has left.
static double frames_to_play_out(const CliJackSession* session, uint32_t latency)
{
    double delay_ms = 0;
    for (uint32_t o = 0; o < session->desk.outputs; ++o) {
        delay_ms = fmax(delay_ms, cli_jack_heard_trim(&session->desk.knobs, o).delay_ms);
    }
    const CliJackFacts* facts = &session->playing->facts;
    return (double)facts->taps + latency + (delay_ms / 1000 + SPARE_SECONDS) * facts->rate;
}

// The desktop's mute acts before the filter, and here after it too. A player is told of the delay
// to the filter's peak, unless the dry sound is ahead of that.
static void tend(CliJackSession* session, uint32_t latency)
{
    if (!player.filter) {
        return;
    }
    cli_graph_lock(&player.graph);
    const CliObject* sink = cli_node_named(&player.graph, player.setup->sink);
    const CliObject* own = own_node();
    pthread_mutex_lock(&session->state_lock);
    CliJackKnobs knobs = session->desk.knobs;
    if (knobs.is_hushed != (sink && sink->is_muted)) {
        knobs.is_hushed = !knobs.is_hushed;
        cli_jack_desk_turn(&session->desk, &knobs, NULL);
    }
    const bool has_dry =
        CLI_JACK_KNOB(&knobs, ENABLED) == 0 || isfinite(CLI_JACK_KNOB(&knobs, DRY));
    const uint32_t delay = latency + (has_dry ? 0 : session->playing->facts.undeclared);
    const bool holds_sound =
        (double)atomic_load(&player.quiet) < frames_to_play_out(session, latency);
    pthread_mutex_unlock(&session->state_lock);

    BfError misfit = {0};
    keep_links(own, sink, holds_sound || bf_now() < player.awake_until, &misfit);
    cli_delay_tell(&player.delay, delay, sink, cli_port_of(own, true, player.setup->inputs + 1));
    cli_graph_unlock(&player.graph);

    pthread_mutex_lock(&session->state_lock);
    const bool is_news = *misfit.message && strcmp(misfit.message, session->misfit.message) != 0;
    session->misfit = misfit;
    pthread_mutex_unlock(&session->state_lock);
    if (is_news) {
        cli_warn("silent: %s", misfit.message);
    }
}

static bool close_server(CliJackSession* session)
{
    (void)session;
    set_promoter(NULL);
    if (player.filter) {
        cli_graph_lock(&player.graph);
        keep_links(NULL, NULL, false, NULL);
        cli_delay_tell(&player.delay, player.delay.frames, NULL, NULL);
        pw_filter_destroy(player.filter);
        player.filter = NULL;
        cli_graph_unlock(&player.graph);
    }
    cli_graph_close(&player.graph);
    return true;
}

static int priority(const CliJackSession* session)
{
    return cli_jack_audio_priority(&session->client);
}

static void report(const BfError* cause)
{
    cli_failure_write(player.setup, cause);
}

static const CliJackDriver driver = {open_server,  wire,     start,  tend,
                                     close_server, priority, report, {CLI_DESKTOP_RATES}};

int cli_desktop_play(const char* sink)
{
    static CliSetups setups;
    CliJackSession* session = &player.session;
    BfError error;
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    BfStatus status = cli_setups_read(&setups, &error);
    if (status == BF_OK && !(player.setup = cli_setup_for(&setups, sink))) {
        status = BF_FAIL(&error, BF_BAD_ARGUMENT, "nothing is set up for '%s'", sink);
    }
    if (status == BF_OK) {
        status = cli_desktop_read_settings(&session->settings, player.setup->options, &error);
    }
    if (status != BF_OK) {
        return cli_exit_status(status, &error);
    }
    // Only relative names need the folder.
    if (chdir(player.setup->folder) != 0 && chdir("/") != 0) {
        return cli_exit_status(BF_FAIL(&error, BF_SYSTEM_FAILED, "there is no folder to work in"),
                               &error);
    }
    session->driver = &driver;
    session->desk.is_desktop = true;
    return cli_jack_run(session);
}
