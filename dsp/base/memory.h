// Sample buffers, and how much memory binfold lets itself take.
#pragma once

#include "dsp/base/status.h"

#include <stddef.h>
#include <stdint.h>

#define BF_CACHE_LINE ((size_t)64) // bytes

// `count` zeros, aligned to a cache line, and already paged in so
// that the audio thread takes no fault. Null when out of memory. Release with free().
float* bf_floats_new(size_t count);

// This process's resident bytes; zeros where the system does not say.
typedef struct {
    uint64_t now;
    uint64_t peak;
} BfResident;

BfResident bf_memory_resident(void);

// Half of physical memory, or less where a resource limit or a control group says so.
uint64_t bf_memory_budget(void);

// Fails with BF_OVER_LIMIT and both sizes when `bytes` for `what` ("the filter") is over budget.
BfStatus bf_memory_check(uint64_t bytes, const char* what, BfError* error);

// The same for all that a filter takes, its taps too, which may be three quarters of physical
// memory.
BfStatus bf_memory_check_all(uint64_t bytes, const char* what, BfError* error);
