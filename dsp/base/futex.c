#include "dsp/base/futex.h"

#include "dsp/base/clock.h"

#include <linux/futex.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

void bf_futex_wait(_Atomic uint32_t* word, uint32_t seen, uint64_t deadline)
{
    const struct timespec until = bf_timespec(deadline);
    syscall(SYS_futex, word, FUTEX_WAIT_BITSET, seen, deadline == BF_FOREVER ? NULL : &until, NULL,
            FUTEX_BITSET_MATCH_ANY);
}

void bf_futex_wake(_Atomic uint32_t* word, int count)
{
    syscall(SYS_futex, word, FUTEX_WAKE, count, NULL, NULL, 0);
}
