#include "cli/jack/callbacks.h"

#include "dsp/base/clock.h"
#include "dsp/base/realtime.h"

#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

#define SHORTEST_SLEEP (2 * BF_SECOND) // longer than any period

static void wake(const CliJackClient* client)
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
BF_REALTIME static Binfold* ready_convolver(CliJackClient* client)
{
    const uint32_t rate = atomic_load(&client->rate);
    if (rate != atomic_load(&client->running_rate)) {
        atomic_store(&client->running_rate, rate);
        wake(client);
    }
    Binfold* convolver = atomic_load(&client->convolver);
    if (!convolver || rate != atomic_load(&client->convolver_rate)) {
        client->last_played = 0;
        return NULL;
    }
    if (is_after_pause(client)) {
        binfold_reset(convolver);
    }
    binfold_set_mode(convolver,
                     atomic_load(&client->is_freewheeling) ? BINFOLD_EXPORT : BINFOLD_LIVE);
    return convolver;
}

BF_REALTIME static int process(jack_nframes_t frames, void* data)
{
    CliJackClient* client = data;
    // PipeWire does not announce the first period, nor say which thread this is.
    atomic_store_explicit(&client->period, frames, memory_order_relaxed);
    if (!atomic_load(&client->audio_thread)) {
        atomic_store(&client->audio_thread, gettid());
    }
    atomic_fetch_add(&client->calls, 1);
    Binfold* convolver = ready_convolver(client);
    const float* inputs[BF_MAX_CHANNELS];
    float* outputs[BF_MAX_CHANNELS];
    for (uint32_t i = 0; i < client->inputs.count; ++i) {
        inputs[i] = jack_port_get_buffer(client->inputs.ports[i], frames);
    }
    for (uint32_t o = 0; o < client->outputs.count; ++o) {
        outputs[o] = jack_port_get_buffer(client->outputs.ports[o], frames);
        if (!convolver) {
            memset(outputs[o], 0, frames * sizeof(float));
        }
    }
    if (convolver) {
        binfold_process(convolver, inputs, outputs, frames);
    }
    atomic_fetch_add(&client->calls, 1);
    return 0;
}

static int on_period(jack_nframes_t frames, void* data)
{
    CliJackClient* client = data;
    atomic_store(&client->period, frames);
    wake(client);
    return 0;
}

static int on_rate(jack_nframes_t rate, void* data)
{
    CliJackClient* client = data;
    atomic_store(&client->rate, rate);
    wake(client);
    return 0;
}

static void on_freewheel(int starting, void* data)
{
    atomic_store(&((CliJackClient*)data)->is_freewheeling, starting != 0);
}

static int on_xrun(void* data)
{
    atomic_fetch_add(&((CliJackClient*)data)->xruns, 1);
    return 0;
}

static void forget_peer(CliJackPorts* ports, const jack_port_t* peer)
{
    for (uint32_t p = 0; p < ports->count; ++p) {
        if (atomic_load(&ports->peers[p]) == peer) {
            atomic_store(&ports->peers[p], NULL);
        }
    }
}

static void on_port(jack_port_id_t port, int is_new, void* data)
{
    CliJackClient* client = data;
    // A port can go and come back, with its old handle, before the main thread has missed it.
    const jack_port_t* fresh = is_new ? jack_port_by_id(client->jack, port) : NULL;
    if (fresh) {
        forget_peer(&client->inputs, fresh);
        forget_peer(&client->outputs, fresh);
    }
    // No wake-up: PipeWire skips any cycle that starts while one of these callbacks runs, and this
    // one runs whenever any program starts.
    atomic_store(&client->ports_changed, true);
}

static void on_shutdown(void* data)
{
    CliJackClient* client = data;
    atomic_store(&client->is_dead, true);
    wake(client);
}

static void on_info_shutdown(jack_status_t code, const char* reason, void* data)
{
    (void)code;
    (void)reason;
    on_shutdown(data);
}

// The range that covers all of `ports` that are connected.
static jack_latency_range_t latency_of(const CliJackPorts* ports, jack_latency_callback_mode_t mode)
{
    jack_latency_range_t all = {0, 0};
    bool is_first = true;
    for (uint32_t p = 0; p < ports->count; ++p) {
        if (jack_port_connected(ports->ports[p])) {
            jack_latency_range_t one;
            jack_port_get_latency_range(ports->ports[p], mode, &one);
            all.min = is_first || one.min < all.min ? one.min : all.min;
            all.max = one.max > all.max ? one.max : all.max;
            is_first = false;
        }
    }
    return all;
}

static void on_latency(jack_latency_callback_mode_t mode, void* data)
{
    CliJackClient* client = data;
    const CliJackPorts* from = mode == JackCaptureLatency ? &client->inputs : &client->outputs;
    const CliJackPorts* to = mode == JackCaptureLatency ? &client->outputs : &client->inputs;
    const uint32_t own = atomic_load(&client->latency);
    jack_latency_range_t range = latency_of(from, mode);
    range.min += own;
    range.max += own;
    for (uint32_t p = 0; p < to->count; ++p) {
        jack_port_set_latency_range(to->ports[p], mode, &range);
    }
}

void cli_jack_watch_server(CliJackClient* client)
{
    // PipeWire calls only the first, and JACK only the second when it has both.
    jack_on_shutdown(client->jack, on_shutdown, client);
    jack_on_info_shutdown(client->jack, on_info_shutdown, client);
}

bool cli_jack_set_callbacks(CliJackClient* client)
{
    jack_client_t* jack = client->jack;
    return !jack_set_process_callback(jack, process, client) &&
           !jack_set_buffer_size_callback(jack, on_period, client) &&
           !jack_set_sample_rate_callback(jack, on_rate, client) &&
           !jack_set_freewheel_callback(jack, on_freewheel, client) &&
           !jack_set_xrun_callback(jack, on_xrun, client) &&
           !jack_set_port_registration_callback(jack, on_port, client) &&
           !jack_set_latency_callback(jack, on_latency, client);
}
