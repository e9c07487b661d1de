#include "dsp/base/arena.h"

#include "dsp/base/memory.h"
#include "dsp/base/poison.h"
#include "dsp/base/thread.h"

#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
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

static size_t round_up(size_t size, size_t unit)
{
    return (size + unit - 1) / unit * unit;
}

static char* new_block(const BfArena* arena, size_t needed, BfArenaBlock* block)
{
    if (!arena->is_tight && arena->expected && arena->expected + needed <= BF_MOST_SHARED) {
        block->size = round_up(needed + (arena->blocks ? 0 : arena->expected), BF_SLICE);
        block->is_shared = true;
        return bf_slices_take(block->size);
    }
    // The end of a large piece goes on small pages if it would leave most of a huge one unused.
    const size_t huge =
        arena->is_tight
            ? needed / BF_HUGE_PAGE * BF_HUGE_PAGE
            : round_up(needed - (needed > BF_HUGE_PAGE ? BF_HUGE_PAGE / 2 : 0), BF_HUGE_PAGE);
    const size_t least = huge ? huge : LEAST_TIGHT_BLOCK;
    block->size = round_up(needed > least ? needed : least, (size_t)getpagesize());
    return block->size == LEAST_TIGHT_BLOCK ? (char*)bf_floats_new(block->size / sizeof(float))
                                            : bf_pages_map(block->size, huge);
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
    const size_t bytes = round_up(wanted ? wanted : 1, BF_CACHE_LINE) + BF_RED_ZONE;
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
            bf_slices_give_back((char*)next, block.size);
        } else if (block.size == LEAST_TIGHT_BLOCK) {
            free(next);
        } else {
            munmap(next, block.size);
        }
        next = block.older;
    }
}
