#include "dsp/cpu/workers.h"

#include "dsp/base/clock.h"
#include "dsp/base/futex.h"
#include "dsp/base/limits.h"
#include "dsp/plan/plan.h"

#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>

enum {
    SPIN_TIME = 30000, // nanoseconds: about what falling asleep and being woken would cost
    STACK_SIZE = 1 << 20,
};

typedef struct {
    BfWorkFunction* work;
    void* source;
} Source;

typedef struct {
    BfWorkers* workers;
    float* scratch;
    pthread_t thread;
} Worker;

struct BfWorkers {
    float* scratch; // the caller's, then each worker's
    uint32_t count;
    uint32_t started;
    uint32_t source_count;
    _Atomic uint32_t news;
    _Atomic uint32_t sleepers;
    _Atomic bool stopping;
    _Atomic uint64_t time;
    Source sources[BF_MAX_STAGES];
    Worker workers[BF_MAX_THREADS];
};

uint32_t bf_workers_mark(const BfWorkers* workers)
{
    return atomic_load(&workers->news);
}

static void relax(void)
{
#if defined(__SSE2__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("yield");
#endif
}

static bool spin(const BfWorkers* workers, uint32_t mark)
{
    const uint64_t deadline = bf_now() + SPIN_TIME;
    while (bf_workers_mark(workers) == mark) {
        if (bf_now() > deadline) {
            return false;
        }
        relax();
    }
    return true;
}

void bf_workers_wait(BfWorkers* workers, uint32_t mark, bool soon)
{
    if (soon && spin(workers, mark)) {
        return;
    }
    atomic_fetch_add(&workers->sleepers, 1);
    bf_futex_wait(&workers->news, mark, BF_FOREVER);
    atomic_fetch_sub(&workers->sleepers, 1);
}

void bf_workers_notify(BfWorkers* workers)
{
    atomic_fetch_add(&workers->news, 1);
    if (atomic_load(&workers->sleepers)) {
        bf_futex_wake(&workers->news, INT_MAX);
    }
}

static BfWork work_once(const Worker* worker)
{
    const BfWorkers* workers = worker->workers;
    BfWork best = BF_WORK_NONE;
    for (uint32_t s = 0; s < workers->source_count && best != BF_WORK_DID_SOME; ++s) {
        const BfWork work = workers->sources[s].work(workers->sources[s].source, worker->scratch);
        best = work > best ? work : best;
    }
    return best;
}

static void* run_worker(void* argument)
{
    const Worker* worker = argument;
    BfWorkers* workers = worker->workers;
    bf_flush_denormals();
    pthread_setname_np(pthread_self(), "binfold worker");
    uint64_t counted = bf_now();
    for (;;) {
        const uint32_t mark = bf_workers_mark(workers);
        if (atomic_load(&workers->stopping)) {
            return NULL;
        }
        const BfWork work = work_once(worker);
        if (work == BF_WORK_DID_SOME) {
            const uint64_t now = bf_now();
            atomic_fetch_add_explicit(&workers->time, now - counted, memory_order_relaxed);
            counted = now;
        } else {
            bf_workers_wait(workers, mark, work == BF_WORK_BLOCKED);
            counted = bf_now();
        }
    }
}

// A negative priority inherits the policy, which is the last resort: the thread that builds an
// engine may have any. Signals are blocked, so that the host's handlers run on the host's threads.
static int start_worker(Worker* worker, int priority)
{
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_SIZE);
    if (priority >= 0) {
        const struct sched_param parameters = {.sched_priority = priority};
        pthread_attr_setinheritsched(&attributes, PTHREAD_EXPLICIT_SCHED);
        pthread_attr_setschedpolicy(&attributes, priority ? SCHED_FIFO : SCHED_OTHER);
        pthread_attr_setschedparam(&attributes, &parameters);
    }
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    const int failure = pthread_create(&worker->thread, &attributes, run_worker, worker);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    pthread_attr_destroy(&attributes);
    return failure;
}

BfStatus bf_workers_start(BfWorkers* workers, int priority, BfError* error)
{
    for (; workers->source_count && workers->started < workers->count; ++workers->started) {
        Worker* worker = &workers->workers[workers->started];
        const int inherit = -1;
        const int failure = start_worker(worker, priority) ? start_worker(worker, inherit) : 0;
        if (failure) {
            return BF_FAIL(error, BF_SYSTEM_FAILED, "cannot start a worker thread: %s",
                           strerror(failure));
        }
    }
    return BF_OK;
}

BfWorkers* bf_workers_new(uint32_t count, uint32_t scratch_floats, BfArena* arena)
{
    BfWorkers* workers = bf_arena_take(arena, 1, sizeof *workers);
    if (!workers) {
        return NULL;
    }
    workers->count = count < BF_MAX_THREADS ? count : BF_MAX_THREADS;
    workers->scratch = bf_arena_floats(arena, (size_t)(workers->count + 1) * scratch_floats);
    if (!workers->scratch) {
        return NULL;
    }
    for (size_t w = 0; w < workers->count; ++w) {
        workers->workers[w].workers = workers;
        workers->workers[w].scratch = workers->scratch + (w + 1) * scratch_floats;
    }
    return workers;
}

void bf_workers_add(BfWorkers* workers, BfWorkFunction* work, void* source)
{
    workers->sources[workers->source_count++] = (Source){work, source};
}

void bf_workers_stop(BfWorkers* workers)
{
    if (!workers) {
        return;
    }
    atomic_store(&workers->stopping, true);
    bf_workers_notify(workers);
    for (uint32_t w = 0; w < workers->started; ++w) {
        pthread_join(workers->workers[w].thread, NULL);
    }
}

uint32_t bf_workers_count(const BfWorkers* workers)
{
    return workers->count;
}

float* bf_workers_caller_scratch(const BfWorkers* workers)
{
    return workers->scratch;
}

uint64_t bf_workers_time(const BfWorkers* workers)
{
    return atomic_load_explicit(&workers->time, memory_order_relaxed);
}
