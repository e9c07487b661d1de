// The service. Its players are processes of their own, so the fences stand whatever a filter does.
#include "cli/desktop/commands.h"
#include "cli/desktop/fence.h"
#include "cli/jack/address.h"
#include "cli/message.h"
#include "dsp/base/clock.h"

#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define TICK (BF_SECOND / 4)
#define JOINING_TICK (BF_SECOND / 25) // to be there before the session manager has set a card up
#define RESTART_DELAY BF_SECOND
#define LONGEST_DELAY (8 * BF_SECOND)

typedef struct {
    char stamp[64];
    pid_t process; // or 0
    uint64_t started;
    uint64_t next_start;
    uint64_t delay;
    bool has_drivers;
} Child;

typedef struct {
    CliGraph graph;
    CliSetups setups; // this and `has_drivers` change under the graph's lock
    Child children[CLI_MOST_SETUPS];
} Service;

static void keep_order(void* context)
{
    Service* service = context;
    const CliSetup* fenced[CLI_MOST_SETUPS];
    size_t count = 0;
    for (size_t s = 0; s < service->setups.count; ++s) {
        cli_steer_choice(&service->graph, &service->setups.all[s]);
        if (service->children[s].has_drivers) {
            fenced[count++] = &service->setups.all[s];
        }
    }
    cli_raise_fences(&service->graph, fenced, count);
}

static void stop_child(Child* child)
{
    if (child->process) {
        kill(child->process, SIGTERM);
        waitpid(child->process, NULL, 0);
        child->process = 0;
    }
}

static void start_child(Child* child, const CliSetup* setup)
{
    char words[][64] = {CLI_DESKTOP_PROGRAM, "play", ""};
    snprintf(words[2], sizeof words[2], "%s", setup->sink);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    child->started = bf_now();
    child->next_start = child->started + LONGEST_DELAY;
    if (posix_spawn(&child->process, "/proc/self/exe", &actions, NULL,
                    (char*[]){words[0], words[1], words[2], NULL}, environ) != 0) {
        child->process = 0;
    }
    posix_spawn_file_actions_destroy(&actions);
}

// One that was told to quit stays away until a SIGHUP or the next `on`.
static void tend_child(Child* child, const CliSetup* setup)
{
    if (strcmp(child->stamp, setup->stamp) != 0) {
        stop_child(child);
        snprintf(child->stamp, sizeof child->stamp, "%s", setup->stamp);
        child->next_start = child->delay = 0;
    }
    int ending = 0;
    if (child->process && waitpid(child->process, &ending, WNOHANG) > 0) {
        const bool fails_again = bf_now() - child->started < LONGEST_DELAY && WIFEXITED(ending);
        child->process = 0;
        child->delay =
            fails_again && child->delay ? SPA_MIN(2 * child->delay, LONGEST_DELAY) : RESTART_DELAY;
        child->next_start = ending ? bf_now() + child->delay : BF_FOREVER;
    }
    if (!child->process && bf_now() >= child->next_start) {
        start_child(child, setup);
    }
}

// Set-ups are only ever added at the end, or all removed. A damaged file changes nothing.
static void read_again(Service* service)
{
    CliSetups fresh = {0};
    bool has_drivers[CLI_MOST_SETUPS];
    const bool is_read = cli_setups_read(&fresh, NULL) == BF_OK || !service->setups.count;
    for (size_t s = 0; s < fresh.count; ++s) {
        has_drivers[s] = cli_setup_drivers(&fresh.all[s]);
    }
    CliGraph* graph = &service->graph;
    if (graph->loop) {
        cli_graph_lock(graph);
    }
    for (size_t s = 0; is_read && s < fresh.count; ++s) {
        if (graph->loop && service->children[s].has_drivers && !has_drivers[s]) {
            cli_lower_fence(graph, &service->setups.all[s]);
        }
        service->children[s].has_drivers = has_drivers[s];
    }
    if (is_read) {
        SPA_SWAP(service->setups, fresh);
    }
    if (graph->loop) {
        keep_order(service);
        cli_graph_refresh(graph);
        const bool is_dead = graph->is_dead;
        cli_graph_unlock(graph);
        if (is_dead) {
            cli_graph_close(graph);
        }
    }
    cli_setups_free(&fresh);
}

// Returns false when it is time to exit.
static bool await_signal(Service* service, const sigset_t* signals)
{
    const struct timespec tick = bf_timespec(service->graph.loop ? TICK : JOINING_TICK);
    const int caught = sigtimedwait(signals, NULL, &tick);
    for (Child* child = service->children;
         caught == SIGHUP && child < service->children + CLI_MOST_SETUPS; ++child) {
        child->next_start = 0;
        if (child->process) {
            kill(child->process, SIGHUP);
        }
    }
    return caught != SIGINT && caught != SIGTERM;
}

static void on_change(void* context)
{
    Service* service = context;
    if (service->graph.is_dead) {
        kill(getpid(), SIGUSR1);
    } else {
        keep_order(service);
    }
}

// The lock is held until the process ends.
static BfStatus be_alone(BfError* error)
{
    CliJackAddress address;
    BF_TRY(cli_jack_address(CLI_DESKTOP_PROGRAM, &address, error));
    const int lock = openat(address.folder, "desktop.lock", O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    close(address.folder);
    return lock >= 0 && flock(lock, LOCK_EX | LOCK_NB) == 0
               ? BF_OK
               : BF_FAIL(error, BF_SYSTEM_FAILED, "the service is running already");
}

BfStatus cli_desktop_run(BfError* error)
{
    static Service service = {.graph = {on_change, .context = &service}};
    BF_TRY(be_alone(error));
    sigset_t signals;
    sigemptyset(&signals);
    for (const int* number = (int[]){SIGINT, SIGTERM, SIGHUP, SIGCHLD, SIGUSR1, 0}; *number;
         ++number) {
        sigaddset(&signals, *number);
    }
    pthread_sigmask(SIG_BLOCK, &signals, NULL);
    do {
        read_again(&service);
        if (service.setups.count && !service.graph.loop) {
            cli_graph_open(&service.graph, CLI_SERVICE_ROLE, NULL);
        }
        for (size_t s = 0; s < service.setups.count; ++s) {
            tend_child(&service.children[s], &service.setups.all[s]);
        }
    } while (service.setups.count && await_signal(&service, &signals));
    for (size_t s = 0; s < CLI_MOST_SETUPS; ++s) {
        stop_child(&service.children[s]);
    }
    cli_graph_close(&service.graph);
    cli_setups_free(&service.setups);
    return BF_OK;
}
