#include "cli/jack/links.h"

#include "cli/message.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define UNCONNECTED "-"

static bool is_client(const char* target)
{
    return !strchr(target, ':');
}

static const char* target_of(uint32_t port, const CliList* given, const BfPortName* names)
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
                            const CliList* given, const BfPortName* names, BfError* error)
{
    if (given->count > ports) {
        return BF_FAIL(error, BF_BAD_ARGUMENT,
                       "%s is given %zu times, but the filter has %u such %s", option, given->count,
                       ports, ports == 1 ? "port" : "ports");
    }
    for (uint32_t p = 0; p < ports; ++p) {
        const char* target = target_of(p, given, names);
        links->targets[p] = target ? strdup(target) : NULL;
        if (target && !links->targets[p]) {
            return BF_FAIL_MEMORY(error);
        }
    }
    return BF_OK;
}

// Where `target` is a client, its audio port number `index` among those that are `direction`.
static jack_port_t* find_port(jack_client_t* jack, const char* target, uint32_t index,
                              enum JackPortFlags direction)
{
    if (!is_client(target)) {
        return jack_port_by_name(jack, target);
    }
    // A pattern would read the client's name as a regular expression.
    const char** all = jack_get_ports(jack, NULL, JACK_DEFAULT_AUDIO_TYPE, direction);
    const size_t length = strlen(target);
    jack_port_t* found = NULL;
    for (const char** name = all; name && *name && !found; ++name) {
        if (strncmp(*name, target, length) == 0 && (*name)[length] == ':' && index-- == 0) {
            found = jack_port_by_name(jack, *name);
        }
    }
    jack_free((void*)all);
    return found;
}

static bool join(jack_client_t* jack, const jack_port_t* from, const jack_port_t* to)
{
    const int result = jack_connect(jack, jack_port_name(from), jack_port_name(to));
    return result == 0 || result == EEXIST;
}

// Returns false if it is still to be made.
static bool make_link(CliJackLinks* links, uint32_t index, jack_client_t* jack, CliJackPorts* ports)
{
    const jack_port_t* own = ports->ports[index];
    const char* target = links->targets[index];
    const bool is_input = jack_port_flags(own) & JackPortIsInput;
    const enum JackPortFlags wanted = is_input ? JackPortIsOutput : JackPortIsInput;
    const jack_port_t* other = find_port(jack, target, index, wanted);
    const char* fault = NULL;
    if (!other) {
        fault = "there is no such port yet";
    } else if (!(jack_port_flags(other) & (int)wanted)) {
        fault = is_input ? "both are inputs" : "both are outputs";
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

bool cli_jack_links_make(CliJackLinks* links, jack_client_t* jack, CliJackPorts* ports)
{
    bool is_unfinished = false;
    for (uint32_t p = 0; p < ports->count; ++p) {
        if (links->targets[p]) {
            is_unfinished |= !make_link(links, p, jack, ports);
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
