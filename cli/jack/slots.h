// A session's filters: reading them, playing one, and keeping the others ready.
#pragma once

#include "cli/jack/session.h"

// --- The loading worker, with no lock held

// Reads the first filter. Under --watch it waits for files that are being written.
BfStatus cli_jack_read_first(CliJackSession* session, CliJackSource* source, uint32_t rate,
                             BfLoaded** loaded, BfError* error);

// Owns `source` and `loaded`, even on failure.
BfStatus cli_jack_play_first(CliJackSession* session, CliJackSource* source, BfLoaded* loaded,
                             BfError* error);

// load, reload, preload and unload. A failure changes nothing that plays.
BfStatus cli_jack_change_slot(CliJackSession* session, const CliJackTask* task, BfError* error);

// Reads again what a new sample rate, or under --watch a changed file, has outdated.
void cli_jack_follow_slots(CliJackSession* session);

// --- The tending worker, with no lock held

BfStatus cli_jack_switch(CliJackSession* session, const CliJackTask* task, BfError* error);

// --- Under `engine_lock`

// Builds an engine for one filter that lacks it.
void cli_jack_prepare_a_slot(CliJackSession* session);

// Says what plays.
void cli_jack_announce(const CliJackSession* session);

// --- When the workers have stopped

void cli_jack_free_slots(CliJackSession* session);
