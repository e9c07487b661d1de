// A session's filters: reading them, playing one, and keeping the others ready.
#pragma once

#include "cli/jack/state.h"

// --- The loading runner, with no lock held

// Reads the first filter. Under --watch it waits for files that are being written.
BfStatus cli_jack_read_first(CliJackSession* session, CliJackSource* source, uint32_t rate,
                             BinfoldFilter** filter, BfError* error);

// The first slot owns `source` if this succeeds.
BfStatus cli_jack_play_first(CliJackSession* session, CliJackSource* source, BinfoldFilter* filter,
                             BfError* error);

// load, reload, preload, unload and set. A failure changes nothing that plays.
BfStatus cli_jack_change_slot(CliJackSession* session, CliJackTask* task, BfError* error);

// Reads again what a new sample rate, or under --watch a changed file, has outdated.
void cli_jack_follow_slots(CliJackSession* session);

// --- The tending runner, with no lock held

BfStatus cli_jack_switch(CliJackSession* session, const CliJackTask* task, BfError* error);

// --- When the runners have stopped

void cli_jack_free_slots(CliJackSession* session);
