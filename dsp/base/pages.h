// Memory on huge pages: a callback starts with a cold TLB, and would otherwise miss it for every
// small buffer. Any thread but the audio thread may call these.
#pragma once

#include <stddef.h>

#define BF_HUGE_PAGE ((size_t)2 << 20) // bytes
#define BF_SLICE (BF_HUGE_PAGE / 64)

// `size` zeros in a mapping of their own, for munmap(). It is whole pages, and the first `huge`
// bytes are to be on huge ones. Null when out of memory.
char* bf_pages_map(size_t size, size_t huge);

// `size` zeros on a huge page that others share. It is whole slices, and less than that page. Null
// when out of memory.
char* bf_slices_take(size_t size);

// A page goes back to the system with its last slice.
void bf_slices_give_back(char* start, size_t size);
