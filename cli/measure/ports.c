#include "cli/measure/ports.h"

#include "cli/jack/links.h"
#include "cli/jack/memory.h"

#include <string.h>

BfStatus cli_find_port(jack_client_t* jack, const char* name, enum JackPortFlags direction,
                       jack_port_t** port, BfError* error)
{
    *port = jack_port_by_name(jack, name);
    if (!*port || strcmp(jack_port_type(*port), JACK_DEFAULT_AUDIO_TYPE) != 0) {
        return BF_FAIL(error, BF_SYSTEM_FAILED,
                       "there is no audio port '%s'; `jack_lsp` or `pw-link -io` lists them", name);
    }
    if (!(jack_port_flags(*port) & (int)direction)) {
        return BF_FAIL(error, BF_SYSTEM_FAILED, "%s cannot be %s", name,
                       direction == JackPortIsInput ? "played into: it gives sound"
                                                    : "recorded: it takes sound");
    }
    return BF_OK;
}

typedef struct {
    jack_client_t* jack;
    const char* server;
    const jack_port_t* port;
    const BfSweepDesign* sweep;
} Target;

static bool is_fed_by(const Target* target, const char* client)
{
    const char** peers = jack_port_get_all_connections(target->jack, target->port);
    const size_t length = strlen(client);
    bool is_fed = false;
    for (const char** peer = peers; peer && *peer; ++peer) {
        is_fed |= strncmp(*peer, client, length) == 0 && (*peer)[length] == ':';
    }
    jack_free((void*)peers);
    return is_fed;
}

static BfStatus check_driver(void* context, const CliJackDriverNote* note, BfError* error)
{
    const Target* target = context;
    const char* name = jack_port_name(target->port);
    const jack_port_t* wire = *note->wire ? jack_port_by_name(target->jack, note->wire) : NULL;
    const bool is_wired = wire && strcmp(jack_port_name(wire), name) == 0;
    const jack_port_t* input = cli_jack_port_of(target->jack, note->client, 0, JackPortIsInput);
    if (is_fed_by(target, note->client) || (is_wired && input)) {
        return BF_FAIL(error, BF_OVER_LIMIT,
                       "%s is behind the crossover '%s', and a sweep could destroy its driver; "
                       "measure through that client, as with --play %s",
                       name, note->client, input ? jack_port_name(input) : "and its input");
    }
    if (!is_wired || !note->guard.is_set || strcmp(note->server, target->server) != 0) {
        return BF_OK;
    }
    // The guard is for sound at full scale, and a sweep is let through only where it sets no limit.
    int free = 0;
    while (free + 1 < BINFOLD_BAND_POINTS && isfinite(note->guard.most_db[free])) {
        ++free;
    }
    const double lowest = floor(BINFOLD_BAND_HZ(free));
    return target->sweep->low_hz >= lowest
               ? BF_OK
               : BF_FAIL(
                     error, BF_OVER_LIMIT,
                     "%s feeds a driver that the crossover '%s' has kept the bass from; measure "
                     "through that client, or give --range %.0f:20000",
                     name, note->client, lowest);
}

BfStatus cli_check_unguarded(jack_client_t* jack, const char* server, const jack_port_t* port,
                             const BfSweepDesign* sweep, BfError* error)
{
    return cli_jack_visit_drivers(check_driver, &(Target){jack, server ? server : "", port, sweep},
                                  error);
}

uint32_t cli_loop_latency(jack_port_t* played, jack_port_t* recorded)
{
    jack_latency_range_t out = {0, 0};
    jack_latency_range_t in = {0, 0};
    if (jack_port_flags(recorded) & JackPortIsPhysical) {
        jack_port_get_latency_range(played, JackPlaybackLatency, &out);
        jack_port_get_latency_range(recorded, JackCaptureLatency, &in);
    }
    return out.min + in.min;
}
