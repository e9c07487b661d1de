#include "cli/jack/client.h"

#include <errno.h>
#include <jack/thread.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/eventfd.h>
#include <time.h>
#include <unistd.h>

#define DEFAULT_NAME "binfold"
#define CLOSE_SECONDS 3

BF_REALTIME static int process(jack_nframes_t frames, void* data)
{
    CliJackClient* client = data;
    const float* inputs[BF_MAX_CHANNELS];
    float* outputs[BF_MAX_CHANNELS];
    for (uint32_t i = 0; i < client->inputs.count; ++i) {
        inputs[i] = jack_port_get_buffer(client->inputs.ports[i], frames);
    }
    for (uint32_t o = 0; o < client->outputs.count; ++o) {
        outputs[o] = jack_port_get_buffer(client->outputs.ports[o], frames);
    }
    BfPlayer* player = atomic_load(&client->player);
    atomic_store_explicit(&client->playing, player, memory_order_release);
    // PipeWire does not announce the first period.
    atomic_store_explicit(&client->period, frames, memory_order_relaxed);
    bf_player_set_freewheel(player, atomic_load(&client->is_freewheeling));
    bf_player_process(player, inputs, outputs, frames);
    return 0;
}

static void wake(const CliJackClient* client)
{
    eventfd_write(client->wake, 1);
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

// The library's own messages are about its sockets and threads, and come by the dozen.
static void say_nothing(const char* message)
{
    (void)message;
}

static BfStatus explain_refusal(jack_status_t status, const char* name, const char* server,
                                BfError* error)
{
    if (!(status & JackServerFailed)) {
        return BF_FAIL(error, BF_SYSTEM_FAILED,
                       "the JACK server refused a client called '%s'; if that name is taken, give "
                       "another with --name",
                       name);
    }
    if (server) {
        return BF_FAIL(
            error, BF_SYSTEM_FAILED,
            "no JACK server called '%s' is running; start one with `jackd -n %s -d alsa`", server,
            server);
    }
    return BF_FAIL(error, BF_SYSTEM_FAILED,
                   "no JACK server is running; start one with `jackd -d alsa`, or under PipeWire "
                   "run `pw-jack binfold jack ...`");
}

BfStatus cli_jack_open(CliJackClient* client, const char* name, const char* server, BfError* error)
{
    const jack_options_t options =
        (jack_options_t)(JackNoStartServer | (name ? JackUseExactName : 0) |
                         (server ? JackServerName : 0));
    name = name ? name : DEFAULT_NAME;
    if (strlen(name) + 1 >= (size_t)jack_client_name_size() || strchr(name, ':')) {
        return BF_FAIL(error, BF_BAD_ARGUMENT,
                       "'%s' cannot name a JACK client: it takes up to %d bytes, and no colon",
                       name, jack_client_name_size() - 2);
    }
    jack_set_error_function(say_nothing);
    jack_set_info_function(say_nothing);
    client->wake = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    if (client->wake < 0) {
        return BF_FAIL(error, BF_SYSTEM_FAILED, "eventfd: %s", strerror(errno));
    }
    jack_status_t status = 0;
    client->jack = jack_client_open(name, options, &status, server);
    if (!client->jack) {
        close(client->wake);
        return explain_refusal(status, name, server, error);
    }
    atomic_store(&client->rate, jack_get_sample_rate(client->jack));
    atomic_store(&client->period, jack_get_buffer_size(client->jack));
    // PipeWire calls only the first, and JACK only the second when it has both.
    jack_on_shutdown(client->jack, on_shutdown, client);
    jack_on_info_shutdown(client->jack, on_info_shutdown, client);
    return BF_OK;
}

static BfStatus make_ports(jack_client_t* jack, enum JackPortFlags direction, uint32_t count,
                           const BfPortName* names, CliJackPorts* made, BfError* error)
{
    for (uint32_t p = 0; p < count; ++p) {
        char numbered[16];
        snprintf(numbered, sizeof numbered, "%s_%u", direction == JackPortIsInput ? "in" : "out",
                 p + 1);
        const char* name = names && names[p].name ? names[p].name : numbered;
        made->ports[p] = jack_port_register(jack, name, JACK_DEFAULT_AUDIO_TYPE, direction, 0);
        if (!made->ports[p]) {
            return BF_FAIL(error, BF_SYSTEM_FAILED,
                           "the JACK server refused a port called '%s': the name is too long or is "
                           "used twice, or the server has no more ports (see jackd --port-max)",
                           name);
        }
    }
    made->count = count;
    return BF_OK;
}

BfStatus cli_jack_start(CliJackClient* client, const BfLoaded* loaded, BfPlayer* player,
                        BfError* error)
{
    jack_client_t* jack = client->jack;
    BfStatus status = make_ports(jack, JackPortIsInput, loaded->response->inputs,
                                 loaded->input_names, &client->inputs, error);
    if (status == BF_OK) {
        status = make_ports(jack, JackPortIsOutput, loaded->response->outputs, loaded->output_names,
                            &client->outputs, error);
    }
    if (status != BF_OK) {
        return status;
    }
    atomic_store(&client->player, player);
    if (jack_set_process_callback(jack, process, client) ||
        jack_set_buffer_size_callback(jack, on_period, client) ||
        jack_set_sample_rate_callback(jack, on_rate, client) ||
        jack_set_freewheel_callback(jack, on_freewheel, client) ||
        jack_set_xrun_callback(jack, on_xrun, client) ||
        jack_set_port_registration_callback(jack, on_port, client) ||
        jack_set_latency_callback(jack, on_latency, client) || jack_activate(jack)) {
        return BF_FAIL(error, BF_SYSTEM_FAILED, "the JACK server would not start the client");
    }
    return BF_OK;
}

static void* close_client(void* jack)
{
    jack_client_close(jack);
    return NULL;
}

// libjack cancels its own threads to close, and deadlocks if one held a lock just then, as is
// likely while the server is going down. It also waits for ever on a server that has stalled.
bool cli_jack_close(CliJackClient* client)
{
    if (!client->jack) {
        return true;
    }
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += CLOSE_SECONDS;
    pthread_t closer;
    if (pthread_create(&closer, NULL, close_client, client->jack) ||
        pthread_timedjoin_np(closer, NULL, &deadline)) {
        return false;
    }
    client->jack = NULL;
    close(client->wake);
    return true;
}

void cli_jack_set_latency(CliJackClient* client, uint32_t frames)
{
    if (atomic_exchange(&client->latency, frames) != frames && client->outputs.count) {
        jack_recompute_total_latencies(client->jack);
    }
}

int cli_jack_worker_priority(const CliJackClient* client)
{
    const int audio = jack_client_real_time_priority(client->jack);
    return audio > 1 ? audio - 1 : 0;
}
