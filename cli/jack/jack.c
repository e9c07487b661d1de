// `binfold jack`: its options, and the main thread's loop.
#include "cli/command.h"
#include "cli/jack/console.h"
#include "cli/jack/session.h"
#include "cli/message.h"

#include <errno.h>
#include <malloc.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/signalfd.h>
#include <unistd.h>

#define TICK_MS 100
#define SETTING(member) offsetof(CliJackSettings, member)

static const CliOption options[] = {
    {"--name", "NAME", "of the JACK client (default: the config's, or binfold)", cli_set_text,
     SETTING(name), 0, 0},
    {"--server", "NAME", "the JACK server to join (default: the config's, or the default one)",
     cli_set_text, SETTING(server), 0, 0},
    {"--connect-in", "PORT",
     "feeds the next input, or with - nothing does; a client's name alone, such as system, feeds "
     "all of them in order",
     cli_set_list, SETTING(connect_in), 0, 0},
    {"--connect-out", "PORT", "the same for the outputs", cli_set_list, SETTING(connect_out), 0, 0},
    {"--watch", NULL, "reload the filter when one of its files changes", cli_set_flag,
     SETTING(watch), 0, 0},
    {"--json", NULL, "answer each command with one line of JSON", cli_set_flag, SETTING(json), 0,
     0},
    {"--quiet", NULL, "say only warnings and errors, and show no meters", cli_set_flag,
     SETTING(quiet), 0, 0},
    {0},
};

static const CliGroup groups[] = {
    CLI_FILTER_GROUPS(SETTING(filter)),
    {NULL, cli_inputs_options, SETTING(filter)},
    {"Options", options, 0},
    {NULL, cli_mix_options, SETTING(mix)},
    {"Engine", cli_backend_options, SETTING(backend)},
    {0},
};

// Left alone, glibc learns to keep large buffers in the heap, and never gives back what a burst of
// swaps took.
static void return_large_buffers_when_freed(void)
{
#ifdef M_MMAP_THRESHOLD
    mallopt(M_MMAP_THRESHOLD, 128 << 10);
#endif
}

// Before any thread starts, so that all of them inherit the mask.
static int open_signals(void)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGTERM);
    sigaddset(&signals, SIGHUP);
    // Neither a closed pipe nor the terminal of a background job may stop the audio.
    sigaddset(&signals, SIGPIPE);
    sigaddset(&signals, SIGTTIN);
    sigaddset(&signals, SIGTTOU);
    pthread_sigmask(SIG_BLOCK, &signals, NULL);
    return signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK);
}

// Returns false when it is time to exit.
static bool take_signal(int signals, CliJackSession* session)
{
    struct signalfd_siginfo caught;
    if (read(signals, &caught, sizeof caught) != sizeof caught) {
        return true;
    }
    if (caught.ssi_signo == SIGHUP) {
        cli_jack_session_reload(session);
    }
    return caught.ssi_signo != SIGINT && caught.ssi_signo != SIGTERM;
}

static BfStatus serve(CliJackSession* session, CliJackConsole* console, int signals, BfError* error)
{
    for (;;) {
        const BfStatus status = cli_jack_session_follow(session, error);
        if (status != BF_OK) {
            return status;
        }
        cli_jack_console_draw(console, session);
        struct pollfd watched[] = {
            {signals, POLLIN, 0},
            {cli_jack_console_input(console), POLLIN, 0},
            {session->client.wake, POLLIN, 0},
        };
        if (poll(watched, sizeof watched / sizeof *watched, TICK_MS) < 0 && errno != EINTR) {
            return BF_FAIL(error, BF_SYSTEM_FAILED, "poll: %s", strerror(errno));
        }
        if ((watched[0].revents && !take_signal(signals, session)) ||
            (watched[1].revents && !cli_jack_console_read(console, session))) {
            return BF_OK;
        }
        if (watched[2].revents) {
            eventfd_t count = 0;
            eventfd_read(session->client.wake, &count);
        }
    }
}

static BfStatus play(CliJackSession* session, BfError* error)
{
    return_large_buffers_when_freed();
    const int signals = open_signals();
    if (signals < 0) {
        return BF_FAIL(error, BF_SYSTEM_FAILED, "signalfd: %s", strerror(errno));
    }
    CliJackConsole console = {0};
    BfStatus status = cli_jack_session_start(session, error);
    if (status == BF_OK) {
        status = serve(session, &console, signals, error);
    }
    cli_jack_console_end(&console);
    if (!cli_jack_close(&session->client)) {
        const int exit_status = cli_exit_status(status, error);
        fflush(stdout);
        _exit(exit_status);
    }
    cli_jack_session_end(session);
    close(signals);
    // An answer that nobody stayed to read is no failure of the session.
    fflush(stdout);
    clearerr(stdout);
    return status;
}

static int run(CliArguments arguments)
{
    CliJackSession session = {
        .settings = {.backend = CLI_BACKEND_DEFAULTS, .mix = CLI_MIX_DEFAULTS}};
    BfError error;
    BfStatus status = cli_parse(groups, &session.settings, &arguments, 0, &error);
    if (status == BF_OK) {
        status = cli_filter_check(&session.settings.filter, &error);
    }
    if (status == BF_OK) {
        status = play(&session, &error);
    }
    return cli_exit_status(status, &error);
}

const CliCommand cli_jack_command = {
    .name = "jack",
    .summary = "filter live, as a JACK or PipeWire client",
    .usage = "FILTER [options]",
    .description =
        "Joins a running JACK server with the ports in_1... and out_1..., or those that a config "
        "names, and filters at zero latency unless --latency allows some. Under PipeWire, run it "
        "as `pw-jack binfold jack ...`.\n\n"
        "SIGHUP reloads the filter; SIGINT and SIGTERM exit. Lines on standard input control it, "
        "and it keeps running when that input ends:\n\n"
        "  load FILE|FILTER   reload   wet DB|off   dry DB|off   bypass on|off\n"
        "  status   help   quit",
    .groups = groups,
    .run = run,
};
