// Tells the programs that play into a sink how late their sound will be.
#pragma once

#include "cli/desktop/wiring.h"

#include <pipewire/filter.h>

#define CLI_MOST_TOLD_PORTS 128

// Start with zeros and the first two.
typedef struct {
    struct pw_filter* filter;
    // Null, unless the server is old: its sinks pass no latency on. Then this is an input of the
    // filter's, and the filter has a custom latency.
    void* port;
    uint32_t frames;
    CliLink links[CLI_MOST_TOLD_PORTS];
} CliDelay;

// Under the graph's lock, at each change. `port` is the graph's object for the one above.
void cli_delay_tell(CliDelay* delay, uint32_t frames, const CliObject* sink, const CliObject* port);
