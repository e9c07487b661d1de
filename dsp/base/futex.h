// Sleeping and waking with no lock. The word may lie in memory shared with another process.
#pragma once

#include "dsp/base/realtime.h"

#include <stdatomic.h>
#include <stdint.h>

// Sleeps while `*word` is `seen`, until woken or until bf_now() reaches `deadline`.
// It may return early, so callers loop.
BF_REALTIME void bf_futex_wait(_Atomic uint32_t* word, uint32_t seen, uint64_t deadline);

// Wakes up to `count` sleepers.
BF_REALTIME void bf_futex_wake(_Atomic uint32_t* word, int count);
