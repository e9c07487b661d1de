// The one way that a filter reaches the convolver: past the speakers' guard.
#pragma once

#include "cli/jack/state.h"

static inline uint32_t cli_jack_number_of(const CliJackSession* session, const CliJackSlot* slot)
{
    return (uint32_t)(slot - session->slots);
}

#define CLI_JACK_LACKS_RATE                                                                        \
    "%s gives no sample rate, and a desktop's may be any; say which it was made for with "         \
    "--ir-rate HZ"

static inline bool cli_jack_lacks_rate(const BinfoldFilterInfo* filter)
{
    return filter->kept[0].rate || filter->kept[1].rate;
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

// Reads the slot's filter at the driver's rate of that place, and keeps it as a spare unless the
// session's edition has changed. A failure is told when that rate comes.
void cli_jack_put_spare(CliJackSession* session, CliJackSlot* slot, size_t place, uint64_t edition);

// --- Under `engine_lock`

// For when the filter that plays has changed.
void cli_jack_drop_spares(CliJackSession* session);

// Under `state_lock` too. The other slots are empty until they have been read at its rate.
void cli_jack_take_convolver(CliJackSession* session, Binfold* convolver, CliJackSlot* slot,
                             const CliJackFacts* facts);

BfStatus cli_jack_switch_to(CliJackSession* session, CliJackSlot* slot, BfError* error);

// Tells the server the convolver's latency, and returns that.
uint32_t cli_jack_publish(CliJackSession* session);

// Says what plays.
void cli_jack_announce(CliJackSession* session);
