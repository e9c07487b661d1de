#include "cli/jack/server.h"

#include "cli/jack/address.h"
#include "cli/jack/links.h"
#include "cli/jack/opening.h"
#include "cli/jack/patience.h"

#include <dlfcn.h>
#include <jack/thread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define LINK_INTERVAL BF_SECOND
#define CLOSING_PATIENCE (3 * BF_SECOND)

// PipeWire's old library takes an error about another's port that has just gone for its own. It
// then fails whatever call is under way, and says that the server has stopped.
#define TRIES 4

typedef struct {
    jack_client_t* jack; // null while it is closed
    bool is_active;
    bool is_stuck; // in closing
    _Atomic uint32_t rate;
    _Atomic uint32_t latency;
    atomic_bool ports_changed;   // anyone's
    atomic_bool latency_changed; // likewise
    atomic_bool is_doubted;      // the server may have stopped
    uint64_t next_link;          // when to try the missing connections again
    CliJackLinks inputs;
    CliJackLinks outputs;
} Server;

static Server server;

// --- All that the server's threads run.

BF_REALTIME static int process(jack_nframes_t frames, void* data)
{
    const float* inputs[BF_MAX_CHANNELS];
    float* outputs[BF_MAX_CHANNELS];
    for (uint32_t i = 0; i < server.inputs.count; ++i) {
        inputs[i] = jack_port_get_buffer(server.inputs.ports[i], frames);
    }
    for (uint32_t o = 0; o < server.outputs.count; ++o) {
        outputs[o] = jack_port_get_buffer(server.outputs.ports[o], frames);
    }
    cli_jack_play(data, inputs, outputs, frames, atomic_load(&server.rate));
    return 0;
}

static int on_period(jack_nframes_t frames, void* data)
{
    CliJackClient* client = data;
    atomic_store(&client->period, frames);
    cli_jack_wake(client);
    return 0;
}

