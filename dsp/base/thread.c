#include "dsp/base/thread.h"

#include "dsp/base/limits.h"

#include <sched.h>
#include <signal.h>
#include <stdatomic.h>

typedef struct {
    BfRangeWork* work;
    void* context;
    size_t count;
    size_t grain;
    _Atomic size_t next_item;
    _Atomic uint32_t next_thread;
} Loop;

int bf_thread_start(pthread_t* thread, const pthread_attr_t* attributes, void* (*run)(void*),
                    void* argument)
{
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    const int failure = pthread_create(thread, attributes, run, argument);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return failure;
}

uint32_t bf_core_count(void)
{
    cpu_set_t cores;
    const int count = sched_getaffinity(0, sizeof cores, &cores) ? 1 : CPU_COUNT(&cores);
    return count < (int)BF_MAX_THREADS ? (uint32_t)count : BF_MAX_THREADS;
}

void bf_mutex_init_inheriting(pthread_mutex_t* mutex)
{
    pthread_mutexattr_t attributes;
    pthread_mutexattr_init(&attributes);
    pthread_mutexattr_setprotocol(&attributes, PTHREAD_PRIO_INHERIT);
    pthread_mutex_init(mutex, &attributes);
    pthread_mutexattr_destroy(&attributes);
}

static void take_grains(Loop* loop, uint32_t thread)
{
    for (size_t first = 0;
         (first = atomic_fetch_add(&loop->next_item, loop->grain)) < loop->count;) {
        const size_t left = loop->count - first;
        loop->work(loop->context, thread, first, first + (left < loop->grain ? left : loop->grain));
    }
}

static void* help(void* argument)
{
    Loop* loop = argument;
    take_grains(loop, atomic_fetch_add(&loop->next_thread, 1));
    return NULL;
}

void bf_parallel_for(uint32_t threads, size_t count, size_t grain, BfRangeWork* work, void* context)
{
    Loop loop = {work, context, count, grain, .next_thread = 1};
    pthread_t helpers[BF_MAX_THREADS];
    uint32_t started = 1;
    while (started < threads && started < BF_MAX_THREADS && started < count / grain &&
           bf_thread_start(&helpers[started], NULL, help, &loop) == 0) {
        ++started;
    }
    take_grains(&loop, 0);
    while (--started) {
        pthread_join(helpers[started], NULL);
    }
}
