#include "dsp/base/memory.h"

#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
    LINE = 1024,
    MEBIBYTE = 1 << 20,
    // Below this there is no need to read files to know that the memory is there.
    ALWAYS_AFFORDABLE = 4 * MEBIBYTE,
};

float* bf_floats_new(size_t count)
{
    if (count > SIZE_MAX / sizeof(float)) {
        return NULL;
    }
    const size_t bytes = count ? count * sizeof(float) : 1;
    void* memory = NULL;
    if (posix_memalign(&memory, BF_CACHE_LINE, bytes)) {
        return NULL;
    }
    return memset(memory, 0, bytes);
}

static uint64_t lower(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

static uint64_t resource_limit(void)
{
    struct rlimit space = {RLIM_INFINITY, RLIM_INFINITY};
    struct rlimit data = space;
    getrlimit(RLIMIT_AS, &space);
    getrlimit(RLIMIT_DATA, &data);
    return lower(space.rlim_cur, data.rlim_cur);
}

// The rest of the first line of `path` that starts with `prefix`. False if there is none.
static bool read_line(const char* path, const char* prefix, char rest[LINE])
{
    FILE* file = fopen(path, "re");
    if (!file) {
        return false;
    }
    const size_t skip = strlen(prefix);
    bool found = false;
    while (!found && fgets(rest, LINE, file)) {
        found = strncmp(rest, prefix, skip) == 0;
    }
    fclose(file);
    if (found) {
        rest[strcspn(rest, "\n")] = '\0';
        memmove(rest, rest + skip, strlen(rest + skip) + 1);
    }
    return found;
}

// The lowest memory.max from this process's control group up to the root.
static uint64_t group_limit(void)
{
    uint64_t limit = UINT64_MAX;
    char group[LINE];
    const bool found = read_line("/proc/self/cgroup", "0::", group);
    for (char* end = found ? group + strlen(group) : NULL; end; end = strrchr(group, '/')) {
        *end = '\0';
        char path[LINE + 32];
        snprintf(path, sizeof path, "/sys/fs/cgroup%s/memory.max", group);
        char value[LINE];
        const uint64_t bytes =
            read_line(path, "", value) ? strtoull(value, NULL, 10) : 0; // "max" reads as 0
        limit = bytes ? lower(limit, bytes) : limit;
    }
    return limit;
}

static uint64_t status_bytes(const char* name)
{
    char kibibytes[LINE];
    return read_line("/proc/self/status", name, kibibytes) ? strtoull(kibibytes, NULL, 10) << 10
                                                           : 0;
}

BfResident bf_memory_resident(void)
{
    return (BfResident){status_bytes("VmRSS:"), status_bytes("VmHWM:")};
}

static uint64_t budget_of(uint64_t quarters)
{
    const uint64_t physical = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
    return lower(lower(physical, SIZE_MAX) / 4 * quarters, lower(resource_limit(), group_limit()));
}

uint64_t bf_memory_budget(void)
{
    return budget_of(2);
}

static BfStatus check(uint64_t bytes, uint64_t quarters, const char* what, BfError* error)
{
    const uint64_t budget = bytes > ALWAYS_AFFORDABLE ? budget_of(quarters) : ALWAYS_AFFORDABLE;
    if (bytes > budget) {
        return BF_FAIL(error, BF_OVER_LIMIT,
                       "%s needs %" PRIu64 " MiB of memory, and the limit here is %" PRIu64 " MiB",
                       what, (bytes + MEBIBYTE - 1) / MEBIBYTE, budget / MEBIBYTE);
    }
    return BF_OK;
}

BfStatus bf_memory_check(uint64_t bytes, const char* what, BfError* error)
{
    return check(bytes, 2, what, error);
}

BfStatus bf_memory_check_all(uint64_t bytes, const char* what, BfError* error)
{
    return check(bytes, 3, what, error);
}
