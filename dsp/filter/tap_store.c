#include "dsp/filter/tap_store.h"

#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

// From this size on glibc always gives a block a mapping of its own, which advice ends with.
#define LEAST_HUGE_BYTES ((size_t)32 << 20)

// Applies to the whole pages among the taps.
static void advise(float* taps, size_t count, int advice)
{
    const size_t page = (size_t)getpagesize();
    const size_t before = (0 - (uintptr_t)taps) % page;
    const size_t bytes = count * sizeof *taps;
    if (bytes >= before + page) {
        madvise((char*)taps + before, (bytes - before) / page * page, advice);
    }
}

BfTapStore* bf_tap_store_new(size_t count)
{
    BfTapStore* store = count < SIZE_MAX / 2 / sizeof(float)
                            ? calloc(1, sizeof *store + count * sizeof(float))
                            : NULL;
    if (!store) {
        return NULL;
    }
    if (count * sizeof(float) >= LEAST_HUGE_BYTES) {
        advise(store->taps, count, MADV_HUGEPAGE);
    }
    store->users = 1;
    store->count = count;
    return store;
}

void bf_tap_store_leave(BfTapStore* store)
{
    if (store && --store->users == 0) {
        free(store);
    }
}

bool bf_tap_store_has(const BfTapStore* store, const float* taps)
{
    return store && (uintptr_t)taps - (uintptr_t)store->taps < store->count * sizeof *taps;
}

void bf_tap_store_discard(float* taps, size_t count)
{
    advise(taps, count, MADV_DONTNEED);
}
