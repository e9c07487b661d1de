#include "dsp/base/arena.h"

#include "dsp/base/fork.h"
#include "dsp/base/memory.h"
#include "dsp/base/thread.h"

#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define PAGE ((size_t)4096) // or a part of one
#define PAGING_GRAIN (8 * BF_HUGE_PAGE)
#define SMALL_PIECE 512U
#define SMALL_ROOM (4 * PAGE)
#define LEAST_TIGHT_BLOCK (4 * PAGE)

// At the start of its own mapping, or of its slices. The smallest are on the heap instead: each
// turn of a head takes some and frees some, and to unmap one interrupts the audio thread.
struct BfArenaBlock {
    BfArenaBlock* older;
    size_t size;
    bool is_shared;
};

// Lets AddressSanitizer see into memory that is handed out without malloc().
#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#define RED_ZONE 64U
#else
#define ASAN_POISON_MEMORY_REGION(start, size)
#define ASAN_UNPOISON_MEMORY_REGION(start, size)
#define RED_ZONE 0U
#endif

// --- Memory on huge pages: a callback starts with a cold TLB, and would otherwise miss it for
// every small buffer. Any thread but the audio thread may call these.

#define SLICE (BF_HUGE_PAGE / 64)

typedef struct SharedPage SharedPage;
struct SharedPage {
    char* start;
    uint64_t taken; // a bit for each slice
    SharedPage* next;
};

BF_PER_PROCESS static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
BF_PER_PROCESS static SharedPage* shared_pages;

// The room to align in is never accessible and is given back: where a host has called mlockall(),
// it would cost memory.
// `size` zeros in a mapping of their own, for munmap(). It is whole pages, and the first `huge`
// bytes are to be on huge ones. Null when out of memory.
static char* pages_map(size_t size, size_t huge)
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
    return ((UINT64_C(1) << size / SLICE) - 1) << offset / SLICE;
}

static char* take_from(SharedPage* page, size_t size)
{
    for (size_t offset = 0; offset + size <= BF_HUGE_PAGE; offset += SLICE) {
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
    char* start = page ? pages_map(BF_HUGE_PAGE, BF_HUGE_PAGE) : NULL;
    if (!start) {
        free(page);
        return NULL;
    }
    *page = (SharedPage){start, 0, shared_pages};
    shared_pages = page;
    return take_from(page, size);
}

// `size` zeros on a huge page that others share. It is whole slices, and less than that page. Null
// when out of memory.
static char* slices_take(size_t size)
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

// A page goes back to the system with its last slice.
static void slices_give_back(char* start, size_t size)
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

static size_t round_up(size_t size, size_t unit)
{
    return (size + unit - 1) / unit * unit;
}

static char* new_block(const BfArena* arena, size_t needed, BfArenaBlock* block)
{
    if (!arena->is_tight && arena->expected && arena->expected + needed <= BF_MOST_SHARED) {
        block->size = round_up(needed + (arena->blocks ? 0 : arena->expected), SLICE);
        block->is_shared = true;
        return slices_take(block->size);
    }
    // The end of a large piece goes on small pages if it would leave most of a huge one unused.
    const size_t huge =
        arena->is_tight
            ? needed / BF_HUGE_PAGE * BF_HUGE_PAGE
            : round_up(needed - (needed > BF_HUGE_PAGE ? BF_HUGE_PAGE / 2 : 0), BF_HUGE_PAGE);
    const size_t least = huge ? huge : LEAST_TIGHT_BLOCK;
    block->size = round_up(needed > least ? needed : least, (size_t)getpagesize());
    return block->size == LEAST_TIGHT_BLOCK ? (char*)bf_floats_new(block->size / sizeof(float))
                                            : pages_map(block->size, huge);
}

// A new block, whose room for at least `bytes` goes to `*room`.
static bool add_block(BfArena* arena, size_t bytes, BfArena* room)
{
    BfArenaBlock block = {.older = arena->blocks};
    char* start = new_block(arena, BF_CACHE_LINE + bytes, &block);
    if (!start) {
        return false;
    }
    *(BfArenaBlock*)start = block;
    arena->blocks = (BfArenaBlock*)start;
    *room = *arena;
    room->next = start + BF_CACHE_LINE;
    room->left = block.size - BF_CACHE_LINE;
    ASAN_POISON_MEMORY_REGION(room->next, room->left);
    return true;
}

static void page_in(void* piece, uint32_t thread, size_t first, size_t end)
{
    (void)thread;
    for (size_t at = first; at < end; at += PAGE - ((uintptr_t)piece + at) % PAGE) {
        ((volatile char*)piece)[at] = 0;
    }
}

// Null when out of memory. It is left poisoned.
static char* cut(BfArena* arena, size_t bytes)
{
    BfArena room = *arena;
    const bool fits = bytes <= arena->left;
    if (!fits && !add_block(arena, bytes, &room)) {
        return NULL;
    }
    char* piece = room.next;
    room.next += bytes;
    room.left -= bytes;
    if (fits || room.left > arena->left) {
        *arena = room;
    }
    return piece;
}

static char* cut_by_size(BfArena* arena, size_t bytes)
{
    if (!arena->next_small) {
        char* room = cut(arena, SMALL_ROOM);
        arena->next_small = room;
        arena->small_left = room ? SMALL_ROOM : 0;
    }
    if (bytes > SMALL_PIECE || bytes > arena->small_left) {
        return arena->next_small ? cut(arena, bytes) : NULL;
    }
    arena->small_left -= bytes;
    arena->next_small += bytes;
    return arena->next_small - bytes;
}

void* bf_arena_take(BfArena* arena, size_t count, size_t item_size)
{
    if (count > SIZE_MAX / 2 / item_size) {
        return NULL;
    }
    const size_t wanted = count * item_size;
    const size_t bytes = round_up(wanted ? wanted : 1, BF_CACHE_LINE) + RED_ZONE;
    char* piece = arena->is_tight ? cut(arena, bytes) : cut_by_size(arena, bytes);
    if (!piece) {
        return NULL;
    }
    ASAN_UNPOISON_MEMORY_REGION(piece, wanted);
    bf_parallel_for(arena->threads, wanted, PAGING_GRAIN, page_in, piece);
    return piece;
}

void bf_arena_free(BfArena* arena)
{
    BfArenaBlock* next = arena->blocks;
    *arena = (BfArena){0};
    while (next) {
        const BfArenaBlock block = *next;
        ASAN_UNPOISON_MEMORY_REGION(next, block.size);
        if (block.is_shared) {
            slices_give_back((char*)next, block.size);
        } else if (block.size == LEAST_TIGHT_BLOCK) {
            free(next);
        } else {
            munmap(next, block.size);
        }
        next = block.older;
    }
}
