#include "dsp/base/clock.h"

uint64_t bf_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * BF_SECOND + (uint64_t)now.tv_nsec;
}

double bf_seconds_since(uint64_t start)
{
    return (double)(bf_now() - start) / BF_SECOND;
}

struct timespec bf_timespec(uint64_t nanoseconds)
{
    return (struct timespec){(time_t)(nanoseconds / BF_SECOND), (long)(nanoseconds % BF_SECOND)};
}
