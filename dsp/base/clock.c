#include "dsp/base/clock.h"

#include <time.h>

uint64_t bf_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * BF_SECOND + (uint64_t)now.tv_nsec;
}
