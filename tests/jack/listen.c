// pw_listen NODE CHANNELS
//
// Writes what a card's monitor ports give, as frames of floats that each begin with the rate. It
// keeps no graph awake, and waits for the server and the card whenever they are away. It ends with
// its standard input.
#include "cli/desktop/wiring.h"

#include <pipewire/filter.h>

#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define MOST_CHANNELS 8
#define MOST_FRAMES 8192

static CliGraph graph;
static const char* card;
static uint32_t channels;
static struct pw_filter* filter;
static void* ports[MOST_CHANNELS];
static CliLink links[MOST_CHANNELS];

static void process(void* data, struct spa_io_position* position)
{
    (void)data;
    static float rows[MOST_FRAMES * (MOST_CHANNELS + 1)];
    const uint32_t frames = (uint32_t)position->clock.duration;
    for (size_t c = 0; c <= channels; ++c) {
        const float* samples = c ? pw_filter_get_dsp_buffer(ports[c - 1], frames) : NULL;
        for (size_t t = 0; t < frames; ++t) {
            rows[t * (channels + 1) + c] = samples ? samples[t]
                                           : c     ? 0
                                                   : (float)position->clock.rate.denom;
        }
    }
    if (write(STDOUT_FILENO, rows, frames * sizeof(float) * (channels + 1)) < 0) {
        _exit(1);
    }
}

static void link_ports(void* context)
{
    (void)context;
    const CliObject* from = cli_node_named(&graph, card);
    CLI_EACH (own, &graph, CLI_NODE) {
        for (uint32_t c = 0; filter && own->id == pw_filter_get_node_id(filter) && c < channels;
             ++c) {
            cli_keep_link(&links[c], cli_port_of(from, false, c), cli_port_of(own, true, c), true);
        }
    }
}

static void start(void)
{
    static const struct pw_filter_events events = {PW_VERSION_FILTER_EVENTS, .process = process};
    static struct spa_hook listener;
    struct pw_properties* own = pw_properties_new(PW_KEY_NODE_PASSIVE, "true", NULL);
    pw_properties_setf(own, PW_KEY_NODE_NAME, "at-%s", card);
    filter = pw_filter_new(graph.core, "listener", own);
    pw_filter_add_listener(filter, &listener, &events, NULL);
    for (uint32_t c = 0; c < channels; ++c) {
        struct pw_properties* properties =
            pw_properties_new(PW_KEY_FORMAT_DSP, "32 bit float mono audio", NULL);
        pw_properties_setf(properties, PW_KEY_PORT_NAME, "in_%u", c + 1);
        ports[c] = pw_filter_add_port(filter, PW_DIRECTION_INPUT, PW_FILTER_PORT_FLAG_MAP_BUFFERS,
                                      1, properties, NULL, 0);
    }
    pw_filter_connect(filter, PW_FILTER_FLAG_RT_PROCESS, NULL, 0);
}

int main(int argc, char** argv)
{
    if (argc != 3) {
        return 2;
    }
    card = argv[1];
    channels = (uint32_t)strtoul(argv[2], NULL, 10);
    graph.on_change = link_ports;
    pw_init(NULL, NULL);
    while (poll(&(struct pollfd){STDIN_FILENO, POLLIN, 0}, 1, 20) == 0) {
        if (!graph.loop && cli_graph_open(&graph, "test", NULL) != BF_OK) {
            continue;
        }
        cli_graph_lock(&graph);
        const bool is_dead = graph.is_dead;
        if (is_dead && filter) {
            struct pw_filter* dead = filter;
            filter = NULL;
            pw_filter_destroy(dead);
            memset(links, 0, sizeof links);
        } else if (!filter) {
            start();
        }
        link_ports(NULL);
        cli_graph_unlock(&graph);
        if (is_dead) {
            cli_graph_close(&graph);
        }
    }
    _exit(0);
}
