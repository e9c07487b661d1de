#include "cli/jack/links.h"

#include "cli/message.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#define MONITOR ":monitor_"

jack_port_t* cli_jack_port_of(jack_client_t* jack, const char* name, uint32_t index,
                              unsigned long flags)
{
    // A pattern would read the client's name as a regular expression.
    const char** all = jack_get_ports(jack, NULL, JACK_DEFAULT_AUDIO_TYPE, flags);
    const size_t length = strlen(name);
    jack_port_t* found = NULL;
    for (const char** port = all; port && *port && !found; ++port) {
        if (strncmp(*port, name, length) == 0 && (*port)[length] == ':' && index-- == 0) {
            found = jack_port_by_name(jack, *port);
        }
    }
    jack_free((void*)all);
    return found;
}

static jack_port_t* find_port(CliJackTarget target, jack_client_t* jack,
                              enum JackPortFlags direction)
{
    if (!target.number) {
        return jack_port_by_name(jack, target.name);
    }
    jack_port_t* found = cli_jack_port_of(jack, target.name, target.number - 1, direction);
    if (found || strcmp(target.name, CLI_JACK_SYSTEM) != 0) {
        return found;
    }
    // PipeWire lists no such client, but knows these names for its default devices.
    char name[32];
    snprintf(name, sizeof name, CLI_JACK_SYSTEM ":%s_%u",
             direction == JackPortIsInput ? "playback" : "capture", target.number);
    return jack_port_by_name(jack, name);
}

// True if an input listens to what is played into the client of `port`, as to a desktop's sink.
static bool would_feed_back(const CliJackLinks* inputs, const jack_port_t* port)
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
static bool make_link(CliJackLinks* links, uint32_t index, jack_client_t* jack,
                      const CliJackLinks* heard)
{
    const jack_port_t* own = links->ports[index];
    const char* target = links->targets[index].name;
    const bool is_input = jack_port_flags(own) & JackPortIsInput;
    const enum JackPortFlags wanted = is_input ? JackPortIsOutput : JackPortIsInput;
    const jack_port_t* other = find_port(links->targets[index], jack, wanted);
    const char* fault = NULL;
    if (!other) {
        fault = "there is no such port yet";
    } else if (!(jack_port_flags(other) & (int)wanted)) {
        fault = is_input ? "both are inputs" : "both are outputs";
    } else if (heard && strncmp(target, CLI_JACK_SYSTEM, strlen(CLI_JACK_SYSTEM)) == 0 &&
               would_feed_back(heard, other)) {
        fault = "that is the sink which feeds the inputs, so name the sound card";
    } else if (atomic_exchange(&links->peers[index], other) != other &&
               !join(jack, is_input ? other : own, is_input ? own : other)) {
        fault = "the server refused";
    }
    if (fault && !links->is_reported[index]) {
        cli_warn("%s is not connected to %s: %s", jack_port_name(own), target, fault);
    }
    if (fault) {
        atomic_store(&links->peers[index], NULL);
    }
    links->is_reported[index] = fault;
    return !fault;
}

bool cli_jack_links_make(CliJackLinks* links, jack_client_t* jack, const CliJackLinks* heard)
{
    bool is_unfinished = false;
    for (uint32_t p = 0; p < links->count; ++p) {
        if (links->targets[p].name) {
            is_unfinished |= !make_link(links, p, jack, heard);
        }
    }
    return is_unfinished;
}
