// The connection to a JACK server: its ports, its convolver and its latency.
#pragma once

#include "dsp/base/limits.h"
#include "dsp/base/status.h"

#include <jack/jack.h>
#include <stdatomic.h>

typedef struct {
    uint32_t count; // this and the names outlast a connection to the server
    char* names[BF_MAX_CHANNELS];
    jack_port_t* ports[BF_MAX_CHANNELS];
    // What each has been connected to, or null. A new port that takes a peer's place clears it.
    _Atomic(const jack_port_t*) peers[BF_MAX_CHANNELS];
} CliJackPorts;

// Start with zeros and `wake`. The callbacks only leave notes here; urgent ones write to `wake`.
// It may be opened again after it is closed.
typedef struct {
    int wake;            // an eventfd
    jack_client_t* jack; // null while it is closed
    bool is_pipewire;
    bool is_active;
    bool is_stuck;      // in closing
    bool has_no_server; // why it could not be opened

    _Atomic(Binfold*) convolver;
    _Atomic uint32_t convolver_rate; // at any other, the outputs are silent
    _Atomic uint32_t calls;          // of the process callback, begun and ended: odd during one
    uint64_t last_played;            // the audio thread's own; 0 if the convolver's past is stale
    _Atomic int audio_thread;        // its id in the kernel, once it has run

    _Atomic uint32_t period;
    _Atomic uint32_t rate;
    // At which audio last ran. An idle PipeWire falls back to its default, which is not followed,
    // since the next sound is more likely to have the rate of the last.
    _Atomic uint32_t running_rate;
    _Atomic uint32_t latency;
    _Atomic uint32_t xruns;
    atomic_bool is_freewheeling;
    atomic_bool ports_changed; // anyone's
    atomic_bool is_dead;

    CliJackPorts inputs;
    CliJackPorts outputs;
} CliJackClient;

// Never starts a server. With a null `name` it is "binfold", which the server makes unique; with a
// null `server`, the default one.
BfStatus cli_jack_open(CliJackClient* client, const char* name, const char* server, BfError* error);

// The audio port number `index`, among those with `flags`, of the client called `name`; or null.
jack_port_t* cli_jack_port_of(jack_client_t* jack, const char* name, uint32_t index,
                              unsigned long flags);

// Counts and names the ports, once, for this filter. False when out of memory.
bool cli_jack_name_ports(CliJackClient* client, const BinfoldFilterInfo* filter);
void cli_jack_free_names(CliJackClient* client);

// Returns when the audio thread has left the convolver that there was.
void cli_jack_set_convolver(CliJackClient* client, Binfold* convolver, uint32_t rate);

// Makes the ports and starts audio.
BfStatus cli_jack_start(CliJackClient* client, BfError* error);

// Stops audio. Accepts a client that is not open.
// False if the library does not return: its threads may then still use `client` and the convolver.
bool cli_jack_close(CliJackClient* client);

void cli_jack_set_latency(CliJackClient* client, uint32_t frames);

// 0 unless it is a real-time thread.
int cli_jack_audio_priority(const CliJackClient* client);
