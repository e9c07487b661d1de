#include "cli/jack/client.h"

#include "cli/jack/address.h"
#include "cli/jack/callbacks.h"
#include "cli/jack/patience.h"

#include <dlfcn.h>
#include <jack/thread.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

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
    cli_jack_watch_server(client);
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
    BfStatus status = make_ports(client->jack, JackPortIsInput, &client->inputs, error);
    if (status == BF_OK) {
        status = make_ports(client->jack, JackPortIsOutput, &client->outputs, error);
    }
    if (status != BF_OK) {
        return status;
    }
    client->last_played = 0;
    client->is_active = cli_jack_set_callbacks(client) && jack_activate(client->jack) == 0;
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
