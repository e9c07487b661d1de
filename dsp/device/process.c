#include "dsp/device/process.h"

#include "dsp/device/protocol.h"

#include <limits.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

// --- The helper's environment: the host's, less the libraries that the host brought along for
// itself. Ardour's own bundle puts its old C++ runtime and others on LD_LIBRARY_PATH, and a driver
// that is given those may not load. Other folders there stay, since they may hold the driver.

static const char variable[] = "LD_LIBRARY_PATH=";

static bool starts_with(const char* text, const char* start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

static void go_up(char* path)
{
    char* slash = strrchr(path, '/');
    *(slash ? slash : path) = '\0';
}

// For a program PREFIX/bin/host, that is its own folder and all under PREFIX/lib*, unless the
// prefix is the system's.
static bool belongs_to_host(const char* entry)
{
    char host[PATH_MAX];
    char folder[PATH_MAX];
    if (!realpath("/proc/self/exe", host) || !realpath(entry, folder)) {
        return false;
    }
    go_up(host);
    if (strcmp(folder, host) == 0) {
        return true;
    }
    go_up(host);
    const bool is_system = !host[0] || strcmp(host, "/usr") == 0 || strcmp(host, "/usr/local") == 0;
    return !is_system && starts_with(folder, host) && starts_with(folder + strlen(host), "/lib");
}

// In place. False if no folder is left.
static bool drop_host_folders(char* list)
{
    char* end = list;
    for (char* rest = list; rest;) {
        const char* entry = strsep(&rest, ":");
        if (entry[0] && !belongs_to_host(entry)) {
            const size_t length = strlen(entry);
            if (end > list) {
                *end++ = ':';
            }
            end = (char*)memmove(end, entry, length) + length;
        }
    }
    *end = '\0';
    return end > list;
}

// Null when out of memory. Release with one free().
static char** helper_environment(void)
{
    size_t count = 0;
    const char* libraries = "";
    for (; environ && environ[count]; ++count) {
        libraries = starts_with(environ[count], variable) ? environ[count] : libraries;
    }
    const size_t size = strlen(libraries) + 1;
    char** result = malloc((count + 1) * sizeof *result + size);
    if (!result) {
        return NULL;
    }
    char* copy = memcpy(result + count + 1, libraries, size);
    size_t kept = 0;
    for (size_t e = 0; e < count; ++e) {
        if (!starts_with(environ[e], variable)) {
            result[kept++] = environ[e];
        }
    }
    if (copy[0] && drop_host_folders(copy + strlen(variable))) {
        result[kept++] = copy;
    }
    result[kept] = NULL;
    return result;
}

BfStatus bf_process_spawn(pid_t* process, int* socket, BfError* error)
{
    char** environment = helper_environment();
    if (!environment) {
        return BF_FAIL_MEMORY(error);
    }
    const BfProgram helper = {BF_HELPER_NAME, "the OpenCL helper", BF_PROTOCOL,
                              environment,    SOCK_SEQPACKET,      -1};
    const BfStatus status = bf_program_spawn(&helper, process, socket, error);
    free(environment);
    return status;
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
    case BF_EXIT_MISSING_LIBRARY:
        return BF_FAIL(how, BF_NO_DEVICE, "the OpenCL loader, libOpenCL.so.1, is not installed");
    case BF_EXIT_WRONG_PROTOCOL:
        return BF_FAIL(how, BF_DEVICE_FAILED,
                       BF_HELPER_NAME " is from another version of binfold; restart this program");
    default:
        return BF_FAIL(how, BF_DEVICE_FAILED, "the OpenCL helper exited with status %d",
                       WEXITSTATUS(ending));
    }
}

BfStatus bf_process_end(pid_t process, BfError* how)
{
    int ending = 0;
    if (!bf_program_end(process, &ending)) {
        return BF_FAIL(how, BF_DEVICE_FAILED, "the OpenCL helper ended");
    }
    return describe(ending, how);
}
