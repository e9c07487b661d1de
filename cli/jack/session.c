#include "cli/jack/session.h"

#include "cli/jack/gate.h"
#include "cli/jack/memory.h"
#include "cli/jack/patience.h"
#include "cli/jack/slots.h"
#include "cli/jack/spares.h"
#include "cli/message.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

#define JOIN_INTERVAL (BF_SECOND / 4)
#define STOPPING_PATIENCE (BF_SECOND / 2)

void cli_jack_move_head(CliJackSession* session)
{
    const BfHead head = cli_jack_head_now(&session->head);
    BinfoldValues* values = &session->desk.knobs.values;
    values->of[BINFOLD_PARAM_YAW] = head.yaw;
    values->of[BINFOLD_PARAM_PITCH] = head.pitch;
    values->of[BINFOLD_PARAM_ROLL] = head.roll;
    if (session->desk.convolver) {
        cli_jack_desk_mix(&session->desk);
    }
}

static void fail(CliJackSession* session, BfStatus status, const BfError* error)
{
    pthread_mutex_lock(&session->state_lock);
    if (session->fate == BF_OK) {
        session->fate = status;
        session->cause = *error;
    }
    pthread_mutex_unlock(&session->state_lock);
    eventfd_write(session->wake, 1);
}

BfStatus cli_jack_session_check(CliJackSession* session, BfError* error)
{
    pthread_mutex_lock(&session->state_lock);
    const BfStatus status = session->fate;
    if (status != BF_OK) {
        *error = session->cause;
    }
    pthread_mutex_unlock(&session->state_lock);
    return status;
}

// --- Starting

static bool keep_name(const char* given, const char* configured, char** kept)
{
    const char* name = given ? given : configured;
    *kept = name ? strdup(name) : NULL;
    return *kept || !name;
}

static BfStatus join(CliJackSession* session, bool may_wait, BfError* error)
{
    for (bool has_said = false;; has_said = true) {
        pthread_mutex_lock(&session->engine_lock);
        const BfStatus status = session->driver->open(session, error);
        const bool is_absent = session->client.has_no_server;
        pthread_mutex_unlock(&session->engine_lock);
        if (!is_absent || !may_wait) {
            return status;
        }
        if (!has_said) {
            cli_warn("waiting for the server: %s", error->message);
        }
        usleep(JOIN_INTERVAL / 1000);
    }
}

// A config may name the server, and the server decides the rate that the filter is read at. So the
// filter is first read at its own rate, which usually turns out to be right.
static BfStatus join_and_read(CliJackSession* session, CliJackSource* source,
                              BinfoldFilter** loaded, BfError* error)
{
    const CliJackSettings* settings = &session->settings;
    BfError unread;
    const BfStatus first = cli_jack_read_first(session, source, 0, loaded, &unread);
    const BinfoldFilterInfo named =
        *loaded ? *binfold_filter_info(*loaded) : (BinfoldFilterInfo){0};
    if (!keep_name(settings->name, named.client_name, &session->wanted_name) ||
        !keep_name(settings->server, named.server_name, &session->server)) {
        return BF_FAIL_MEMORY(error);
    }
    const BfStatus status = join(session, settings->reconnect && first == BF_OK, error);
    if (status != BF_OK) {
        return first == BF_OK ? status : BF_FAIL(error, first, "%s", unread.message);
    }
    const uint32_t rate = atomic_load(&session->client.running_rate);
    if (named.rate == rate) {
        return BF_OK;
    }
    binfold_filter_unref(*loaded);
    return cli_jack_read_first(session, source, rate, loaded, error);
}

static CliJackOwner owner_of(const CliJackSession* session)
{
    return (CliJackOwner){session->server ? session->server : "", session->name,
                          session->client.wires};
}

// Under `engine_lock`. A copy is written, so that no command waits for the disk.
static void remember(CliJackSession* session)
{
    static CliJackDesk copy;
    pthread_mutex_lock(&session->state_lock);
    CliJackDesk* desk = &session->desk;
    const bool is_due = desk->is_unsaved && (desk->feeds_drivers || desk->is_desktop ||
                                             desk->is_forgotten || session->is_remembered);
    if (is_due) {
        copy = *desk;
        session->is_remembered = desk->feeds_drivers;
    }
    desk->is_unsaved = false;
    pthread_mutex_unlock(&session->state_lock);
    const CliJackOwner owner = owner_of(session);
    BfError error;
    if (is_due && cli_jack_remember(&copy, &owner, &error) != BF_OK) {
        cli_warn("the guard and the trims will not outlast this client: %s", error.message);
    }
}

static BfStatus name_ports(CliJackSession* session, const BinfoldFilterInfo* loaded, BfError* error)
{
    CliJackDesk* desk = &session->desk;
    desk->inputs = loaded->inputs;
    desk->outputs = loaded->outputs;
    if (!cli_jack_name_ports(&session->client, loaded)) {
        return BF_FAIL_MEMORY(error);
    }
    BF_TRY(session->driver->wire(session, loaded, error));
    const CliJackOwner owner = owner_of(session);
    return cli_jack_recall(desk, &owner, session->settings.is_full_range, error);
}

