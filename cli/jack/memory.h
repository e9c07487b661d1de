// What outlasts a client: the guard and the trims of each output behind a crossover or the desktop.
//
// An output is known again by what it is wired to. If that is not known, then or now, it is known
// by its client's name, its number and how many there are.
#pragma once

#include "cli/jack/desk.h"

typedef struct {
    const char* server; // "" for the default
    const char* client;
    char* const* wires; // for each output, or null where it has none
} CliJackOwner;

// Gives the desk what is remembered of its outputs, but no guard if it `is_full_range`.
BfStatus cli_jack_recall(CliJackDesk* desk, const CliJackOwner* owner, bool is_full_range,
                         BfError* error);

// Puts the desk in place of what is remembered of its outputs.
BfStatus cli_jack_remember(const CliJackDesk* desk, const CliJackOwner* owner, BfError* error);

// Drops all that the client of this name has written.
BfStatus cli_jack_forget(const char* client, BfError* error);

typedef enum {
    CLI_JACK_NO_DRIVERS,
    CLI_JACK_DRIVERS,         // a crossover has played there
    CLI_JACK_GUARDED_DRIVERS, // and has not been forgotten since
} CliJackDrivers;

// What is remembered of any port of the cards that these wires go to.
CliJackDrivers cli_jack_drivers_behind(char* const* wires, size_t count);

// An output behind a crossover, as it is remembered.
typedef struct {
    const char* server;
    const char* client;
    const char* wire; // may be empty
    CliJackGuard guard;
} CliJackDriverNote;

typedef BfStatus CliJackDriverVisit(void* context, const CliJackDriverNote* note, BfError* error);

// Stops at the first failure, and fails if the memory is damaged.
BfStatus cli_jack_visit_drivers(CliJackDriverVisit* visit, void* context, BfError* error);
