#include "dsp/device/environment.h"

#include <limits.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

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

char** bf_helper_environment(void)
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
