// The commands of `binfold-desktop`. Each takes the words that follow its name.
#pragma once

#include "cli/desktop/graph.h"
#include "cli/desktop/setups.h"

#define CLI_SERVICE_ROLE "service"
#define CLI_DESKTOP_RATES 44100, 48000, 88200, 96000, 176400, 192000

BfStatus cli_desktop_on(CliArguments arguments, BfError* error);
BfStatus cli_desktop_off(BfError* error);
BfStatus cli_desktop_status(BfError* error);

// The service: it keeps a player running for each set-up, and programs off their cards.
BfStatus cli_desktop_run(BfError* error);

// One set-up's player. Returns the exit status.
int cli_desktop_play(const char* sink);

// Stores the set-up of a launcher of release 0.1, which gave these words to `binfold jack`.
BfStatus cli_desktop_migrate(CliArguments arguments, BfError* error);

// Under the graph's lock. Fails, with the reason, unless the set-up's sound reaches its card.
BfStatus cli_desktop_check(const CliGraph* graph, const CliSetup* setup, BfError* error);
