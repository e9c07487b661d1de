// Waiting for news without missing any: take the mark, look for work, and if there is none, wait.
#pragma once

#include "dsp/base/realtime.h"

#include <stdatomic.h>
#include <stdint.h>

// All zeros is a bell that nobody waits for.
typedef struct {
    _Atomic uint32_t news;
    _Atomic uint32_t sleepers;
} BfBell;

BF_REALTIME static inline uint32_t bf_bell_mark(const BfBell* bell)
{
    return atomic_load(&bell->news);
}

// Both may return early. Waiting is for news that is about to come, and spins for a moment first.
BF_REALTIME void bf_bell_wait(BfBell* bell, uint32_t mark);
BF_REALTIME void bf_bell_sleep(BfBell* bell, uint32_t mark, uint64_t deadline);

// Tells those who are awake, and wakes up to `count` of the others.
BF_REALTIME void bf_bell_ring(BfBell* bell, int count);
