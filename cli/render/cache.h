// Filters, and convolvers with their spectra, kept from one file of a batch to the next within a
// bound on memory. Any thread may call. What a file gets never depends on what is in the cache.
#pragma once

#include "cli/render/options.h"

typedef struct CliCache CliCache;
typedef struct CliCachedFilter CliCachedFilter;
typedef struct CliCachedEngine CliCachedEngine;

// A filter, which others may be using too, and a convolver that is the holder's alone.
typedef struct {
    BinfoldFilter* filter;
    Binfold* convolver;

    CliCachedFilter* cached_filter;
    CliCachedEngine* cached_engine;
} CliLease;

// Null when out of memory.
CliCache* cli_cache_new(const CliRenderOptions* options);

// After every lease has ended. Accepts null.
void cli_cache_free(CliCache* cache);

// Begins a lease on the filter as it suits `input`. `files` have tabs between them, and take the
// place of --ir unless they are null. A failure is the loader's.
BfStatus cli_lease_filter(CliCache* cache, const char* files, const CliInput* input,
                          CliLease* lease, BfError* error);

// Adds a convolver that is planned for `frames`. It waits while those in use would
// leave too little memory.
BfStatus cli_lease_engine(CliCache* cache, uint64_t frames, uint32_t threads, CliLease* lease,
                          BfError* error);

// Accepts a zeroed or failed lease.
void cli_lease_end(CliCache* cache, CliLease* lease);
