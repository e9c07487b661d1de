#include "dsp/cpu/workers.h"

#include "dsp/base/clock.h"
#include "dsp/base/futex.h"
#include "dsp/base/limits.h"
#include "dsp/base/thread.h"
#include "dsp/plan/plan.h"

#include <limits.h>
#include <pthread.h>
#include <string.h>

enum {
    SPIN_TIME = 30000, // nanoseconds: about what falling asleep and being woken would cost
    STACK_SIZE = 1 << 20,
    ALARM_SLACK = 20000000, // nanoseconds; with less, a callback's jitter would defeat the alarm
};

typedef struct {
    BfWorkFunction* work;
    void* source;
    BfPace pace;            // zeros if its jobs get no alarm
    _Atomic uint64_t alarm; // for its next job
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
    _Atomic uint64_t alarm; // at which a sleeping worker wakes by itself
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

static void sleep_until(BfWorkers* workers, uint32_t mark, uint64_t deadline)
{
    atomic_fetch_add(&workers->sleepers, 1);
    bf_futex_wait(&workers->news, mark, deadline);
    atomic_fetch_sub(&workers->sleepers, 1);
}

void bf_workers_wait(BfWorkers* workers, uint32_t mark)
{
    if (!spin(workers, mark)) {
        sleep_until(workers, mark, BF_FOREVER);
    }
}

static void wake(BfWorkers* workers)
{
    if (atomic_load(&workers->sleepers)) {
        bf_futex_wake(&workers->news, INT_MAX);
    }
}

void bf_workers_notify(BfWorkers* workers)
{
    atomic_fetch_add(&workers->news, 1);
    wake(workers);
}

// A worker that sets its alarm after it is read here also finds the news changed, and stays up.
bool bf_workers_announce(BfWorkers* workers, uint32_t source)
{
    Source* from = &workers->sources[source];
    const BfPace pace = from->pace;
    const uint64_t now = pace.slack ? bf_now() : 0;
    if (pace.slack) {
        atomic_store(&from->alarm, now + pace.period + pace.slack / 16);
    }
    atomic_fetch_add(&workers->news, 1);
    const bool must_wake = !pace.slack || atomic_load(&workers->alarm) > now + pace.slack / 8;
    if (must_wake) {
        wake(workers);
    }
    return must_wake;
}

// An alarm that has rung for nothing is not set again, so silence costs no wake-ups.
static void rest(BfWorkers* workers, uint32_t mark)
{
    const uint64_t now = bf_now();
    uint64_t first = BF_FOREVER;
    for (uint32_t s = 0; s < workers->source_count; ++s) {
        const uint64_t alarm = atomic_load(&workers->sources[s].alarm);
        first = alarm > now && alarm < first ? alarm : first;
    }
    atomic_store(&workers->alarm, first);
    sleep_until(workers, mark, first);
    atomic_store(&workers->alarm, BF_FOREVER);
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
            if (work == BF_WORK_BLOCKED) {
                bf_workers_wait(workers, mark);
            } else {
                rest(workers, mark);
            }
            counted = bf_now();
        }
    }
}

// A negative priority inherits the policy, which is the last resort: the thread that builds an
// engine may have any.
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
    const int failure = bf_thread_start(&worker->thread, &attributes, run_worker, worker);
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
    workers->alarm = BF_FOREVER;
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

uint32_t bf_workers_add(BfWorkers* workers, BfWorkFunction* work, void* source, BfPace pace)
{
    // Work that needs several threads has no slack to give away.
    const bool has_alarm = workers->count == 1 && pace.slack >= ALARM_SLACK;
    workers->sources[workers->source_count] =
        (Source){work, source, .pace = has_alarm ? pace : (BfPace){0}};
    return workers->source_count++;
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
