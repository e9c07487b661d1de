#include "dsp/base/fork.h"

#include <pthread.h>
#include <string.h>

// NOLINTBEGIN(bugprone-reserved-identifier): the linker gives these names
extern char __start_bf_per_process[] __attribute__((visibility("hidden")));
extern char __stop_bf_per_process[] __attribute__((visibility("hidden")));
// NOLINTEND(bugprone-reserved-identifier)

uint32_t bf_forks;

static pthread_rwlock_t gate = PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;

void bf_hold_forks(void)
{
    pthread_rwlock_rdlock(&gate);
}

void bf_allow_forks(void)
{
    pthread_rwlock_unlock(&gate);
}

static void await_holders(void)
{
    pthread_rwlock_wrlock(&gate);
}

// What the parent's convolvers took is left where it is, since the child never frees them.
static void start_child(void)
{
    gate = (pthread_rwlock_t)PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;
    memset(__start_bf_per_process, 0,
           (uintptr_t)__stop_bf_per_process - (uintptr_t)__start_bf_per_process);
    ++bf_forks;
}

void bf_follow_forks(void)
{
    pthread_atfork(await_holders, bf_allow_forks, start_child);
}
