#include "dsp/base/program.h"

#include "dsp/base/descriptors.h"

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

// A process that is stuck inside a kernel driver does not die, and must not take us with it.
#define MOST_REAP_MILLISECONDS 5000

// In the plugin's bundle or the Python package, from an installation's bin/ or lib/, and from a
// folder such as lib/x86_64-linux-gnu/.
static const char* const places[] = {"", "../libexec/binfold/", "../lib/binfold/",
                                     "../../libexec/binfold/", "../binfold/"};
#define PLACES_IN_ANY_FOLDER 3U

bool bf_programs_are_quiet;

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

static bool lies_in_lib(const char* folder)
{
    const char* end = memrchr(folder, '/', strlen(folder) - 1);
    return end && end - folder >= 4 && strncmp(end - 4, "/lib", 4) == 0;
}

static BfStatus find_program(const BfProgram* program, char* path, size_t size, BfError* error)
{
    char folder[PATH_MAX];
    if (!find_own_folder(folder, sizeof folder)) {
        return BF_FAIL(error, BF_SYSTEM_FAILED, "cannot find %s without /proc", program->name);
    }
    const size_t count =
        lies_in_lib(folder) ? sizeof places / sizeof *places : PLACES_IN_ANY_FOLDER;
    for (size_t p = 0; p < count; ++p) {
        snprintf(path, size, "%s%s%s", folder, places[p], program->name);
        if (access(path, F_OK) == 0) {
            return BF_OK;
        }
    }
    return BF_FAIL(error, BF_SYSTEM_FAILED, "%s %s is missing from %s and %s%s", program->title,
                   program->name, folder, folder, places[1]);
}

// Standard output may be carrying audio, so a library must not be able to print there.
static bool choose_descriptors(posix_spawn_file_actions_t* actions, int input, int socket)
{
    return !(input < 0
                 ? posix_spawn_file_actions_addopen(actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0)
                 : posix_spawn_file_actions_adddup2(actions, input, STDIN_FILENO)) &&
           !posix_spawn_file_actions_adddup2(actions, socket, BF_PROGRAM_SOCKET) &&
           !posix_spawn_file_actions_addclosefrom_np(actions, BF_PROGRAM_SOCKET + 1) &&
           !posix_spawn_file_actions_addopen(actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0) &&
           !(bf_programs_are_quiet &&
             posix_spawn_file_actions_adddup2(actions, STDOUT_FILENO, STDERR_FILENO));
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
static int spawn(const BfProgram* program, char* path, int socket, pid_t* process)
{
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    posix_spawn_file_actions_init(&actions);
    posix_spawnattr_init(&attributes);
    int cause = ENOMEM;
    if (choose_descriptors(&actions, program->input, socket) && choose_attributes(&attributes)) {
        char* const arguments[] = {path, program->argument, NULL};
        cause = posix_spawn(process, path, &actions, &attributes, arguments, program->environment);
    }
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return cause;
}

BfStatus bf_program_spawn(const BfProgram* program, pid_t* process, int* socket, BfError* error)
{
    char path[PATH_MAX];
    BF_TRY(find_program(program, path, sizeof path, error));
    bf_fill_standard_descriptors();
    int ends[2];
    int cause = socketpair(AF_UNIX, program->socket_type | SOCK_CLOEXEC, 0, ends) ? errno : 0;
    if (!cause) {
        cause = spawn(program, path, ends[1], process);
        close(ends[1]);
        if (!cause) {
            *socket = ends[0];
            return BF_OK;
        }
        close(ends[0]);
    }
    return BF_FAIL(error, BF_SYSTEM_FAILED, "cannot start %s: %s", path, strerror(cause));
}

// A host that ignores SIGCHLD or reaps every child leaves us nothing to wait for, and the id may
// then be reused. So it is only signalled just after waitpid() has shown it to be our live child.
bool bf_program_end(pid_t process, int* ending)
{
    pid_t ended = waitpid(process, ending, WNOHANG);
    if (!ended) {
        kill(process, SIGKILL);
    }
    for (int waited = 0; !ended && waited < MOST_REAP_MILLISECONDS; ++waited) {
        poll(NULL, 0, 1);
        ended = waitpid(process, ending, WNOHANG);
    }
    return ended == process;
}
