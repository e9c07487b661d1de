// The one way that a filter reaches the convolver: past the speakers' guard.
#pragma once

#include "cli/jack/state.h"

static inline uint32_t cli_jack_number_of(const CliJackSession* session, const CliJackSlot* slot)
{
    return (uint32_t)(slot - session->slots);
}

// --- The loading runner, with no lock held

// The source's own, with those of the engine as they now stand.
BinfoldValues cli_jack_values_for(CliJackSession* session, CliJackSource* source);

BfStatus cli_jack_read_source(CliJackSession* session, CliJackSource* source,
                              const BinfoldValues* values, uint32_t rate, BinfoldFilter** filter,
                              BfError* error);

// Gives `slot` these values and `source`, with `filter` if it has just been read from that.
BfStatus cli_jack_put(CliJackSession* session, CliJackSlot* slot, const char* name,
                      CliJackSource* source, BinfoldFilter* filter, const BinfoldValues* values,
                      BfError* error);

// --- Under `engine_lock`

BfStatus cli_jack_switch_to(CliJackSession* session, CliJackSlot* slot, BfError* error);

// Tells the server the convolver's latency, and returns that.
uint32_t cli_jack_publish(CliJackSession* session);

// Says what plays.
void cli_jack_announce(CliJackSession* session);
