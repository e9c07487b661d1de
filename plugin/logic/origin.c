#include "plugin/logic/origin.h"

#include <libgen.h>
#include <limits.h>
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

static bool exists(const char* path)
{
    return access(path, F_OK) == 0;
}

void bf_file_place_update(BfFilePlace* place)
{
    char real[PATH_MAX];
    if (realpath(place->path, real)) {
        snprintf(place->location, sizeof place->location, "%s", real);
        return;
    }
    for (int links = 0; links < MOST_LINKS && follow_link(place->path);) {
        ++links;
    }
    if (exists(place->location)) {
        memcpy(place->path, place->location, sizeof place->path);
    }
}

const char* bf_file_place_find(const BfFilePlace* place)
{
    return exists(place->path) || !place->location[0] ? place->path : place->location;
}

bool bf_file_place_is_missing(const BfFilePlace* place)
{
    return place->path[0] && !exists(bf_file_place_find(place));
}

BfPart* bf_origin_add_part(BfOrigin* origin)
{
    BfPart* parts = reallocarray(origin->parts, origin->part_count + 1, sizeof *parts);
    if (!parts) {
        return NULL;
    }
    origin->parts = parts;
    return memset(&parts[origin->part_count++], 0, sizeof *parts);
}

const BfPart* bf_origin_find_part(const BfOrigin* origin, const char* name)
{
    for (size_t p = 0; p < origin->part_count; ++p) {
        if (strcmp(origin->parts[p].name, name) == 0) {
            return &origin->parts[p];
        }
    }
    return NULL;
}

void bf_origin_clear(BfOrigin* origin)
{
    free(origin->parts);
    memset(origin, 0, sizeof *origin);
}

void bf_origin_move(BfOrigin* to, BfOrigin* from)
{
    free(to->parts);
    *to = *from;
    memset(from, 0, sizeof *from);
}

void bf_origin_update(BfOrigin* origin)
{
    if (!origin->is_preset) {
        bf_file_place_update(&origin->file);
    }
    for (size_t p = 0; p < origin->part_count; ++p) {
        bf_file_place_update(&origin->parts[p].place);
    }
}
