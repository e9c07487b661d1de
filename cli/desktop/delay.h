// Tells the programs that play into a sink how late their sound will be.
#pragma once

#include "cli/desktop/wiring.h"

#include <pipewire/filter.h>

#define CLI_MOST_TOLD_PORTS 128

// Start with zeros and the first two.
typedef struct {
    struct pw_filter* filter;
    void* port; // an input of the filter's, if it needs one
    uint32_t frames;
    CliLink links[CLI_MOST_TOLD_PORTS];
} CliDelay;

// Whether this server's sinks pass no latency on. The filter then has a latency of its own making.
bool cli_delay_needs_port(const CliGraph* graph);

// Under the graph's lock, at each change. `port` is the graph's object for the one above.
void cli_delay_tell(CliDelay* delay, uint32_t frames, const CliObject* sink, const CliObject* port);
