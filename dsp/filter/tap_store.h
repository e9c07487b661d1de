// One block of taps that many filters lie in, so that a large file's samples need not be copied.
#pragma once

#include <stdbool.h>
#include <stddef.h>

// One thread at a time makes and ends its uses.
typedef struct {
    size_t users;
    size_t count;
    float taps[];
} BfTapStore;

// `count` zeros with one user, or null when out of memory.
BfTapStore* bf_tap_store_new(size_t count);

// Ends a use, and the last frees the store. Accepts null.
void bf_tap_store_leave(BfTapStore* store);

// False for a null store.
bool bf_tap_store_has(const BfTapStore* store, const float* taps);

// Gives the system back the pages of taps in a store that will not be read again.
void bf_tap_store_discard(float* taps, size_t count);
