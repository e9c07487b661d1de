// Timed waits last until their deadline, and a wake ends one. This needs only the C library, so
// that it can be built for 32-bit systems with either width of `time_t`.
#include "dsp/base/clock.h"
#include "dsp/base/futex.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

static _Atomic uint32_t word;

static void* wake(void* unused)
{
    const struct timespec pause = bf_timespec(BF_SECOND / 50);
    nanosleep(&pause, NULL);
    atomic_store(&word, 1);
    bf_futex_wake(&word, 1);
    return unused;
}

int main(void)
{
    printf("%zu-bit long, %zu-bit time_t\n", 8 * sizeof(long), 8 * sizeof(time_t));
    // Nothing signals or wakes this process, so no wait has a reason to return early.
    for (int wait = 0; wait < 3; ++wait) {
        const uint64_t deadline = bf_now() + BF_SECOND / 50;
        bf_futex_wait(&word, 0, deadline);
        if (bf_now() < deadline) {
            puts("FAILED: a wait returned before its deadline");
            return EXIT_FAILURE;
        }
    }
    pthread_t waker;
    if (pthread_create(&waker, NULL, wake, NULL) != 0) {
        return EXIT_FAILURE;
    }
    bf_futex_wait(&word, 0, BF_FOREVER);
    const uint32_t seen = atomic_load(&word);
    pthread_join(waker, NULL);
    return seen == 1 ? EXIT_SUCCESS : EXIT_FAILURE;
}
