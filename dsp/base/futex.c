#include "dsp/base/futex.h"

#include "dsp/base/clock.h"

#include <linux/futex.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

// A 32-bit kernel has one call for each width of `time_t`. Given a 64-bit time, the old call would
// read the high half of the seconds as the nanoseconds, and return early.
#if !defined(SYS_futex_time64)
#define FUTEX_CALL SYS_futex
#elif !defined(SYS_futex)
#define FUTEX_CALL SYS_futex_time64
#else
#define FUTEX_CALL (sizeof(time_t) > sizeof(long) ? SYS_futex_time64 : SYS_futex)
#endif

void bf_futex_wait(_Atomic uint32_t* word, uint32_t seen, uint64_t deadline)
{
    const struct timespec until = bf_timespec(deadline);
    syscall(FUTEX_CALL, word, FUTEX_WAIT_BITSET, seen, deadline == BF_FOREVER ? NULL : &until, NULL,
            FUTEX_BITSET_MATCH_ANY);
}

void bf_futex_wake(_Atomic uint32_t* word, int count)
{
    syscall(FUTEX_CALL, word, FUTEX_WAKE, count, NULL, NULL, 0);
}
