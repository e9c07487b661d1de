// Keeps programs off a card that has a filter. All of it is for under the graph's lock, and may be
// called again at each change.
#pragma once

#include "cli/desktop/graph.h"
#include "cli/desktop/setups.h"

// If the card is chosen as the desktop's output, chooses its sink instead.
void cli_steer_choice(CliGraph* graph, const CliSetup* setup);

// For cards with drivers behind them: hides their ports from all other clients, ends others' links
// to them, and sends a program that asks for one to its sink. What is hidden stays so if we end.
void cli_raise_fences(CliGraph* graph, const CliSetup* const* setups, size_t count);

// Shows the ports again.
void cli_lower_fence(CliGraph* graph, const CliSetup* setup);
