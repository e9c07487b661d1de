#include "plugin/logic/origin.h"

#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define MOST_LINKS 40 // in a row, as in the kernel

// False, and nothing changed, if `path` is no link.
static bool follow_link(char path[BF_TEXT_SIZE])
{
    char target[BF_TEXT_SIZE];
    const ssize_t length = readlink(path, target, sizeof target - 1);
    if (length <= 0) {
        return false;
    }
    target[length] = '\0';
    char next[BF_TEXT_SIZE];
    memcpy(next, path, sizeof next);
    char* folder = target[0] == '/' ? strdup("/") : realpath(dirname(next), NULL);
    if (!folder) {
        return false;
    }
    // The result must not lead through the link's own folder, which may go.
    const char* rest = target + (target[0] == '/');
    for (; strncmp(rest, "../", 3) == 0 && strchr(folder, '/'); rest += 3) {
        *strrchr(folder, '/') = '\0';
    }
    const int size =
        snprintf(next, sizeof next, "%s/%s", strcmp(folder, "/") == 0 ? "" : folder, rest);
    free(folder);
    if (size < 0 || size >= (int)sizeof next) {
        return false;
    }
    memcpy(path, next, sizeof next);
    return true;
}

void bf_origin_follow_links(BfOrigin* origin)
{
    for (int links = 0; !origin->is_preset && links < MOST_LINKS && follow_link(origin->name);) {
        ++links;
    }
}
