// The sinks that programs play into, and the rates that the graph may take.
//
// PipeWire itself holds the sinks. So whenever binfold is not running there is silence, and
// programs are never moved to a card unfiltered.
#pragma once

#include "cli/desktop/graph.h"
#include "cli/desktop/setups.h"

#define CLI_ALLOWED_RATES "clock.allowed-rates"

BfUserPath cli_drop_in_path(void);

// Under the graph's lock. Makes them for PipeWire's next start, and for now.
BfStatus cli_make_sinks(CliGraph* graph, const CliSetups* setups, const CliBefore* before,
                        BfError* error);
