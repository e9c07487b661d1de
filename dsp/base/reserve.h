// Memory for what may never be used: it takes addresses, but no pages until they are written, even
// in a process that locks all its memory.
#pragma once

#include <stddef.h>

// Zeros, aligned to a page. Null when out of memory.
void* bf_reserve(size_t bytes);

// Makes it all resident, and locks it if the process may. Another thread may be using it.
void bf_page_in(void* reserved, size_t bytes);

void bf_unreserve(void* reserved, size_t bytes);
