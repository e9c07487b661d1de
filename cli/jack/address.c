#include "cli/jack/address.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

static BfStatus open_folder(const char* runtime, int* folder, BfError* error)
{
    char path[PATH_MAX];
    if (runtime && *runtime == '/') {
        snprintf(path, sizeof path, "%s/binfold", runtime);
    } else {
        snprintf(path, sizeof path, "/tmp/binfold-%u", (unsigned)geteuid());
    }
    if ((mkdir(path, S_IRWXU) != 0 && errno != EEXIST) ||
        (*folder = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC)) < 0) {
        return BF_FAIL(error, BF_SYSTEM_FAILED, "%s: %s", path, strerror(errno));
    }
    struct stat facts;
    if (fstat(*folder, &facts) != 0 || facts.st_uid != geteuid() ||
        facts.st_mode & (S_IRWXG | S_IRWXO)) {
        close(*folder);
        return BF_FAIL(error, BF_SYSTEM_FAILED, "%s belongs to another user, or is open to others",
                       path);
    }
    return BF_OK;
}

static BfStatus address_under(const char* runtime, const char* name, CliJackAddress* address,
                              BfError* error)
{
    BF_TRY(open_folder(runtime, &address->folder, error));
    address->socket = (struct sockaddr_un){.sun_family = AF_UNIX};
    char* path = address->socket.sun_path;
    const size_t room = sizeof address->socket.sun_path;
    const size_t start = (size_t)snprintf(path, room, "/proc/self/fd/%d/", address->folder);
    if (start + (size_t)snprintf(path + start, room - start, "%s.socket", name) >= room) {
        close(address->folder);
        return BF_FAIL(error, BF_BAD_ARGUMENT, "the name '%s' is too long for a socket", name);
    }
    // No client has a colon in its name, so no two names meet.
    for (char* slash = path + start; (slash = strchr(slash, '/'));) {
        *slash = ':';
    }
    return BF_OK;
}

BfStatus cli_jack_address(const char* name, CliJackAddress* address, BfError* error)
{
    return address_under(getenv("XDG_RUNTIME_DIR"), name, address, error);
}

BfStatus cli_jack_service_address(const char* name, CliJackAddress* address, BfError* error)
{
    return address_under(NULL, name, address, error);
}

int cli_jack_connect(const CliJackAddress* address, int flags)
{
    const int connection = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | flags, 0);
    if (connection >= 0 && connect(connection, (const struct sockaddr*)&address->socket,
                                   sizeof address->socket) != 0) {
        const int cause = errno;
        close(connection);
        errno = cause;
        return -1;
    }
    return connection;
}
