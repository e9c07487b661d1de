// Passes the newest of a series of values from one thread to another, with no lock and no waiting.
// The values lie in the caller's array of BF_EXCHANGE_SLOTS: the writer has one slot, the reader
// has one, and they swap theirs with the third.
#pragma once

#include "dsp/base/realtime.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#define BF_EXCHANGE_SLOTS 3U
#define BF_EXCHANGE_FRESH 4U // set beside the third slot's index until the reader has taken it

typedef struct {
    _Atomic uint32_t between;
    uint32_t writing; // the writer's slot
    uint32_t reading; // the reader's
} BfExchange;

static inline void bf_exchange_init(BfExchange* exchange)
{
    exchange->reading = 0;
    exchange->writing = 1;
    atomic_init(&exchange->between, 2);
}

// The writer's: passes its slot on, and gets another that holds an old value.
BF_REALTIME static inline void bf_exchange_publish(BfExchange* exchange)
{
    const uint32_t before =
        atomic_exchange(&exchange->between, exchange->writing | BF_EXCHANGE_FRESH);
    exchange->writing = before & ~BF_EXCHANGE_FRESH;
}

BF_REALTIME static inline bool bf_exchange_is_fresh(const BfExchange* exchange)
{
    return atomic_load_explicit(&exchange->between, memory_order_relaxed) & BF_EXCHANGE_FRESH;
}

// The reader's: true if its slot now holds a value that it has not seen.
BF_REALTIME static inline bool bf_exchange_take(BfExchange* exchange)
{
    if (!bf_exchange_is_fresh(exchange)) {
        return false;
    }
    exchange->reading = atomic_exchange(&exchange->between, exchange->reading) & ~BF_EXCHANGE_FRESH;
    return true;
}
