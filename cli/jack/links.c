#include "cli/jack/links.h"

#include "cli/message.h"
#include "dsp/base/number.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define UNCONNECTED "-"
#define MONITOR ":monitor_"
#define SYSTEM "system"
#define SYSTEM_PLAYBACK SYSTEM ":playback_"

static bool is_client(const char* target)
{
    return !strchr(target, ':');
}

static const char* target_of(uint32_t port, const CliList* given, const BinfoldPortName* names)
{
    if (!given->count) {
        return names ? names[port].connect_to : NULL;
    }
    const bool is_for_all = given->count == 1 && is_client(given->items[0]);
    const size_t index = is_for_all ? 0 : port;
    const bool is_given = index < given->count && strcmp(given->items[index], UNCONNECTED) != 0;
    return is_given ? given->items[index] : NULL;
}

BfStatus cli_jack_links_set(CliJackLinks* links, uint32_t ports, const char* option,
                            const CliList* given, const BinfoldPortName* names, BfError* error)
{
    if (given->count > ports) {
        return BF_FAIL(error, BF_BAD_ARGUMENT,
                       "%s is given %zu times, but the filter has %u such %s", option, given->count,
                       ports, ports == 1 ? "port" : "ports");
    }
    bool is_for_card = links->card && !given->count;
    for (uint32_t p = 0; p < ports; ++p) {
        is_for_card &= !target_of(p, given, names);
    }
    for (uint32_t p = 0; p < ports; ++p) {
        const char* target = is_for_card ? SYSTEM : target_of(p, given, names);
        links->targets[p] = target ? strdup(target) : NULL;
        if (target && !links->targets[p]) {
            return BF_FAIL_MEMORY(error);
        }
    }
    return BF_OK;
}

static jack_port_t* find_port(const CliJackLinks* links, jack_client_t* jack, uint32_t index,
                              enum JackPortFlags direction)
{
    const char* target = links->targets[index];
    const bool is_system = strcmp(target, SYSTEM) == 0;
    uint64_t number = index + 1;
    if (links->card &&
        (is_system || (strncmp(target, SYSTEM_PLAYBACK, strlen(SYSTEM_PLAYBACK)) == 0 &&
                       bf_parse_count(target + strlen(SYSTEM_PLAYBACK), UINT32_MAX, &number)))) {
        return cli_jack_port_of(jack, links->card, (uint32_t)number - 1, direction);
    }
    if (!is_client(target)) {
        return jack_port_by_name(jack, target);
    }
    jack_port_t* found = cli_jack_port_of(jack, target, index, direction);
    if (found || !is_system) {
        return found;
    }
    // PipeWire lists no such client, but knows these names for its default devices.
    char name[32];
    snprintf(name, sizeof name, SYSTEM ":%s_%u",
             direction == JackPortIsInput ? "playback" : "capture", index + 1);
    return jack_port_by_name(jack, name);
}

// True if an input listens to what is played into the client of `port`, as to a desktop's sink.
static bool would_feed_back(const CliJackPorts* inputs, const jack_port_t* port)
{
    const char* name = jack_port_name(port);
    const char* colon = strrchr(name, ':');
    const size_t length = colon ? (size_t)(colon - name) : 0;
    for (uint32_t i = 0; i < inputs->count; ++i) {
        const jack_port_t* peer = atomic_load(&inputs->peers[i]);
        const char* heard = peer ? jack_port_name(peer) : "";
        if (strncmp(heard, name, length) == 0 &&
            strncmp(heard + length, MONITOR, strlen(MONITOR)) == 0) {
            return true;
        }
    }
    return false;
}

static bool join(jack_client_t* jack, const jack_port_t* from, const jack_port_t* to)
{
    const int result = jack_connect(jack, jack_port_name(from), jack_port_name(to));
    return result == 0 || result == EEXIST;
}

// Returns false if it is still to be made.
static bool make_link(CliJackLinks* links, uint32_t index, const CliJackClient* client,
                      CliJackPorts* ports)
{
    jack_client_t* jack = client->jack;
    const jack_port_t* own = ports->ports[index];
    const char* target = links->targets[index];
    const bool is_input = jack_port_flags(own) & JackPortIsInput;
    const enum JackPortFlags wanted = is_input ? JackPortIsOutput : JackPortIsInput;
    const jack_port_t* other = find_port(links, jack, index, wanted);
    const char* fault = NULL;
    if (!other) {
        fault = "there is no such port yet";
    } else if (!(jack_port_flags(other) & (int)wanted)) {
        fault = is_input ? "both are inputs" : "both are outputs";
    } else if (!is_input && strncmp(target, SYSTEM, strlen(SYSTEM)) == 0 && client->is_pipewire &&
               would_feed_back(&client->inputs, other)) {
        fault = "that is the sink which feeds the inputs, so name the sound card";
    } else if (atomic_exchange(&ports->peers[index], other) != other &&
               !join(jack, is_input ? other : own, is_input ? own : other)) {
        fault = "the server refused";
    }
    if (fault && !links->is_reported[index]) {
        cli_warn("%s is not connected to %s: %s", jack_port_name(own), target, fault);
    }
    if (fault) {
        atomic_store(&ports->peers[index], NULL);
    }
    links->is_reported[index] = fault;
    return !fault;
}

bool cli_jack_links_make(CliJackLinks* links, const CliJackClient* client, CliJackPorts* ports)
{
    bool is_unfinished = false;
    for (uint32_t p = 0; p < ports->count; ++p) {
        if (links->targets[p]) {
            is_unfinished |= !make_link(links, p, client, ports);
        }
    }
    return is_unfinished;
}

void cli_jack_links_clear(CliJackLinks* links)
{
    for (uint32_t p = 0; p < BF_MAX_CHANNELS; ++p) {
        free(links->targets[p]);
    }
    *links = (CliJackLinks){0};
}
