#include "cli/jack/client.h"

#include "cli/jack/address.h"
#include "cli/jack/patience.h"
#include "dsp/base/clock.h"
#include "dsp/base/realtime.h"

#include <dlfcn.h>
#include <jack/thread.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

// --- All that the server's threads run.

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

// For a client that has just been opened.
static void watch_server(CliJackClient* client)
{
    // PipeWire calls only the first, and JACK only the second when it has both.
    jack_on_shutdown(client->jack, on_shutdown, client);
    jack_on_info_shutdown(client->jack, on_info_shutdown, client);
}

// For one that has its ports. False if the server refuses.
static bool set_callbacks(CliJackClient* client)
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

#define CLOSING_PATIENCE (3 * BF_SECOND)

// PipeWire's library asks rtkit through the open client, and the engine's threads outlive that.
static pthread_mutex_t promotion_lock = PTHREAD_MUTEX_INITIALIZER;
static bool can_promote;

static int promote(int priority)
{
    pthread_mutex_lock(&promotion_lock);
    const int result =
        can_promote ? jack_acquire_real_time_scheduling(pthread_self(), priority) : -1;
    pthread_mutex_unlock(&promotion_lock);
    return result;
}

static void allow_promotion(bool is_allowed)
{
    pthread_mutex_lock(&promotion_lock);
    can_promote = is_allowed;
    pthread_mutex_unlock(&promotion_lock);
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

// JACK 1 lacks this call, so it is not linked to.
static bool is_pipewire(void)
{
    const char* (*version)(void) = NULL;
    void* address = dlsym(RTLD_DEFAULT, "jack_get_version_string");
    memcpy(&version, &address, sizeof version);
    return version && strstr(version(), "PipeWire");
}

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

// PipeWire lets a second client believe that it has the first one's name, so this does for it what
// JACK does.
static jack_client_t* open_under_free_name(const char* name, const char* server, bool is_exact,
                                           jack_status_t* status)
{
    const jack_options_t options =
        (jack_options_t)(JackNoStartServer | (is_exact ? JackUseExactName : 0) |
                         (server ? JackServerName : 0));
    jack_client_t* jack = jack_client_open(name, options, status, server);
    if (!jack || !is_pipewire() || !cli_jack_port_of(jack, name, 0, 0)) {
        return jack;
    }
    char numbered[32];
    unsigned number = 0;
    do {
        snprintf(numbered, sizeof numbered, CLI_JACK_DEFAULT_NAME "-%02u", ++number);
    } while (cli_jack_port_of(jack, numbered, 0, 0));
    jack_client_close(jack);
    return is_exact ? NULL : jack_client_open(numbered, options, status, server);
}

BfStatus cli_jack_open(CliJackClient* client, const char* name, const char* server, BfError* error)
{
    const bool is_exact = name;
    name = name ? name : CLI_JACK_DEFAULT_NAME;
    if (strlen(name) + 1 >= (size_t)jack_client_name_size() || strchr(name, ':')) {
        return BF_FAIL(error, BF_BAD_ARGUMENT,
                       "'%s' cannot name a JACK client: it takes up to %d bytes, and no colon",
                       name, jack_client_name_size() - 2);
    }
    jack_set_error_function(say_nothing);
    jack_set_info_function(say_nothing);
    jack_status_t status = 0;
    client->jack = open_under_free_name(name, server, is_exact, &status);
    client->has_no_server = !client->jack && status & JackServerFailed;
    if (!client->jack) {
        return explain_refusal(status, name, server, error);
    }
    client->is_pipewire = is_pipewire();
    atomic_store(&client->rate, jack_get_sample_rate(client->jack));
    atomic_store(&client->running_rate, atomic_load(&client->rate));
    atomic_store(&client->period, jack_get_buffer_size(client->jack));
    watch_server(client);
    allow_promotion(true);
    binfold_set_promoter(promote);
    return BF_OK;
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
    }
}

// A sleeping graph makes no call, so this cannot wait for one that takes the new convolver.
void cli_jack_set_convolver(CliJackClient* client, Binfold* convolver, uint32_t rate)
{
    atomic_store(&client->convolver, NULL);
    const uint32_t calls = atomic_load(&client->calls);
    while (calls % 2 && atomic_load(&client->calls) == calls) {
        usleep(200);
    }
    atomic_store(&client->convolver_rate, rate);
    atomic_store(&client->convolver, convolver);
}

static BfStatus make_ports(jack_client_t* jack, enum JackPortFlags direction, CliJackPorts* ports,
                           BfError* error)
{
    for (uint32_t p = 0; p < ports->count; ++p) {
        const char* name = ports->names[p];
        atomic_store(&ports->peers[p], NULL);
        ports->ports[p] = jack_port_register(jack, name, JACK_DEFAULT_AUDIO_TYPE, direction, 0);
        if (!ports->ports[p]) {
            return BF_FAIL(error, BF_SYSTEM_FAILED,
                           "the JACK server refused a port called '%s': the name is too long or is "
                           "used twice, or the server has no more ports (see jackd --port-max)",
                           name);
        }
    }
    return BF_OK;
}

BfStatus cli_jack_start(CliJackClient* client, BfError* error)
{
    BF_TRY(make_ports(client->jack, JackPortIsInput, &client->inputs, error));
    BF_TRY(make_ports(client->jack, JackPortIsOutput, &client->outputs, error));
    client->last_played = 0;
    client->is_active = set_callbacks(client) && jack_activate(client->jack) == 0;
    return client->is_active
               ? BF_OK
               : BF_FAIL(error, BF_SYSTEM_FAILED, "the JACK server would not start the client");
}

static void* close_client(void* jack)
{
    allow_promotion(false);
    jack_client_close(jack);
    return NULL;
}

// libjack cancels its own threads to close, and deadlocks if one held a lock just then, as is
// likely while the server is going down. It also waits for ever on a server that has stalled.
bool cli_jack_close(CliJackClient* client)
{
    jack_client_t* jack = client->jack;
    client->is_active = false;
    if (jack && !client->is_stuck) {
        const struct timespec until = cli_jack_in(CLOSING_PATIENCE);
        pthread_t closer;
        client->is_stuck = pthread_create(&closer, NULL, close_client, jack) ||
                           pthread_timedjoin_np(closer, NULL, &until);
    }
    if (client->is_stuck) {
        return false;
    }
    client->jack = NULL;
    atomic_store(&client->is_dead, false);
    atomic_store(&client->is_freewheeling, false);
    atomic_store(&client->audio_thread, 0);
    // The library may have cancelled the audio thread in the middle of a call.
    atomic_store(&client->calls, 0);
    return true;
}

void cli_jack_set_latency(CliJackClient* client, uint32_t frames)
{
    if (atomic_exchange(&client->latency, frames) != frames && client->is_active) {
        jack_recompute_total_latencies(client->jack);
    }
}

// PipeWire's library does not know the priority that its thread has been given.
int cli_jack_audio_priority(const CliJackClient* client)
{
    if (!client->is_pipewire) {
        return client->jack ? jack_client_real_time_priority(client->jack) : 0;
    }
    const int thread = atomic_load(&client->audio_thread);
    struct sched_param given;
    return thread && sched_getparam(thread, &given) == 0 ? given.sched_priority : 0;
}
