#include "cli/jack/loop.h"

#include "cli/jack/console.h"
#include "cli/jack/control.h"
#include "cli/jack/session.h"
#include "cli/message.h"

#include <errno.h>
#include <malloc.h>
#include <signal.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/signalfd.h>
#include <unistd.h>

#define TICK_MS 100

// Where each source of events has its descriptors, among those that are polled.
enum {
    SIGNALS,
    WAKE,
    OSC,
    CONSOLE,
    CONTROL = CONSOLE + CLI_JACK_CONSOLE_POLLS,
    POLL_COUNT = CONTROL + CLI_JACK_CONTROL_POLLS,
};

typedef struct {
    CliJackSession* session;
    int signals;
    int osc;          // or -1
    bool has_started; // commands wait until there are ports and a filter
    bool wants_reload;
    CliJackConsole console;
    CliJackControl control;
} Loop;

// Before any thread starts, so that all of them inherit the mask.
static int open_signals(void)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGTERM);
    sigaddset(&signals, SIGHUP);
    // Neither a closed pipe, the terminal of a background job nor a lease may stop the audio.
    sigaddset(&signals, SIGPIPE);
    sigaddset(&signals, SIGTTIN);
    sigaddset(&signals, SIGTTOU);
    sigaddset(&signals, SIGIO);
    pthread_sigmask(SIG_BLOCK, &signals, NULL);
    return signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK);
}

// Returns false when it is time to exit.
static bool take_signal(Loop* loop)
{
    struct signalfd_siginfo caught;
    if (read(loop->signals, &caught, sizeof caught) != sizeof caught) {
        return true;
    }
    loop->wants_reload |= caught.ssi_signo == SIGHUP;
    return caught.ssi_signo != SIGINT && caught.ssi_signo != SIGTERM;
}

// Any number of SIGHUPs during a load make one more.
static void reload_if_wanted(Loop* loop)
{
    CliJackRunner* loading = &loop->session->loading;
    if (loop->wants_reload && !loading->count) {
        CliJackTask* task = cli_jack_task_new(&(CliJackOrder){.verb = CLI_JACK_RELOAD}, NULL, NULL);
        loop->wants_reload = !task || cli_jack_runner_give(loading, task, NULL) != BF_OK;
    }
}

static void take_news(CliJackSession* session)
{
    eventfd_t count = 0;
    eventfd_read(session->wake, &count);
    CliJackRunner* const runners[] = {&session->loading, &session->tending};
    for (size_t w = 0; w < sizeof runners / sizeof(CliJackRunner*); ++w) {
        for (CliJackTask* task = NULL; (task = cli_jack_runner_take(runners[w]));) {
            cli_jack_finish_task(session, task);
        }
        cli_jack_runner_nudge(runners[w]);
    }
}

// The packets are read outside the lock, which nobody may hold for long.
static void follow_tracker(const Loop* loop)
{
    CliJackSession* session = loop->session;
    CliJackHead head = session->head;
    CliJackOscCounts counts = session->osc_counts;
    cli_jack_osc_read(loop->osc, &head, &counts);
    const bool has_moved = counts.taken != session->osc_counts.taken;
    pthread_mutex_lock(&session->state_lock);
    session->head = head;
    session->osc_counts = counts;
    if (has_moved) {
        cli_jack_move_head(session);
    }
    pthread_mutex_unlock(&session->state_lock);
}

// Returns false when a command says to quit.
static bool serve(Loop* loop, const struct pollfd polled[static POLL_COUNT])
{
    CliJackSession* session = loop->session;
    BfError error;
    if (!loop->has_started) {
        loop->has_started = true;
        if (cli_jack_control_open(&loop->control, session->name, &error) != BF_OK) {
            cli_warn("`binfold ctl` cannot reach this client: %s", error.message);
        }
    }
    reload_if_wanted(loop);
    pthread_mutex_lock(&session->state_lock);
    cli_jack_desk_meter(&session->desk);
    pthread_mutex_unlock(&session->state_lock);
    return cli_jack_console_serve(&loop->console, session, &polled[CONSOLE]) &&
           cli_jack_control_serve(&loop->control, session, &polled[CONTROL]);
}

static BfStatus run_loop(Loop* loop, BfError* error)
{
    CliJackSession* session = loop->session;
    BfStatus status = cli_jack_session_start(session, error);
    while (status == BF_OK) {
        struct pollfd polled[POLL_COUNT] = {
            [SIGNALS] = {loop->signals, POLLIN, 0},
            [WAKE] = {session->wake, POLLIN, 0},
            [OSC] = {loop->has_started ? loop->osc : -1, POLLIN, 0},
        };
        cli_jack_console_poll(&loop->console, loop->has_started, &polled[CONSOLE]);
        cli_jack_control_poll(&loop->control, &polled[CONTROL]);
        if (poll(polled, POLL_COUNT, TICK_MS) < 0 && errno != EINTR) {
            return BF_FAIL(error, BF_SYSTEM_FAILED, "poll: %s", strerror(errno));
        }
        if (polled[SIGNALS].revents && !take_signal(loop)) {
            return BF_OK;
        }
        if (polled[OSC].revents) {
            follow_tracker(loop);
        }
        if (polled[WAKE].revents) {
            take_news(session);
        }
        if (atomic_load(&session->has_started) && !serve(loop, polled)) {
            return BF_OK;
        }
        status = cli_jack_session_check(session, error);
    }
    return status;
}

// Left alone, glibc learns to keep large buffers in the heap, and never gives back what a burst of
// swaps took.
static void return_large_buffers_when_freed(void)
{
#ifdef M_MMAP_THRESHOLD
    mallopt(M_MMAP_THRESHOLD, 128 << 10);
#endif
}

static int exit_status_of(const CliJackSession* session, BfStatus status, const BfError* error)
{
    if (status != BF_OK && session->driver->report) {
        session->driver->report(error);
    }
    return cli_exit_status(status, error);
}

int cli_jack_run(CliJackSession* session)
{
    return_large_buffers_when_freed();
    Loop loop = {.session = session, .signals = open_signals(), .osc = -1};
    BfError error;
    const char* osc = session->settings.osc;
    const BfStatus listening = osc ? cli_jack_osc_open(osc, &loop.osc, &error) : BF_OK;
    if (listening != BF_OK) {
        return exit_status_of(session, listening, &error);
    }
    BfStatus status = loop.signals >= 0
                          ? cli_jack_console_open(&loop.console, session->settings.json, &error)
                          : BF_FAIL(&error, BF_SYSTEM_FAILED, "signalfd: %s", strerror(errno));
    if (status != BF_OK) {
        return exit_status_of(session, status, &error);
    }
    status = run_loop(&loop, &error);
    const bool has_ended = cli_jack_session_end(session);
    // Last, so that the ports are gone by the time that `binfold ctl quit` returns.
    cli_jack_control_close(&loop.control);
    const int exit_status = exit_status_of(session, status, &error);
    cli_jack_console_finish(&loop.console);
    if (!has_ended) {
        _exit(exit_status);
    }
    cli_jack_console_close(&loop.console);
    close(loop.signals);
    if (osc) {
        close(loop.osc);
    }
    return exit_status;
}
