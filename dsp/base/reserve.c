#include "dsp/base/reserve.h"

#include <sys/mman.h>

// mlockall() fills a new mapping at once, unless that cannot be accessed. So it is unlocked first.
void* bf_reserve(size_t bytes)
{
    void* reserved = mmap(NULL, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (reserved == MAP_FAILED) {
        return NULL;
    }
    munlock(reserved, bytes);
    // A first write would otherwise have to wait for a whole huge page to be cleared.
    madvise(reserved, bytes, MADV_NOHUGEPAGE);
    if (mprotect(reserved, bytes, PROT_READ | PROT_WRITE) != 0) {
        munmap(reserved, bytes);
        return NULL;
    }
    return reserved;
}

void bf_page_in(void* reserved, size_t bytes)
{
    madvise(reserved, bytes, MADV_POPULATE_WRITE);
    mlock(reserved, bytes);
}

void bf_unreserve(void* reserved, size_t bytes)
{
    munmap(reserved, bytes);
}
