#include "cli/desktop/delay.h"

#include <spa/param/latency-utils.h>

#define NOTICEABLE_FRAMES 512U

// A program takes the mean of the least and the most latency of all that it plays into. The sink
// says 0, so the port says twice the delay.
static void publish(const CliDelay* delay)
{
    uint8_t room[512];
    struct spa_pod_builder builder = SPA_POD_BUILDER_INIT(room, sizeof room);
    const struct spa_pod* param =
        delay->port
            ? spa_latency_build(
                  &builder, SPA_PARAM_Latency,
                  &SPA_LATENCY_INFO(SPA_DIRECTION_INPUT, .max_rate = 2 * delay->frames))
            : spa_process_latency_build(&builder, SPA_PARAM_ProcessLatency,
                                        &(struct spa_process_latency_info){.rate = delay->frames});
    pw_filter_update_params(delay->filter, delay->port, &param, 1);
}

static CliLink* link_from(CliDelay* delay, const CliObject* source)
{
    CliLink* unused = NULL;
    for (CliLink* link = delay->links; link < delay->links + CLI_MOST_TOLD_PORTS; ++link) {
        if (link->proxy && link->from == source->id) {
            return link;
        }
        unused = link->proxy ? unused : link;
    }
    return unused;
}

void cli_delay_tell(CliDelay* delay, uint32_t frames, const CliObject* sink, const CliObject* port)
{
    if (frames != delay->frames) {
        delay->frames = frames;
        publish(delay);
    }
    bool is_kept[CLI_MOST_TOLD_PORTS] = {0};
    if (sink && port && frames >= NOTICEABLE_FRAMES) {
        CLI_EACH (feed, sink->graph, CLI_LINK) {
            const CliObject* source =
                feed->node == sink->id ? cli_object_at(feed, PW_KEY_LINK_OUTPUT_PORT) : NULL;
            CliLink* link = source ? link_from(delay, source) : NULL;
            if (link) {
                cli_keep_link(link, source, port, true);
                is_kept[link - delay->links] = true;
            }
        }
    }
    for (size_t l = 0; l < CLI_MOST_TOLD_PORTS; ++l) {
        if (!is_kept[l]) {
            cli_keep_link(&delay->links[l], NULL, NULL, true);
        }
    }
}
