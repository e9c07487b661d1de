#include "cli/jack/session.h"

#include "cli/message.h"
#include "dsp/base/clock.h"

#include <stdlib.h>

#define LINK_INTERVAL BF_SECOND
#define WATCH_INTERVAL (BF_SECOND / 4)

static BfBuilderSettings builder_settings(const CliJackSession* session)
{
    const CliBackend* backend = &session->settings.backend;
    return (BfBuilderSettings){
        .backend = backend->kind,
        .block = session->period,
        .latency = backend->latency,
        .threads = backend->threads,
        .worker_priority = cli_jack_worker_priority(&session->client),
    };
}

static const char* filter_name(const CliFilter* filter)
{
    if (filter->files.count) {
        return filter->files.items[0];
    }
    return filter->request.preset ? filter->request.preset : "the cut filter";
}

// Once there are ports, the filter must fit them.
static BfStatus read_filter(const CliJackSession* session, const CliFilter* filter, uint32_t rate,
                            BfLoaded** loaded, BfError* error)
{
    const uint32_t inputs = session->client.inputs.count;
    const uint32_t outputs = session->client.outputs.count;
    BfLoadRequest request = cli_filter_request(filter);
    request.rate = rate;
    request.inputs = inputs ? inputs : request.inputs;
    const BfStatus status = bf_load(&request, loaded, error);
    if (status != BF_OK || !outputs) {
        return status;
    }
    const BfResponse* response = (*loaded)->response;
    if (response->inputs == inputs && response->outputs == outputs) {
        return BF_OK;
    }
    bf_error_set(error, "%s is %u in, %u out, but the ports are %u in, %u out until a restart",
                 filter_name(filter), response->inputs, response->outputs, inputs, outputs);
    bf_loaded_free(*loaded);
    *loaded = NULL;
    return BF_BAD_FILE;
}

static void announce(CliJackSession* session)
{
    const BfLoaded* loaded = bf_builder_loaded(session->builder);
    const BfResponse* response = loaded->response;
    const uint32_t latency = bf_builder_state(session->builder)->latency;
    cli_jack_set_latency(&session->client, latency);
    cli_say_notes(loaded, session->settings.quiet);
    if (!session->settings.quiet) {
        cli_say("playing %s as '%s': %u in, %u out, %u taps at %u Hz, latency %u frames",
                filter_name(&session->settings.filter), jack_get_client_name(session->client.jack),
                response->inputs, response->outputs, bf_response_length(response), response->rate,
                latency);
    }
}

void cli_jack_session_mix(const CliJackSession* session)
{
    const CliJackSettings* settings = &session->settings;
    const BfMix mix = {(float)cli_gain(settings->mix.wet), (float)cli_gain(settings->mix.dry),
                       settings->bypass};
    bf_player_set_mix(bf_builder_player(session->builder), mix);
}

// Owns `loaded`. The builder that there was becomes the old one.
static BfStatus make_builder(CliJackSession* session, BfLoaded* loaded, BfError* error)
{
    const BfResponse* response = loaded->response;
    session->rate = response->rate;
    session->period = atomic_load(&session->client.period);
    session->watch.tried = cli_jack_fingerprint(loaded);
    session->old_builder = session->builder;
    session->builder = bf_builder_new(response->rate, response->inputs, response->outputs,
                                      session->settings.backend.device);
    if (!session->builder) {
        bf_loaded_free(loaded);
        return BF_FAIL_MEMORY(error);
    }
    cli_jack_session_mix(session);
    const BfBuilderSettings settings = builder_settings(session);
    return bf_builder_play(session->builder, loaded, &settings, BF_HAND_OVER_AT_ONCE, error);
}

// A config may name the server, and the server decides the rate that the filter is read at. So the
// filter is first read at its own rate, which usually turns out to be right.
static BfStatus join_and_read(CliJackSession* session, BfLoaded** loaded, BfError* error)
{
    const CliJackSettings* settings = &session->settings;
    BfError unread;
    const BfStatus first = read_filter(session, &settings->filter, 0, loaded, &unread);
    const char* name = settings->name || !*loaded ? settings->name : (*loaded)->client_name;
    const char* server = settings->server || !*loaded ? settings->server : (*loaded)->server_name;
    const BfStatus status = cli_jack_open(&session->client, name, server, error);
    if (status != BF_OK) {
        return first == BF_OK ? status : BF_FAIL(error, first, "%s", unread.message);
    }
    const uint32_t rate = atomic_load(&session->client.rate);
    if (*loaded && (*loaded)->response->rate == rate) {
        return BF_OK;
    }
    bf_loaded_free(*loaded);
    return read_filter(session, &settings->filter, rate, loaded, error);
}

static BfStatus set_links(CliJackSession* session, const BfLoaded* loaded, BfError* error)
{
    const BfStatus status =
        cli_jack_links_set(&session->links_in, loaded->response->inputs, "--connect-in",
                           &session->settings.connect_in, loaded->input_names, error);
    if (status != BF_OK) {
        return status;
    }
    return cli_jack_links_set(&session->links_out, loaded->response->outputs, "--connect-out",
                              &session->settings.connect_out, loaded->output_names, error);
}

