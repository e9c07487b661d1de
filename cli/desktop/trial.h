// Tries the options of `on` against a card, and changes nothing.
#pragma once

#include "cli/desktop/graph.h"
#include "cli/desktop/setups.h"
#include "cli/jack/settings.h"

// Those of `binfold jack`, as they hold on a desktop. `options` are left as they are.
BfStatus cli_desktop_read_settings(CliJackSettings* settings, CliArguments options, BfError* error);

// Start with zeros, and set the first two and the set-up's rate. Its sink is needed for the wiring.
typedef struct {
    CliArguments given;
    bool is_migration; // what it leaves unsaid stays as release 0.1 played it
    CliSetup setup;
    bool is_crossover;
    CliJackSettings settings;
    BinfoldFilter* filter;
    char** words; // of the set-up's options
    char* wires[BF_MAX_CHANNELS];
    char rate[16];
} CliTrial;

// Reads the filter.
BfStatus cli_trial_read(CliTrial* trial, BfError* error);

// Under the graph's lock. Wires it to `card`, and holds it to the guard.
BfStatus cli_trial_wire(CliTrial* trial, const CliObject* card, BfError* error);

void cli_trial_free(CliTrial* trial);
