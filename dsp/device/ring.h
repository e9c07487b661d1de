// A stage's jobs in shared memory, which the engine uses as its own slots. Each side works out its
// own pointers, so that nothing a broken helper writes there can steer the host out of bounds.
#pragma once

#include "dsp/device/protocol.h"
#include "dsp/plan/executor.h"

#include <stdatomic.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    _Atomic uint64_t submitted; // jobs, by the host
    _Atomic uint64_t finished;  // jobs, by the helper
    _Atomic uint32_t closed;    // the host has let go
    _Atomic uint32_t dropped;   // a bit for each set that the helper is to drop
} BfRingCounts;

typedef struct {
    uint64_t submitted; // bf_now()
    uint64_t finished;
} BfJobTimes;

typedef struct {
    BfRingCounts* counts;
    BfJobTimes* times; // for each slot
    BfSlots slots;
} BfRing;

size_t bf_ring_size(const BfOrder* order);
BfRing bf_ring_at(void* memory, const BfOrder* order);

// For the helper: the input is what a take-over depends on, so a driver must not be able to spoil
// it.
void bf_ring_protect_input(const BfRing* ring);

static inline BfJobTimes* bf_ring_times(const BfRing* ring, uint64_t job)
{
    return ring->times + job % ring->slots.output_slots;
}
