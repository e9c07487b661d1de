#include "cli/jack/outlet.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define MOST_UNSENT (1U << 20)

// Other programs share the descriptor's mode, so it cannot be made non-blocking. But a pipe or a
// socket that polls as writable takes PIPE_BUF bytes without waiting.
static void send_unsent(CliJackOutlet* outlet)
{
    size_t sent = 0;
    while (sent < outlet->length &&
           poll(&(struct pollfd){outlet->descriptor, POLLOUT, 0}, 1, 0) > 0) {
        const size_t left = outlet->length - sent;
        const ssize_t count =
            write(outlet->descriptor, outlet->unsent + sent, left < PIPE_BUF ? left : PIPE_BUF);
        if (count < 0 && errno == EAGAIN) {
            break;
        }
        sent += count > 0 ? (size_t)count : left; // the reader has gone
    }
    if (sent) {
        outlet->length -= sent;
        memmove(outlet->unsent, outlet->unsent + sent, outlet->length);
    }
}

static ssize_t take(void* cookie, const char* bytes, size_t count)
{
    CliJackOutlet* outlet = cookie;
    pthread_mutex_lock(&outlet->lock);
    const size_t length = outlet->length + count;
    char* longer = count && length <= MOST_UNSENT ? realloc(outlet->unsent, length) : NULL;
    if (longer) {
        memcpy(longer + outlet->length, bytes, count);
        outlet->unsent = longer;
        outlet->length = length;
    }
    send_unsent(outlet);
    pthread_mutex_unlock(&outlet->lock);
    return (ssize_t)count;
}

// A terminal makes no such promise, but it can be opened again, with a mode of our own.
static int own_descriptor(int descriptor)
{
    char terminal[PATH_MAX];
    const int own = ttyname_r(descriptor, terminal, sizeof terminal) == 0
                        ? open(terminal, O_WRONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC)
                        : -1;
    return own >= 0 ? own : fcntl(descriptor, F_DUPFD_CLOEXEC, 0);
}

bool cli_jack_outlet_open(CliJackOutlet* outlet, int descriptor)
{
    *outlet = (CliJackOutlet){.descriptor = own_descriptor(descriptor),
                              .lock = PTHREAD_MUTEX_INITIALIZER};
    if (outlet->descriptor < 0) {
        return false;
    }
    outlet->stream = fopencookie(outlet, "w", (cookie_io_functions_t){.write = take});
    if (!outlet->stream) {
        close(outlet->descriptor);
    }
    return outlet->stream;
}

void cli_jack_outlet_close(CliJackOutlet* outlet)
{
    if (outlet->stream) {
        fclose(outlet->stream);
        close(outlet->descriptor);
        free(outlet->unsent);
    }
    *outlet = (CliJackOutlet){0};
}

size_t cli_jack_outlet_send(CliJackOutlet* outlet)
{
    fflush(outlet->stream);
    pthread_mutex_lock(&outlet->lock);
    send_unsent(outlet);
    const size_t left = outlet->length;
    pthread_mutex_unlock(&outlet->lock);
    return left;
}

struct pollfd cli_jack_outlet_poll(CliJackOutlet* outlet)
{
    return (struct pollfd){cli_jack_outlet_send(outlet) ? outlet->descriptor : -1, POLLOUT, 0};
}
