// Memory that is taken piece by piece and given back all at once. The pieces lie together on huge
// pages.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define BF_HUGE_PAGE ((size_t)2 << 20)    // bytes
#define BF_MOST_SHARED (BF_HUGE_PAGE / 2) // bytes in an arena that shares its huge page

typedef struct BfArenaBlock BfArenaBlock;

// All zeros is an empty arena.
typedef struct {
    BfArenaBlock* blocks;
    char* next;
    size_t left;
    size_t expected; // bytes in all, if known: see BF_MOST_SHARED
    // Takes little more than it is asked for, and so huge pages only for large pieces.
    bool is_tight;
    uint32_t threads; // that may share the filling of a large piece; with 0 the caller does all
    // Small pieces lie together here while there is room, so that one sweep can prefetch them.
    char* next_small;
    size_t small_left;
} BfArena;

// `count` items of zeros, aligned to a cache line and already paged in. Null when out of memory.
void* bf_arena_take(BfArena* arena, size_t count, size_t item_size);

static inline float* bf_arena_floats(BfArena* arena, size_t count)
{
    return bf_arena_take(arena, count, sizeof(float));
}

// `arena` may lie in its own memory.
void bf_arena_free(BfArena* arena);
