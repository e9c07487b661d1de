// How long to leave a device alone after it has failed.
#pragma once

#include "dsp/base/clock.h"

#include <stdint.h>

#define BF_LONGEST_BACKOFF (300 * BF_SECOND)

// Starts as zeros. Times are bf_now()'s.
typedef struct {
    uint32_t failures; // in a row
    uint64_t until;
} BfBackoff;

// The first wait is `first`, and each after it is doubled. A device that has gone the longest
// wait without failing starts again at the first.
static inline void bf_backoff_fail(BfBackoff* backoff, uint64_t first, uint64_t now)
{
    if (now > backoff->until + BF_LONGEST_BACKOFF) {
        backoff->failures = 0;
    }
    const uint64_t wait = first << (backoff->failures < 16 ? backoff->failures : 16);
    backoff->until = now + (wait < BF_LONGEST_BACKOFF ? wait : BF_LONGEST_BACKOFF);
    ++backoff->failures;
}
