#include "cli/jack/client.h"

#include "dsp/base/clock.h"

#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

#define SHORTEST_SLEEP (2 * BF_SECOND) // longer than any period

void cli_jack_wake(const CliJackClient* client)
{
    eventfd_write(client->wake, 1);
}

// After a pause, the tail of what played before it would come as a blip. Only PipeWire pauses a
// graph; under JACK a long gap is a stall, through which the sound is kept exact.
BF_REALTIME static bool is_after_pause(CliJackClient* client)
{
    const uint64_t last = client->last_played;
    const bool can_sleep = client->is_pipewire && !atomic_load(&client->is_freewheeling);
    client->last_played = client->is_pipewire ? bf_now() : 1;
    return !last || (can_sleep && client->last_played - last > SHORTEST_SLEEP);
}

// Null for silence: a filter for another rate has its edges at other frequencies, which a driver
// must not be given.
BF_REALTIME static Binfold* ready_convolver(CliJackClient* client, uint32_t rate)
{
    if (rate != atomic_load(&client->running_rate)) {
        atomic_store(&client->running_rate, rate);
        client->last_played = 0;
        cli_jack_wake(client);
    }
    for (size_t r = 0; r < CLI_JACK_MOST_RATES; ++r) {
        Binfold* convolver = atomic_load(&client->convolvers[r]);
        if (convolver && rate == atomic_load(&client->convolver_rates[r])) {
            if (is_after_pause(client)) {
                binfold_reset(convolver);
            }
            binfold_set_mode(convolver,
                             atomic_load(&client->is_freewheeling) ? BINFOLD_EXPORT : BINFOLD_LIVE);
            return convolver;
        }
    }
    client->last_played = 0;
    return NULL;
}

void cli_jack_play(CliJackClient* client, const float* const* inputs, float* const* outputs,
                   uint32_t frames, uint32_t rate)
{
    // PipeWire does not announce the first period, nor say which thread this is.
    atomic_store_explicit(&client->period, frames, memory_order_relaxed);
    if (!atomic_load(&client->audio_thread)) {
        atomic_store(&client->audio_thread, gettid());
    }
    atomic_fetch_add(&client->calls, 1);
    Binfold* convolver = ready_convolver(client, rate);
    if (convolver) {
        binfold_process(convolver, inputs, outputs, frames);
    }
    for (uint32_t o = 0; !convolver && o < client->outputs.count; ++o) {
        memset(outputs[o], 0, frames * sizeof(float));
    }
    atomic_fetch_add(&client->calls, 1);
}

static bool name_ports(CliJackPorts* ports, const char* side, uint32_t count,
                       const BinfoldPortName* names)
{
    for (; ports->count < count; ++ports->count) {
        char numbered[16];
        snprintf(numbered, sizeof numbered, "%s_%u", side, ports->count + 1);
        const char* name = names ? names[ports->count].name : NULL;
        if (!(ports->names[ports->count] = strdup(name ? name : numbered))) {
            return false;
        }
    }
    return true;
}

bool cli_jack_name_ports(CliJackClient* client, const BinfoldFilterInfo* filter)
{
    return name_ports(&client->inputs, "in", filter->inputs, filter->input_names) &&
           name_ports(&client->outputs, "out", filter->outputs, filter->output_names);
}

void cli_jack_free_names(CliJackClient* client)
{
    for (uint32_t p = 0; p < BF_MAX_CHANNELS; ++p) {
        free(client->inputs.names[p]);
        free(client->outputs.names[p]);
        free(client->wires[p]);
    }
}

// A sleeping graph makes no call, so this cannot wait for one that takes the new convolver.
void cli_jack_set_convolver(CliJackClient* client, Binfold* convolver, uint32_t rate)
{
    size_t place = 0;
    for (size_t r = 0; r < CLI_JACK_MOST_RATES; ++r) {
        if (atomic_load(&client->convolver_rates[r]) == rate) {
            atomic_store(&client->convolvers[r], NULL);
        }
        place = atomic_load(&client->convolvers[r]) ? place : r;
    }
    const uint32_t calls = atomic_load(&client->calls);
    while (calls % 2 && atomic_load(&client->calls) == calls) {
        usleep(200);
    }
    atomic_store(&client->convolver_rates[place], rate);
    atomic_store(&client->convolvers[place], convolver);
}

void cli_jack_note_closed(CliJackClient* client)
{
    client->is_open = false;
    client->last_played = 0;
    atomic_store(&client->is_dead, false);
    atomic_store(&client->is_freewheeling, false);
    atomic_store(&client->audio_thread, 0);
    // The library may have cancelled the audio thread in the middle of a call.
    atomic_store(&client->calls, 0);
}

int cli_jack_audio_priority(const CliJackClient* client)
{
    const int thread = atomic_load(&client->audio_thread);
    struct sched_param given;
    return thread && sched_getparam(thread, &given) == 0 ? given.sched_priority : 0;
}
