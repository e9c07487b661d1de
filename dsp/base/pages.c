#include "dsp/base/pages.h"

#include "dsp/base/poison.h"

#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

typedef struct SharedPage SharedPage;
struct SharedPage {
    char* start;
    uint64_t taken; // a bit for each slice
    SharedPage* next;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static SharedPage* shared_pages;

// The room to align in is never accessible and is given back: where a host has called mlockall(),
// it would cost memory.
char* bf_pages_map(size_t size, size_t huge)
{
    const size_t room = huge ? BF_HUGE_PAGE : 0;
    char* mapping = mmap(NULL, size + room, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapping == MAP_FAILED) {
        return NULL;
    }
    char* start = mapping;
    if (huge) {
        const size_t before = (0 - (uintptr_t)mapping) % BF_HUGE_PAGE;
        start += before;
        munmap(mapping, before);
        munmap(start + size, room - before);
        madvise(start, huge, MADV_HUGEPAGE);
        madvise(start + huge, size - huge, MADV_NOHUGEPAGE);
    }
    if (mprotect(start, size, PROT_READ | PROT_WRITE) != 0) {
        munmap(start, size);
        return NULL;
    }
    return start;
}

static uint64_t slices_of(size_t offset, size_t size)
{
    return ((UINT64_C(1) << size / BF_SLICE) - 1) << offset / BF_SLICE;
}

static char* take_from(SharedPage* page, size_t size)
{
    for (size_t offset = 0; offset + size <= BF_HUGE_PAGE; offset += BF_SLICE) {
        if (!(page->taken & slices_of(offset, size))) {
            page->taken |= slices_of(offset, size);
            ASAN_UNPOISON_MEMORY_REGION(page->start + offset, size);
            return page->start + offset;
        }
    }
    return NULL;
}

static char* take_from_new(size_t size)
{
    SharedPage* page = malloc(sizeof *page);
    char* start = page ? bf_pages_map(BF_HUGE_PAGE, BF_HUGE_PAGE) : NULL;
    if (!start) {
        free(page);
        return NULL;
    }
    *page = (SharedPage){start, 0, shared_pages};
    shared_pages = page;
    return take_from(page, size);
}

char* bf_slices_take(size_t size)
{
    pthread_mutex_lock(&lock);
    char* start = NULL;
    for (SharedPage* page = shared_pages; page && !start; page = page->next) {
        start = take_from(page, size);
    }
    start = start ? start : take_from_new(size);
    pthread_mutex_unlock(&lock);
    return start ? memset(start, 0, size) : NULL;
}

void bf_slices_give_back(char* start, size_t size)
{
    const size_t offset = (uintptr_t)start % BF_HUGE_PAGE;
    pthread_mutex_lock(&lock);
    SharedPage** link = &shared_pages;
    while ((*link)->start != start - offset) {
        link = &(*link)->next;
    }
    SharedPage* page = *link;
    page->taken &= ~slices_of(offset, size);
    ASAN_POISON_MEMORY_REGION(start, size);
    if (!page->taken) {
        ASAN_UNPOISON_MEMORY_REGION(page->start, BF_HUGE_PAGE);
        *link = page->next;
        munmap(page->start, BF_HUGE_PAGE);
        free(page);
    }
    pthread_mutex_unlock(&lock);
}
