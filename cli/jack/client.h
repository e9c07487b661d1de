// The connection to a JACK server: ports, latency, and all that the server's threads run.
#pragma once

#include "dsp/base/limits.h"
#include "dsp/load/load.h"
#include "dsp/player/player.h"

#include <jack/jack.h>
#include <stdatomic.h>

typedef struct {
    uint32_t count;
    jack_port_t* ports[BF_MAX_CHANNELS];
    // What each has been connected to, or null. A new port that takes a peer's place clears it.
    _Atomic(const jack_port_t*) peers[BF_MAX_CHANNELS];
} CliJackPorts;

// Start with zeros. The callbacks only leave notes here; urgent ones make `wake` readable.
typedef struct {
    jack_client_t* jack;
    int wake;

    _Atomic(BfPlayer*) player;  // may be replaced while audio runs
    _Atomic(BfPlayer*) playing; // once this is the new one, the old one may be freed
    _Atomic uint32_t period;
    _Atomic uint32_t rate;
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

// Makes the filter's ports and starts audio through `player`.
BfStatus cli_jack_start(CliJackClient* client, const BfLoaded* loaded, BfPlayer* player,
                        BfError* error);

// Stops audio. Accepts a client that is not open.
// False if the library does not return: its threads may then still use `client` and the player.
bool cli_jack_close(CliJackClient* client);

void cli_jack_set_latency(CliJackClient* client, uint32_t frames);

// Just below the audio thread's, or 0 when that is not a real-time thread.
int cli_jack_worker_priority(const CliJackClient* client);