static void make_links(CliJackSession* session)
{
    CliJackClient* client = &session->client;
    const bool in = cli_jack_links_make(&session->links_in, client->jack, &client->inputs);
    const bool out = cli_jack_links_make(&session->links_out, client->jack, &client->outputs);
    session->next_link = in || out ? bf_now() + LINK_INTERVAL : BF_FOREVER;
}

BfStatus cli_jack_session_start(CliJackSession* session, BfError* error)
{
    BfLoaded* loaded = NULL;
    BfStatus status = join_and_read(session, &loaded, error);
    if (status == BF_OK) {
        status = set_links(session, loaded, error);
    }
    if (status != BF_OK) {
        bf_loaded_free(loaded);
        return status;
    }
    status = make_builder(session, loaded, error);
    if (status == BF_OK) {
        cli_jack_set_latency(&session->client, bf_builder_state(session->builder)->latency);
        status =
            cli_jack_start(&session->client, loaded, bf_builder_player(session->builder), error);
    }
    if (status == BF_OK) {
        make_links(session);
        announce(session);
    }
    return status;
}

void cli_jack_session_end(CliJackSession* session)
{
    bf_builder_free(session->builder);
    bf_builder_free(session->old_builder);
    cli_jack_links_clear(&session->links_in);
    cli_jack_links_clear(&session->links_out);
    free(session->filter_text);
}

static BfStatus fade_to(CliJackSession* session, const CliFilter* filter, BfError* error)
{
    const uint64_t before = cli_jack_fingerprint(bf_builder_loaded(session->builder));
    BfLoaded* loaded = NULL;
    BfStatus status = read_filter(session, filter, session->rate, &loaded, error);
    if (status != BF_OK) {
        return status;
    }
    // A file that changed while it was being read is to be read again.
    const uint64_t now = cli_jack_fingerprint(loaded);
    const bool kept_still = cli_jack_fingerprint(bf_builder_loaded(session->builder)) == before;
    const BfBuilderSettings settings = builder_settings(session);
    status = bf_builder_play(session->builder, loaded, &settings, BF_HAND_OVER_FADE, error);
    if (status == BF_OK) {
        session->watch.tried = kept_still ? now : before;
    }
    return status;
}

BfStatus cli_jack_session_load(CliJackSession* session, const CliFilter* filter, BfError* error)
{
    const BfStatus status = fade_to(session, filter, error);
    if (status != BF_OK) {
        return BF_FAIL(error, status, "%s; the filter is unchanged", error->message);
    }
    session->settings.filter = *filter;
    announce(session);
    return BF_OK;
}

void cli_jack_session_reload(CliJackSession* session)
{
    BfError error;
    if (cli_jack_session_load(session, &session->settings.filter, &error) != BF_OK) {
        cli_warn("%s", error.message);
    }
}

// The filter is read again rather than resampled twice. Its tail is lost, as the server's other
// clients lose theirs.
static BfStatus follow_rate(CliJackSession* session, BfError* error)
{
    CliJackClient* client = &session->client;
    if (session->old_builder &&
        atomic_load(&client->playing) == bf_builder_player(session->builder)) {
        bf_builder_free(session->old_builder);
        session->old_builder = NULL;
    }
    const uint32_t rate = atomic_load(&client->rate);
    if (rate == session->rate || session->old_builder) {
        return BF_OK;
    }
    BfLoaded* loaded = NULL;
    BfStatus status = read_filter(session, &session->settings.filter, rate, &loaded, error);
    if (status == BF_OK) {
        status = make_builder(session, loaded, error);
    }
    if (status != BF_OK) {
        return BF_FAIL(error, BF_SYSTEM_FAILED, "the sample rate changed to %u Hz: %s", rate,
                       error->message);
    }
    atomic_store(&client->player, bf_builder_player(session->builder));
    announce(session);
    return BF_OK;
}

static void follow_period(CliJackSession* session)
{
    const uint32_t period = atomic_load(&session->client.period);
    if (!period || period == session->period) {
        return;
    }
    session->period = period;
    const BfBuilderSettings settings = builder_settings(session);
    BfError error;
    if (bf_builder_replan(session->builder, &settings, &error) != BF_OK) {
        cli_warn("not tuned for the period of %u frames, which may cost more: %s", period,
                 error.message);
    }
}

static void follow_device(const CliJackSession* session)
{
    BfNews news;
    while (bf_builder_service(session->builder, &news)) {
        if (news.is_warning) {
            cli_warn("%s", news.text);
        } else if (!session->settings.quiet) {
            cli_say("%s", news.text);
        }
    }
}

BfStatus cli_jack_session_follow(CliJackSession* session, BfError* error)
{
    if (atomic_load(&session->client.is_dead)) {
        return BF_FAIL(error, BF_SYSTEM_FAILED,
                       "the JACK server has stopped or dropped this client");
    }
    const BfStatus status = follow_rate(session, error);
    if (status != BF_OK) {
        return status;
    }
    follow_period(session);
    follow_device(session);
    const uint64_t now = bf_now();
    if (atomic_exchange(&session->client.ports_changed, false) || now >= session->next_link) {
        make_links(session);
    }
    if (session->settings.watch && now >= session->next_watch) {
        session->next_watch = now + WATCH_INTERVAL;
        if (cli_jack_watch_poll(&session->watch, bf_builder_loaded(session->builder))) {
            cli_jack_session_reload(session);
        }
    }
    return BF_OK;
}
