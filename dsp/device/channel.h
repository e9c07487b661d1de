// The two ways between a host and its helper: messages that carry descriptors, and shared memory.
#pragma once

#include "dsp/base/status.h"

#include <stdbool.h>
#include <stddef.h>

#define BF_MAX_ENCLOSED 2U

typedef struct {
    int descriptors[BF_MAX_ENCLOSED];
    size_t count;
} BfEnclosed;

// Both are false when the other side has gone, and neither raises SIGPIPE. `enclosed` may be null.
bool bf_channel_send(int socket, const void* message, size_t size, const BfEnclosed* enclosed);
bool bf_channel_receive(int socket, void* message, size_t size, BfEnclosed* enclosed);

typedef struct {
    void* data; // null when there is none
    size_t size;
} BfShared;

// Zeros that are paged in and cannot shrink. They have no name in any file system, and so go with
// the last process that maps them. The caller sends `descriptor` and closes it.
BfStatus bf_shared_new(size_t size, BfShared* shared, int* descriptor, BfError* error);

// Maps all that the other side made.
BfStatus bf_shared_map(int descriptor, BfShared* shared, BfError* error);

// Accepts a zeroed `shared`.
void bf_shared_unmap(BfShared* shared);