static BfStatus start(CliJackSession* session, BfError* error)
{
    CliJackSource* source = cli_jack_source_new(&session->settings.filter);
    BinfoldFilter* loaded = NULL;
    BfStatus status =
        source ? join_and_read(session, source, &loaded, error) : BF_FAIL_MEMORY(error);
    pthread_mutex_lock(&session->engine_lock);
    if (status == BF_OK) {
        status = name_ports(session, binfold_filter_info(loaded), error);
    }
    pthread_mutex_unlock(&session->engine_lock);
    if (status == BF_OK) {
        status = cli_jack_play_first(session, source, loaded, error);
    }
    binfold_filter_unref(loaded);
    if (status != BF_OK) {
        cli_jack_source_free(source);
        return status;
    }
    while (cli_jack_make_spare(session)) {
    }
    pthread_mutex_lock(&session->engine_lock);
    remember(session);
    snprintf(session->desk.keeper, sizeof session->desk.keeper, "%s", session->name);
    status = session->driver->start(session, error);
    if (status == BF_OK) {
        cli_jack_announce(session);
    }
    pthread_mutex_unlock(&session->engine_lock);
    return status;
}

static void follow_files(CliJackSession* session)
{
    BfError error;
    if (atomic_load(&session->has_started)) {
        cli_jack_follow_slots(session);
        cli_jack_make_spare(session);
    } else if (cli_jack_session_check(session, &error) == BF_OK) {
        const BfStatus status = start(session, &error);
        if (status != BF_OK) {
            fail(session, status, &error);
            return;
        }
        atomic_store(&session->has_started, true);
        eventfd_write(session->wake, 1);
    }
}

// --- Tending

static bool close_client(CliJackSession* session)
{
    const bool is_closed = session->driver->close(session);
    if (is_closed) {
        cli_jack_note_closed(&session->client);
    }
    return is_closed;
}

static BfStatus follow_server(CliJackSession* session, BfError* error)
{
    CliJackClient* client = &session->client;
    if (atomic_load(&client->is_dead)) {
        bf_error_set(error, "the server has stopped or dropped this client");
        if (!session->settings.reconnect || !close_client(session)) {
            return BF_SYSTEM_FAILED;
        }
        cli_warn("%s; waiting for it", error->message);
    }
    if (client->is_open || bf_now() < session->next_join) {
        return BF_OK;
    }
    session->next_join = bf_now() + JOIN_INTERVAL;
    if (session->driver->open(session, error) != BF_OK) {
        return BF_OK;
    }
    const BfStatus status = session->driver->start(session, error);
    if (status == BF_OK && !session->settings.quiet) {
        cli_say("the server is back");
    }
    return status;
}

static void tend(CliJackSession* session)
{
    BfError error;
    if (!atomic_load(&session->has_started) || cli_jack_session_check(session, &error) != BF_OK) {
        return;
    }
    pthread_mutex_lock(&session->engine_lock);
    CliJackClient* client = &session->client;
    const BfStatus status = follow_server(session, &error);
    if (status != BF_OK) {
        fail(session, status, &error);
    } else {
        if (client->is_open) {
            binfold_set_host(session->desk.convolver, atomic_load(&client->period),
                             session->driver->priority(session));
        }
        cli_jack_publish(session);
    }
    remember(session);
    pthread_mutex_unlock(&session->engine_lock);
}

// A trim has been set at once, and is answered when it is written down.
static BfStatus run_tending(CliJackSession* session, CliJackTask* task, BfError* error)
{
    const BfStatus status =
        task->order.verb == CLI_JACK_SWITCH ? cli_jack_switch(session, task, error) : BF_OK;
    pthread_mutex_lock(&session->engine_lock);
    remember(session);
    pthread_mutex_unlock(&session->engine_lock);
    return status;
}

BfStatus cli_jack_session_start(CliJackSession* session, BfError* error)
{
    pthread_mutex_init(&session->engine_lock, NULL);
    pthread_mutex_init(&session->state_lock, NULL);
    const BinfoldValues* values = &session->settings.filter.values;
    session->desk.knobs.values = *values;
    session->head = (CliJackHead){{values->of[BINFOLD_PARAM_YAW], values->of[BINFOLD_PARAM_PITCH],
                                   values->of[BINFOLD_PARAM_ROLL]},
                                  .inverted = session->settings.inverted};
    cli_jack_move_head(session);
    const int wake = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    session->wake = session->client.wake = wake;
    if (wake < 0) {
        return BF_FAIL(error, BF_SYSTEM_FAILED, "eventfd: %s", strerror(errno));
    }
    session->loading = (CliJackRunner){
        .session = session, .follow = follow_files, .run = cli_jack_change_slot, .wake = wake};
    session->tending =
        (CliJackRunner){.session = session, .follow = tend, .run = run_tending, .wake = wake};
    BF_TRY(cli_jack_runner_start(&session->tending, error));
    return cli_jack_runner_start(&session->loading, error);
}

bool cli_jack_session_end(CliJackSession* session)
{
    const bool has_stopped = cli_jack_runner_stop(&session->tending, STOPPING_PATIENCE) &&
                             cli_jack_runner_stop(&session->loading, STOPPING_PATIENCE / 5);
    // A runner that goes on must not find the client closed, so the lock is never given back.
    const struct timespec until = cli_jack_in(STOPPING_PATIENCE);
    if (pthread_mutex_timedlock(&session->engine_lock, &until) != 0 || !close_client(session) ||
        !has_stopped) {
        return false;
    }
    remember(session);
    cli_jack_drop_spares(session);
    pthread_mutex_unlock(&session->engine_lock);
    cli_jack_free_slots(session);
    binfold_free(session->desk.convolver);
    cli_jack_free_names(&session->client);
    free(session->name);
    free(session->wanted_name);
    free(session->server);
    if (session->wake >= 0) {
        close(session->wake);
    }
    return true;
}
