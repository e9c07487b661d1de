#include "cli/render/clashes.h"

#include "cli/audio/target.h"
#include "dsp/base/path.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

// The keys of a file that is written differ by this from those of one that is read.
#define WRITTEN UINT64_C(0x5555555555555555)

static uint64_t mix(uint64_t hash, uint64_t value)
{
    hash = (hash + value + 1) * UINT64_C(0x9E3779B97F4A7C15);
    hash = (hash ^ hash >> 32) * UINT64_C(0xD6E8FEB86659FD93);
    return hash ^ hash >> 32;
}

static uint64_t mix_text(uint64_t hash, const char* text)
{
    for (; *text; ++text) {
        hash = mix(hash, (unsigned char)*text);
    }
    return hash;
}

// The same for all names of a regular file that exists, and else 0. The time tells it from a later
// file that gets its inode.
static uint64_t file_key(const char* path, int standard_file)
{
    struct stat status;
    const int failed = strcmp(path, "-") == 0 ? fstat(standard_file, &status) : stat(path, &status);
    if (failed || !S_ISREG(status.st_mode)) {
        return 0;
    }
    const uint64_t inode = mix(mix(0, status.st_dev), status.st_ino);
    return mix(mix(inode, (uint64_t)status.st_mtim.tv_sec), (uint64_t)status.st_mtim.tv_nsec);
}

// The same for all names of a place, whether or not the file and its folders exist yet: from the
// real path of the deepest folder that does, and the names below it.
static uint64_t place_key(const char* path)
{
    char* place = cli_is_stream(path) ? NULL : cli_follow_links(path);
    if (!place) {
        return 0;
    }
    char* rest = place + bf_folder_length(place);
    char* folder = NULL;
    for (;; --rest) {
        if (rest == place || rest[-1] == '/') {
            const char first = *rest;
            *rest = '\0';
            folder = realpath(rest == place ? "." : place, NULL);
            *rest = first;
        }
        if (folder || rest == place) {
            break;
        }
    }
    uint64_t key = mix_text(0, folder && folder[1] ? folder : "");
    for (const char* name = NULL; (name = strsep(&rest, "/"));) {
        key = name[0] && strcmp(name, ".") != 0 ? mix_text(mix(key, '/'), name) : key;
    }
    free(folder);
    free(place);
    return key;
}

static void note(CliRegistry* registry, uint64_t key, uint64_t role, uint64_t job)
{
    if (key) {
        cli_registry_add(registry, key ^ role, job);
    }
}

static uint64_t find(CliRegistry* registry, uint64_t key, uint64_t role)
{
    return key ? cli_registry_find(registry, key ^ role) : 0;
}

void cli_note_read(CliRegistry* registry, const char* path, uint64_t job)
{
    note(registry, file_key(path, STDIN_FILENO), 0, job);
}

void cli_note_written(CliRegistry* registry, const char* path, uint64_t job)
{
    note(registry, file_key(path, STDOUT_FILENO), WRITTEN, job);
    note(registry, place_key(path), WRITTEN, job);
}

uint64_t cli_reader_of(CliRegistry* registry, const char* output)
{
    return find(registry, file_key(output, STDOUT_FILENO), 0);
}

uint64_t cli_writer_of(CliRegistry* registry, const char* path)
{
    const uint64_t job = find(registry, file_key(path, STDOUT_FILENO), WRITTEN);
    return job ? job : find(registry, place_key(path), WRITTEN);
}

BfStatus cli_check_filter_is_spared(const char* output, const BfLoaded* loaded, BfError* error)
{
    const uint64_t key = file_key(output, STDOUT_FILENO);
    for (size_t i = 0; key && i < loaded->source_count; ++i) {
        if (file_key(loaded->sources[i].path, -1) == key) {
            return BF_FAIL(error, BF_BAD_ARGUMENT, "%s: the output is also a file of the filter",
                           output);
        }
    }
    return BF_OK;
}
