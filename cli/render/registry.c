// Open-addressed tables follow each other in the file, each eight times the size of the last. When
// one is half full the next is begun, so nothing is ever moved. What was never written is empty.
#include "cli/render/registry.h"

#include <errno.h>
#include <unistd.h>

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

uint64_t cli_registry_find(CliRegistry* registry, uint64_t key)
{
    uint64_t number = 0;
    for (uint32_t level = 0; !number && level <= registry->level; ++level) {
        off_t offset = 0;
        number = probe(registry, level, key, &offset).number;
    }
    return number;
}

void cli_registry_add(CliRegistry* registry, uint64_t key, uint64_t number)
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
