// What `on` has stored: a filter for each sound card, and how the desktop was before.
#pragma once

#include "cli/jack/memory.h"
#include "cli/records.h"

#define CLI_MOST_SETUPS 16
#define CLI_FIRST_SINK "binfold-desktop"

typedef struct {
    const char* sink;   // the name of the node that programs play into
    const char* card;   // and of the card's
    const char* title;  // the card's description
    const char* stamp;  // differs from one `on` to the next
    const char* folder; // of the options' relative names
    uint32_t rate;      // that it runs at, unless it follows the rate
    uint32_t inputs;
    bool follows_rate;
    CliArguments wires; // for each output, NODE:PORT or an empty text
    CliArguments options;
} CliSetup;

// Start with zeros.
typedef struct {
    CliRecords records;
    CliSetup all[CLI_MOST_SETUPS];
    size_t count;
} CliSetups;

BfUserPath cli_setups_path(void);

// Free them after a failure too.
BfStatus cli_setups_read(CliSetups* setups, BfError* error);
BfStatus cli_setups_write(const CliSetups* setups, BfError* error);
void cli_setups_free(CliSetups* setups);

// The one with a sink or a card of this name; or null.
CliSetup* cli_setup_for(CliSetups* setups, const char* node);

static inline CliJackDrivers cli_setup_drivers(const CliSetup* setup)
{
    return cli_jack_drivers_behind(setup->wires.words, setup->wires.count);
}

// The name that `binfold ctl` knows it by, unless its options or its config give one.
typedef struct {
    char text[32];
} CliSetupName;

CliSetupName cli_setup_client(const CliSetup* setup);

// Start with zeros. Texts are empty for what was not set.
typedef struct {
    bool is_stored;
    char card[512];   // the description of the first card that was filtered
    char chosen[512]; // the output that the user had chosen, as PipeWire's JSON
    char rates[512];  // that were allowed
} CliBefore;

BfUserPath cli_before_path(void);
void cli_before_read(CliBefore* before);
BfStatus cli_before_write(const CliBefore* before, BfError* error);

// Why the player of this set-up has stopped, from one of our programs to another.
void cli_failure_write(const CliSetup* setup, const BfError* cause); // null clears it
bool cli_failure_read(const CliSetup* setup, BfError* cause);