static int on_rate(jack_nframes_t rate, void* data)
{
    atomic_store(&server.rate, rate);
    cli_jack_wake(data);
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

static void forget_peer(CliJackLinks* ports, const jack_port_t* peer)
{
    for (uint32_t p = 0; p < ports->count; ++p) {
        if (atomic_load(&ports->peers[p]) == peer) {
            atomic_store(&ports->peers[p], NULL);
        }
    }
}

static void on_port(jack_port_id_t port, int is_new, void* data)
{
    (void)data;
    // A port can go and come back, with its old handle, before the main thread has missed it.
    const jack_port_t* fresh = is_new ? jack_port_by_id(server.jack, port) : NULL;
    if (fresh) {
        forget_peer(&server.inputs, fresh);
        forget_peer(&server.outputs, fresh);
    }
    // No wake-up: PipeWire skips any cycle that starts while one of these callbacks runs, and this
    // one runs whenever any program starts.
    atomic_store(&server.ports_changed, true);
}

static void on_info_shutdown(jack_status_t code, const char* reason, void* data)
{
    (void)code, (void)reason;
    CliJackClient* client = data;
    atomic_store(&client->is_dead, true);
    cli_jack_wake(client);
}

static void on_shutdown(void* data)
{
    CliJackClient* client = data;
    atomic_store(client->is_pipewire ? &server.is_doubted : &client->is_dead, true);
    cli_jack_wake(client);
}

// The range that covers all of `ports` that are connected.
static jack_latency_range_t latency_of(const CliJackLinks* ports, jack_latency_callback_mode_t mode)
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

static void pass_on_latency(jack_latency_callback_mode_t mode)
{
    const CliJackLinks* from = mode == JackCaptureLatency ? &server.inputs : &server.outputs;
    const CliJackLinks* to = mode == JackCaptureLatency ? &server.outputs : &server.inputs;
    const uint32_t own = atomic_load(&server.latency);
    jack_latency_range_t range = latency_of(from, mode);
    range.min += own;
    range.max += own;
    for (uint32_t p = 0; p < to->count; ++p) {
        jack_port_set_latency_range(to->ports[p], mode, &range);
    }
}

// In PipeWire's library, setting a latency here can call this again, and then both wait for ever.
static void on_latency(jack_latency_callback_mode_t mode, void* data)
{
    const CliJackClient* client = data;
    if (client->is_pipewire) {
        atomic_store(&server.latency_changed, true);
    } else {
        pass_on_latency(mode);
    }
}

// For one that has its ports. False if the server refuses.
static bool set_callbacks(CliJackClient* client)
{
    jack_client_t* jack = server.jack;
    return !jack_set_process_callback(jack, process, client) &&
           !jack_set_buffer_size_callback(jack, on_period, client) &&
           !jack_set_sample_rate_callback(jack, on_rate, client) &&
           !jack_set_freewheel_callback(jack, on_freewheel, client) &&
           !jack_set_xrun_callback(jack, on_xrun, client) &&
           !jack_set_port_registration_callback(jack, on_port, client) &&
           !jack_set_latency_callback(jack, on_latency, client);
}

// --- The session's threads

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

// JACK 1 lacks this call, so it is not linked to.
static bool is_pipewire(void)
{
    const char* (*version)(void) = NULL;
    void* address = dlsym(RTLD_DEFAULT, "jack_get_version_string");
    memcpy(&version, &address, sizeof version);
    return version && strstr(version(), "PipeWire");
}

// PipeWire lets a second client believe that it has the first one's name, so this does for it what
// JACK does.
static jack_client_t* open_under_free_name(const char* name, const char* wanted, bool is_exact,
                                           jack_status_t* status)
{
    const jack_options_t options =
        (jack_options_t)(JackNoStartServer | (is_exact ? JackUseExactName : 0) |
                         (wanted ? JackServerName : 0));
    jack_client_t* jack = jack_client_open(name, options, status, wanted);
    if (!jack || !is_pipewire() || !cli_jack_port_of(jack, name, 0, 0)) {
        return jack;
    }
    char numbered[32];
    unsigned number = 0;
    do {
        snprintf(numbered, sizeof numbered, CLI_JACK_DEFAULT_NAME "-%02u", ++number);
    } while (cli_jack_port_of(jack, numbered, 0, 0));
    jack_client_close(jack);
    return is_exact ? NULL : jack_client_open(numbered, options, status, wanted);
}

static BfStatus open_server(CliJackSession* session, BfError* error)
{
    CliJackClient* client = &session->client;
    const char* name = session->wanted_name ? session->wanted_name : CLI_JACK_DEFAULT_NAME;
    if (strlen(name) + 1 >= (size_t)jack_client_name_size() || strchr(name, ':')) {
        return BF_FAIL(error, BF_BAD_ARGUMENT,
                       "'%s' cannot name a JACK client: it takes up to %d bytes, and no colon",
                       name, jack_client_name_size() - 2);
    }
    cli_jack_hush();
    jack_status_t status = 0;
    for (int tries = 0; !server.jack && tries < TRIES && (!tries || status & JackInitFailure);
         ++tries) {
        server.jack = open_under_free_name(name, session->server, session->wanted_name, &status);
    }
    atomic_store(&server.is_doubted, false);
    client->has_no_server = !server.jack && status & JackServerFailed;
    if (!server.jack) {
        return cli_jack_explain_refusal(status, name, session->server, "jack", error);
    }
    client->is_open = true;
    client->is_pipewire = is_pipewire();
    atomic_store(&server.rate, jack_get_sample_rate(server.jack));
    atomic_store(&client->running_rate, atomic_load(&server.rate));
    atomic_store(&client->period, jack_get_buffer_size(server.jack));
    // PipeWire calls only the first, and JACK only the second when it has both.
    jack_on_shutdown(server.jack, on_shutdown, client);
    jack_on_info_shutdown(server.jack, on_info_shutdown, client);
    allow_promotion(true);
    binfold_set_promoter(promote);
    session->name = session->name ? session->name : strdup(jack_get_client_name(server.jack));
    return session->name ? BF_OK : BF_FAIL_MEMORY(error);
}

static BfStatus wire(CliJackSession* session, const BinfoldFilterInfo* filter, BfError* error)
{
    const CliJackSettings* settings = &session->settings;
    BF_TRY(cli_jack_choose_targets(settings, false, filter, server.inputs.targets, error));
    BF_TRY(cli_jack_choose_targets(settings, true, filter, server.outputs.targets, error));
    server.inputs.count = filter->inputs;
    server.outputs.count = filter->outputs;
    for (uint32_t o = 0; o < filter->outputs; ++o) {
        const CliJackTarget target = server.outputs.targets[o];
        char** known = &session->client.wires[o];
        if (target.name &&
            (target.number ? asprintf(known, "%s:playback_%u", target.name, target.number)
                           : asprintf(known, "%s", target.name)) < 0) {
            *known = NULL;
            return BF_FAIL_MEMORY(error);
        }
    }
    return BF_OK;
}

static BfStatus make_ports(enum JackPortFlags direction, const CliJackPorts* names,
                           CliJackLinks* links, BfError* error)
{
    for (uint32_t p = 0; p < links->count; ++p) {
        const char* name = names->names[p];
        atomic_store(&links->peers[p], NULL);
        links->ports[p] =
            jack_port_register(server.jack, name, JACK_DEFAULT_AUDIO_TYPE, direction, 0);
        if (!links->ports[p]) {
            return BF_FAIL(error, BF_SYSTEM_FAILED,
                           "the JACK server refused a port called '%s': the name is too long or is "
                           "used twice, or the server has no more ports (see jackd --port-max)",
                           name);
        }
    }
    return BF_OK;
}

static BfStatus activate(CliJackSession* session, BfError* error)
{
    CliJackClient* client = &session->client;
    BF_TRY(make_ports(JackPortIsInput, &client->inputs, &server.inputs, error));
    BF_TRY(make_ports(JackPortIsOutput, &client->outputs, &server.outputs, error));
    server.next_link = 0;
    atomic_store(&server.latency_changed, client->is_pipewire);
    server.is_active = set_callbacks(client) && jack_activate(server.jack) == 0;
    return server.is_active
               ? BF_OK
               : BF_FAIL(error, BF_SYSTEM_FAILED, "the JACK server would not start the client");
}

// Making a port is a call that waits for the server's answer.
static bool answers(void)
{
    for (int tries = 0; tries < TRIES; ++tries) {
        char name[16];
        snprintf(name, sizeof name, "(test %d)", tries);
        jack_port_t* port =
            jack_port_register(server.jack, name, JACK_DEFAULT_AUDIO_TYPE, JackPortIsInput, 0);
        if (port) {
            jack_port_unregister(server.jack, port);
            return true;
        }
    }
    return false;
}

static void tend(CliJackSession* session, uint32_t latency)
{
    if (atomic_exchange(&server.latency, latency) != latency && server.is_active) {
        jack_recompute_total_latencies(server.jack);
    }
    if (server.is_active && atomic_exchange(&server.is_doubted, false) && !answers()) {
        on_info_shutdown(0, NULL, &session->client);
    }
    if (!server.is_active || atomic_load(&session->client.is_dead)) {
        return;
    }
    if (atomic_exchange(&server.ports_changed, false) || bf_now() >= server.next_link) {
        const CliJackLinks* heard = session->client.is_pipewire ? &server.inputs : NULL;
        const bool in = cli_jack_links_make(&server.inputs, server.jack, NULL);
        const bool out = cli_jack_links_make(&server.outputs, server.jack, heard);
        server.next_link = in || out ? bf_now() + LINK_INTERVAL : BF_FOREVER;
    }
    if (atomic_exchange(&server.latency_changed, false)) {
        pass_on_latency(JackCaptureLatency);
        pass_on_latency(JackPlaybackLatency);
    }
}

static void unregister(CliJackLinks* links)
{
    for (uint32_t p = 0; p < links->count && links->ports[p]; ++p) {
        jack_port_unregister(server.jack, links->ports[p]);
        links->ports[p] = NULL;
    }
}

// Once the server has died, PipeWire's library frees twice the ports that are left at a close.
static void* close_client(void* data)
{
    const CliJackClient* client = data;
    allow_promotion(false);
    if (client->is_pipewire) {
        jack_deactivate(server.jack);
        unregister(&server.inputs);
        unregister(&server.outputs);
    }
    jack_client_close(server.jack);
    return NULL;
}

// libjack cancels its own threads to close, and deadlocks if one held a lock just then, as is
// likely while the server is going down. It also waits for ever on a server that has stalled.
static bool close_server(CliJackSession* session)
{
    server.is_active = false;
    if (server.jack && !server.is_stuck) {
        const struct timespec until = cli_jack_in(CLOSING_PATIENCE);
        pthread_t closer;
        server.is_stuck = pthread_create(&closer, NULL, close_client, &session->client) ||
                          pthread_timedjoin_np(closer, NULL, &until);
    }
    server.jack = server.is_stuck ? server.jack : NULL;
    return !server.is_stuck;
}

static BfStatus start(CliJackSession* session, BfError* error)
{
    BfStatus status = activate(session, error);
    for (int tries = 1; status != BF_OK && session->client.is_pipewire && tries < TRIES; ++tries) {
        if (!close_server(session) || open_server(session, NULL) != BF_OK) {
            break;
        }
        status = activate(session, error);
    }
    return status;
}

// PipeWire's library does not know the priority that its thread has been given.
static int priority(const CliJackSession* session)
{
    return session->client.is_pipewire ? cli_jack_audio_priority(&session->client)
           : server.jack               ? jack_client_real_time_priority(server.jack)
                                       : 0;
}

const CliJackDriver cli_jack_server = {open_server, wire,         start,
                                       tend,        close_server, .priority = priority};
