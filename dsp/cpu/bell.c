#include "dsp/cpu/bell.h"

#include "dsp/base/clock.h"
#include "dsp/base/futex.h"

#define SPIN_TIME 30000U // nanoseconds: about what falling asleep and being woken would cost

static void relax(void)
{
#if defined(__SSE2__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("yield");
#endif
}

void bf_bell_sleep(BfBell* bell, uint32_t mark, uint64_t deadline)
{
    atomic_fetch_add(&bell->sleepers, 1);
    bf_futex_wait(&bell->news, mark, deadline);
    atomic_fetch_sub(&bell->sleepers, 1);
}

void bf_bell_wait(BfBell* bell, uint32_t mark)
{
    const uint64_t deadline = bf_now() + SPIN_TIME;
    while (bf_bell_mark(bell) == mark) {
        if (bf_now() > deadline) {
            bf_bell_sleep(bell, mark, BF_FOREVER);
            return;
        }
        relax();
    }
}

void bf_bell_ring(BfBell* bell, int count)
{
    atomic_fetch_add(&bell->news, 1);
    if (count && atomic_load(&bell->sleepers)) {
        bf_futex_wake(&bell->news, count);
    }
}
