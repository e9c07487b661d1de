#include "dsp/device/process.h"

#include "dsp/base/descriptors.h"
#include "dsp/device/environment.h"
#include "dsp/device/protocol.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    EXIT_MISSING_LIBRARY = 127, // from the dynamic linker
    // A process that is stuck inside a kernel driver does not die, and must not take us with it.
    MOST_REAP_MILLISECONDS = 5000,
};

// In the plugin's bundle, and from an installation's bin/.
static const char* const places[] = {"", "../libexec/binfold/", "../lib/binfold/"};

// The folder of the program or plugin that holds this code, with its last slash. The kernel's list
// of mappings has it absolute and resolved, where dladdr() gives it as the host happened to.
static bool find_own_folder(char* folder, size_t size)
{
    FILE* maps = fopen("/proc/self/maps", "re");
    if (!maps) {
        return false;
    }
    const uintptr_t address = (uintptr_t)find_own_folder;
    bool found = false;
    char line[PATH_MAX + 128];
    while (!found && fgets(line, sizeof line, maps)) {
        char* dash = NULL;
        const uint64_t start = strtoull(line, &dash, 16);
        const char* path = strchr(line, '/');
        found = path && start <= address && address < strtoull(dash + 1, NULL, 16);
        if (found) {
            snprintf(folder, size, "%.*s", (int)(strrchr(path, '/') + 1 - path), path);
        }
    }
    fclose(maps);
    return found;
}

static BfStatus find_helper(char* path, size_t size, BfError* error)
{
    char folder[PATH_MAX];
    if (!find_own_folder(folder, sizeof folder)) {
        return BF_FAIL(error, BF_SYSTEM_FAILED, "cannot find " BF_HELPER_NAME " without /proc");
    }
    for (size_t p = 0; p < sizeof places / sizeof *places; ++p) {
        snprintf(path, size, "%s%s" BF_HELPER_NAME, folder, places[p]);
        if (access(path, F_OK) == 0) {
            return BF_OK;
        }
    }
    return BF_FAIL(error, BF_SYSTEM_FAILED,
                   "the OpenCL helper " BF_HELPER_NAME " is missing from %s and %s%s", folder,
                   folder, places[1]);
}

// Standard output may be carrying audio, so a driver must not be able to print there.
static bool choose_descriptors(posix_spawn_file_actions_t* actions, int socket)
{
    return !posix_spawn_file_actions_adddup2(actions, socket, BF_HELPER_SOCKET) &&
           !posix_spawn_file_actions_addclosefrom_np(actions, BF_HELPER_SOCKET + 1) &&
           !posix_spawn_file_actions_addopen(actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0) &&
           !posix_spawn_file_actions_addopen(actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
}

// A process group of its own leaves Ctrl-C and Ctrl-Z to the host.
static bool choose_attributes(posix_spawnattr_t* attributes)
{
    sigset_t none;
    sigset_t all;
    sigemptyset(&none);
    sigfillset(&all);
    const short flags = POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETPGROUP;
    return !posix_spawnattr_setsigmask(attributes, &none) &&
           !posix_spawnattr_setsigdefault(attributes, &all) &&
           !posix_spawnattr_setflags(attributes, flags);
}

// Returns an error number, or 0.
static int spawn(char* path, int socket, pid_t* process)
{
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    posix_spawn_file_actions_init(&actions);
    posix_spawnattr_init(&attributes);
    char** environment = bf_helper_environment();
    int cause = ENOMEM;
    if (environment && choose_descriptors(&actions, socket) && choose_attributes(&attributes)) {
        char* const arguments[] = {path, BF_PROTOCOL, NULL};
        cause = posix_spawn(process, path, &actions, &attributes, arguments, environment);
    }
    free(environment);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return cause;
}

BfStatus bf_process_spawn(pid_t* process, int* socket, BfError* error)
{
    char path[PATH_MAX];
    const BfStatus status = find_helper(path, sizeof path, error);
    if (status != BF_OK) {
        return status;
    }
    bf_fill_standard_descriptors();
    int ends[2];
    int cause = socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) ? errno : 0;
    if (!cause) {
        cause = spawn(path, ends[1], process);
        close(ends[1]);
        if (!cause) {
            *socket = ends[0];
            return BF_OK;
        }
        close(ends[0]);
    }
    return BF_FAIL(error, BF_SYSTEM_FAILED, "cannot start %s: %s", path, strerror(cause));
}

static BfStatus describe(int ending, BfError* how)
{
    if (WIFSIGNALED(ending)) {
        const int number = WTERMSIG(ending);
        const char* name = sigabbrev_np(number);
        const bool crashed = number == SIGSEGV || number == SIGBUS || number == SIGILL ||
                             number == SIGFPE || number == SIGTRAP;
        const char* what = number == SIGABRT ? "the OpenCL driver aborted"
                           : crashed         ? "the OpenCL driver crashed"
                                             : "the OpenCL helper was killed";
        return BF_FAIL(how, BF_DEVICE_FAILED, "%s (SIG%s)", what, name ? name : "RT");
    }
    switch (WEXITSTATUS(ending)) {
    case EXIT_MISSING_LIBRARY:
        return BF_FAIL(how, BF_NO_DEVICE, "the OpenCL loader, libOpenCL.so.1, is not installed");
    case BF_EXIT_WRONG_PROTOCOL:
        return BF_FAIL(how, BF_DEVICE_FAILED,
                       BF_HELPER_NAME " is from another version of binfold; restart this program");
    default:
        return BF_FAIL(how, BF_DEVICE_FAILED, "the OpenCL helper exited with status %d",
                       WEXITSTATUS(ending));
    }
}

// A host that ignores SIGCHLD or reaps every child leaves us nothing to wait for, and the id may
// then be reused. So it is only signalled just after waitpid() has shown it to be our live child.
BfStatus bf_process_end(pid_t process, BfError* how)
{
    int ending = 0;
    pid_t ended = waitpid(process, &ending, WNOHANG);
    if (!ended) {
        kill(process, SIGKILL);
    }
    for (int waited = 0; !ended && waited < MOST_REAP_MILLISECONDS; ++waited) {
        poll(NULL, 0, 1);
        ended = waitpid(process, &ending, WNOHANG);
    }
    if (ended != process) {
        return BF_FAIL(how, BF_DEVICE_FAILED, "the OpenCL helper ended");
    }
    return describe(ending, how);
}
