// Deadlines for the C library's timed joins and locks, which go by the wall clock.
#pragma once

#include "dsp/base/clock.h"

static inline struct timespec cli_jack_in(uint64_t nanoseconds)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return bf_timespec((uint64_t)now.tv_sec * BF_SECOND + (uint64_t)now.tv_nsec + nanoseconds);
}
