#include "cli/jack/watch.h"

#include <sys/stat.h>

static uint64_t stir(uint64_t hash, uint64_t value)
{
    hash = (hash ^ value) * UINT64_C(0x9e3779b97f4a7c15);
    return hash ^ (hash >> 32);
}

uint64_t cli_jack_fingerprint(const BfLoaded* loaded)
{
    uint64_t hash = 1;
    for (size_t s = 0; loaded && s < loaded->source_count; ++s) {
        struct stat file;
        if (stat(loaded->sources[s].path, &file) != 0) {
            file = (struct stat){0};
        }
        hash = stir(stir(hash, file.st_dev), file.st_ino);
        hash = stir(hash, (uint64_t)file.st_size);
        hash = stir(stir(hash, (uint64_t)file.st_ctim.tv_sec), (uint64_t)file.st_ctim.tv_nsec);
    }
    return hash;
}

bool cli_jack_watch_poll(CliJackWatch* watch, const BfLoaded* loaded)
{
    const uint64_t now = cli_jack_fingerprint(loaded);
    const bool is_due = now != watch->tried && now == watch->seen;
    watch->seen = now;
    if (is_due) {
        watch->tried = now;
    }
    return is_due;
}
