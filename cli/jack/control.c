#include "cli/jack/control.h"

#include "dsp/base/clock.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

struct CliJackConnection {
    CliJackPeer peer;
    CliJackOutlet outlet;
    uint64_t last_heard;
};

static BfStatus listen_at(CliJackControl* control, const char* name, BfError* error)
{
    const struct sockaddr_un* address = &control->address.socket;
    const int other = cli_jack_connect(&control->address, SOCK_NONBLOCK);
    if (other >= 0 || errno == EAGAIN) {
        if (other >= 0) {
            close(other);
        }
        return BF_FAIL(error, BF_SYSTEM_FAILED,
                       "another client called '%s' has the socket; give this one a --name", name);
    }
    unlink(address->sun_path);
    control->listener = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (control->listener >= 0 &&
        bind(control->listener, (const struct sockaddr*)address, sizeof *address) == 0 &&
        chmod(address->sun_path, S_IRUSR | S_IWUSR) == 0 &&
        listen(control->listener, SOMAXCONN) == 0) {
        return BF_OK;
    }
    bf_error_set(error, "the socket of '%s': %s", name, strerror(errno));
    if (control->listener >= 0) {
        close(control->listener);
    }
    return BF_SYSTEM_FAILED;
}

BfStatus cli_jack_control_open(CliJackControl* control, const char* name, BfError* error)
{
    BF_TRY(cli_jack_address(name, &control->address, error));
    // Or of two that start at once, one could take the other's new socket for a stale one.
    flock(control->address.folder, LOCK_EX);
    const BfStatus status = listen_at(control, name, error);
    flock(control->address.folder, LOCK_UN);
    control->is_open = status == BF_OK;
    if (!control->is_open) {
        close(control->address.folder);
    }
    return status;
}

static void hang_up(CliJackConnection** connection)
{
    if (*connection) {
        cli_jack_outlet_close(&(*connection)->outlet);
        close((*connection)->peer.descriptor);
        free(*connection);
        *connection = NULL;
    }
}

void cli_jack_control_close(CliJackControl* control)
{
    if (!control->is_open) {
        return;
    }
    unlink(control->address.socket.sun_path);
    close(control->listener);
    close(control->address.folder);
    for (size_t c = 0; c < CLI_JACK_MOST_CONNECTIONS; ++c) {
        hang_up(&control->connections[c]);
    }
    control->is_open = false;
}

// A free place, or else that of the connection that has been silent for longest. Far fewer tasks
// can wait than there are places, so there is always one with none.
static CliJackConnection** make_room(CliJackControl* control)
{
    CliJackConnection** oldest = NULL;
    for (size_t c = 0; c < CLI_JACK_MOST_CONNECTIONS; ++c) {
        CliJackConnection** place = &control->connections[c];
        if (!*place) {
            return place;
        }
        if (!(*place)->peer.tasks && (!oldest || (*place)->last_heard < (*oldest)->last_heard)) {
            oldest = place;
        }
    }
    if (oldest) {
        hang_up(oldest);
    }
    return oldest;
}

static void accept_one(CliJackControl* control)
{
    const int descriptor = accept4(control->listener, NULL, NULL, SOCK_CLOEXEC | SOCK_NONBLOCK);
    if (descriptor < 0) {
        return;
    }
    CliJackConnection** place = make_room(control);
    CliJackConnection* connection = place ? calloc(1, sizeof *connection) : NULL;
    if (!connection || !cli_jack_outlet_open(&connection->outlet, descriptor)) {
        free(connection);
        close(descriptor);
        return;
    }
    struct ucred sender = {0};
    getsockopt(descriptor, SOL_SOCKET, SO_PEERCRED, &sender, &(socklen_t){sizeof sender});
    connection->peer.descriptor = descriptor;
    connection->peer.outlet = &connection->outlet;
    connection->peer.reply = (CliJackReply){.stream = connection->outlet.stream, .is_json = true};
    connection->peer.process = sender.pid > 0 ? sender.pid : -1;
    connection->last_heard = bf_now();
    *place = connection;
}

void cli_jack_control_poll(CliJackControl* control,
                           struct pollfd polled[static CLI_JACK_CONTROL_POLLS])
{
    const struct pollfd nothing = {-1, 0, 0};
    *polled++ = control->is_open ? (struct pollfd){control->listener, POLLIN, 0} : nothing;
    for (size_t c = 0; c < CLI_JACK_MOST_CONNECTIONS; ++c) {
        CliJackConnection* connection = control->connections[c];
        *polled++ = connection ? cli_jack_peer_poll(&connection->peer) : nothing;
        *polled++ = connection ? cli_jack_outlet_poll(&connection->outlet) : nothing;
    }
}

// A line that never ends would be read for ever, so it ends its connection.
static bool is_over(CliJackConnection* connection)
{
    CliJackPeer* peer = &connection->peer;
    if (peer->tasks) {
        return false;
    }
    if (peer->lines.fault && peer->lines.length == CLI_JACK_LONGEST_LINE) {
        cli_jack_refuse((CliJackReply){.stream = connection->outlet.stream, .is_json = true},
                        BF_BAD_ARGUMENT, peer->lines.fault);
        return true;
    }
    return peer->lines.is_closed && !peer->lines.length &&
           !cli_jack_outlet_send(&connection->outlet);
}

bool cli_jack_control_serve(CliJackControl* control, CliJackSession* session,
                            const struct pollfd polled[static CLI_JACK_CONTROL_POLLS])
{
    for (size_t c = 0; c < CLI_JACK_MOST_CONNECTIONS; ++c) {
        CliJackConnection* connection = control->connections[c];
        if (!connection) {
            continue;
        }
        if (polled[1 + 2 * c].revents) {
            cli_jack_lines_read(&connection->peer.lines, connection->peer.descriptor);
            connection->last_heard = bf_now();
        }
        if (!cli_jack_peer_serve(&connection->peer, session)) {
            return false;
        }
        if (is_over(connection)) {
            hang_up(&control->connections[c]);
        }
    }
    if (polled[0].revents) {
        accept_one(control);
    }
    return true;
}
