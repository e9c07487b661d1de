#include "cli/render/clashes.h"

#include "cli/audio/target.h"
#include "cli/render/names.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

// --- A map from 64-bit hashes to numbers. It lies in a file, so that a list of any length takes no
// more of the process's memory.

// Open-addressed tables follow each other in the file, each eight times the size of the last. When
// one is half full the next is begun, so nothing is ever moved. What was never written is empty.

enum {
    FIRST_SLOTS = 64,
    GROWTH_BITS = 3,
};

typedef struct {
    uint64_t key;
    uint64_t number;
} Slot;

static uint64_t slots_at(uint32_t level)
{
    return (uint64_t)FIRST_SLOTS << GROWTH_BITS * level;
}

// The slot that has the key, or the empty one where it would go, and that slot's offset.
static Slot probe(CliRegistry* registry, uint32_t level, uint64_t key, off_t* offset)
{
    const uint64_t slots = slots_at(level);
    const uint64_t first = (slots - FIRST_SLOTS) / ((1U << GROWTH_BITS) - 1);
    for (uint64_t at = key; !registry->failure; ++at) {
        Slot slot = {0};
        *offset = (off_t)((first + at % slots) * sizeof slot);
        if (pread(registry->file, &slot, sizeof slot, *offset) < 0) {
            registry->failure = errno;
        } else if (!slot.number || slot.key == key) {
            return slot;
        }
    }
    return (Slot){0};
}

uint64_t cli_recall(CliRegistry* registry, uint64_t key)
{
    uint64_t number = 0;
    for (uint32_t level = 0; !number && level <= registry->level; ++level) {
        off_t offset = 0;
        number = probe(registry, level, key, &offset).number;
    }
    return number;
}

void cli_remember(CliRegistry* registry, uint64_t key, uint64_t number)
{
    off_t offset = 0;
    if (probe(registry, registry->level, key, &offset).number || registry->failure) {
        return;
    }
    const Slot slot = {key, number};
    const ssize_t written = pwrite(registry->file, &slot, sizeof slot, offset);
    if (written != sizeof slot) {
        registry->failure = written < 0 ? errno : ENOSPC;
    } else if (2 * ++registry->filled >= slots_at(registry->level)) {
        ++registry->level;
        registry->filled = 0;
    }
}

// The keys of a file that is written differ by this from those of one that is read.
#define WRITTEN UINT64_C(0x5555555555555555)

uint64_t cli_mix(uint64_t hash, uint64_t value)
{
    hash = (hash + value + 1) * UINT64_C(0x9E3779B97F4A7C15);
    hash = (hash ^ hash >> 32) * UINT64_C(0xD6E8FEB86659FD93);
    return hash ^ hash >> 32;
}

uint64_t cli_mix_text(uint64_t hash, const char* text)
{
    for (; *text; ++text) {
        hash = cli_mix(hash, (unsigned char)*text);
    }
    return hash;
}

// The same for all names of a regular file that exists, and else 0. The time tells it from a later
// file that gets its inode.
static uint64_t file_key(const char* path, int standard_file)
{
    struct stat status;
    const bool exists = strcmp(path, "-") == 0 ? fstat(standard_file, &status) == 0
                                               : cli_stat_resolved(path, &status);
    if (!exists || !S_ISREG(status.st_mode)) {
        return 0;
    }
    const uint64_t inode = cli_mix(cli_mix(0, status.st_dev), status.st_ino);
    return cli_mix(cli_mix(inode, (uint64_t)status.st_mtim.tv_sec),
                   (uint64_t)status.st_mtim.tv_nsec);
}

// The same for all names of a place, whether or not the file and its folders exist yet.
static uint64_t place_key(const char* path)
{
    char* place = cli_is_stream(path) ? NULL : cli_resolve(path);
    const uint64_t key = place ? cli_mix_text(0, place) : 0;
    free(place);
    return key;
}

static void note(CliRegistry* registry, uint64_t key, uint64_t role, uint64_t job)
{
    if (key) {
        cli_remember(registry, key ^ role, job);
    }
}

static uint64_t find(CliRegistry* registry, uint64_t key, uint64_t role)
{
    return key ? cli_recall(registry, key ^ role) : 0;
}

void cli_note_read(CliRegistry* registry, const char* path, uint64_t job)
{
    note(registry, file_key(path, STDIN_FILENO), 0, job);
}

void cli_note_sought(CliRegistry* registry, const char* path, uint64_t job)
{
    const uint64_t key = file_key(path, -1);
    note(registry, key ? key : place_key(path), 0, job);
}

void cli_note_written(CliRegistry* registry, const char* path, uint64_t job)
{
    note(registry, file_key(path, STDOUT_FILENO), WRITTEN, job);
    note(registry, place_key(path), WRITTEN, job);
}

uint64_t cli_reader_of(CliRegistry* registry, const char* output)
{
    const uint64_t key = file_key(output, STDOUT_FILENO);
    return find(registry, key ? key : place_key(output), 0);
}

uint64_t cli_writer_of(CliRegistry* registry, const char* path)
{
    const uint64_t job = find(registry, file_key(path, STDOUT_FILENO), WRITTEN);
    return job ? job : find(registry, place_key(path), WRITTEN);
}

BfStatus cli_refuse_filter_file(const char* output, BfError* error)
{
    return BF_FAIL(error, BF_BAD_ARGUMENT, "%s: the output is also a file of the filter", output);
}

BfStatus cli_check_registry(const CliRegistry* registry, const char* place, BfError* error)
{
    return registry->failure
               ? BF_FAIL(error, BF_SYSTEM_FAILED, "cannot keep a record of the files, in %s: %s",
                         place, strerror(registry->failure))
               : BF_OK;
}

BfStatus cli_check_filter_is_spared(const char* output, const BinfoldFilter* filter, BfError* error)
{
    const BinfoldFilterInfo* info = binfold_filter_info(filter);
    const uint64_t key = file_key(output, STDOUT_FILENO);
    for (size_t i = 0; key && i < info->file_count; ++i) {
        if (file_key(info->files[i].path, -1) == key) {
            return cli_refuse_filter_file(output, error);
        }
    }
    return BF_OK;
}
