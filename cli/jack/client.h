// The audio thread's side of a session, and what it tells the other threads. A driver joins it to a
// server.
#pragma once

#include "cli/jack/desk.h"
#include "dsp/base/realtime.h"

#include <stdatomic.h>

#define CLI_JACK_MOST_RATES (CLI_JACK_MOST_SPARES + 2)

typedef struct {
    uint32_t count;
    char* names[BF_MAX_CHANNELS];
} CliJackPorts;

// Start with zeros and `wake`. The server's threads only leave notes here; urgent ones write to
// `wake`. It outlasts a connection to the server.
typedef struct {
    int wake; // an eventfd
    bool is_open;
    bool is_pipewire;
    bool has_no_server; // why it could not be opened

    // At any other rate, the outputs are silent.
    _Atomic(Binfold*) convolvers[CLI_JACK_MOST_RATES];
    _Atomic uint32_t convolver_rates[CLI_JACK_MOST_RATES];
    _Atomic uint32_t calls;   // of cli_jack_play(), begun and ended: odd during one
    uint64_t last_played;     // the audio thread's own; 0 if the convolver's past is stale
    _Atomic int audio_thread; // its id in the kernel, once it has run

    _Atomic uint32_t period;
    // At which audio last ran. An idle PipeWire falls back to its default, which is not followed,
    // since the next sound is more likely to have the rate of the last.
    _Atomic uint32_t running_rate;
    _Atomic uint32_t xruns;
    atomic_bool is_freewheeling;
    atomic_bool is_dead;

    CliJackPorts inputs;
    CliJackPorts outputs;
    char* wires[BF_MAX_CHANNELS]; // what each output goes to, or null if that is not known
} CliJackClient;

// Counts and names the ports, once, for this filter. False when out of memory.
bool cli_jack_name_ports(CliJackClient* client, const BinfoldFilterInfo* filter);
void cli_jack_free_names(CliJackClient* client);

// The convolver for a rate, or null for none. Returns when the audio thread has left the one that
// there was.
void cli_jack_set_convolver(CliJackClient* client, Binfold* convolver, uint32_t rate);

// One cycle of the server. A null input is silence.
BF_REALTIME void cli_jack_play(CliJackClient* client, const float* const* inputs,
                               float* const* outputs, uint32_t frames, uint32_t rate);

void cli_jack_wake(const CliJackClient* client);

// When a driver has stopped audio.
void cli_jack_note_closed(CliJackClient* client);

// That of the thread which has played. 0 unless it is a real-time thread.
int cli_jack_audio_priority(const CliJackClient* client);
