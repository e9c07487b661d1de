#include "dsp/cpu/pool.h"

#include "dsp/base/clock.h"

#include <sched.h>
#include <time.h>

// rtkit has the kernel kill a process whose real-time thread runs for 200 ms without sleeping.
#define LONGEST_RUN (BF_SECOND / 20)
#define SURELY_ASLEEP (BF_SECOND / 2000) // a wait this long was not spent spinning

BfPool bf_pool;

typedef struct {
    uint64_t deadline;
    uint32_t seat;
} Turn;

// The most urgent seat after `last`, which is null for the first of all.
static Turn next_turn(const Turn* last)
{
    Turn best = {BF_FOREVER, 0};
    const uint32_t seats = atomic_load(&bf_pool.seats);
    for (uint32_t seat = 0; seat < seats; ++seat) {
        const uint64_t deadline = atomic_load(&bf_pool.deadlines[seat]);
        if (deadline < best.deadline && (!last || deadline > last->deadline ||
                                         (deadline == last->deadline && seat > last->seat))) {
            best = (Turn){deadline, seat};
        }
    }
    return best;
}

// `*counted` is the time up to which this thread's work has been booked.
static BfWork visit(BfPoolThread* thread, Turn turn, uint64_t* counted)
{
    const BfWorkSource* source = atomic_load(&bf_pool.sources[turn.seat]);
    atomic_store(&thread->visiting, source);
    BfWork work = BF_WORK_NONE;
    if (source && source == atomic_load(&bf_pool.sources[turn.seat])) {
        work = source->work(source->source, atomic_load(&thread->scratch));
    }
    if (work == BF_WORK_DID_SOME) {
        const uint64_t now = bf_now();
        atomic_fetch_add_explicit(source->time, now - *counted, memory_order_relaxed);
        *counted = now;
    } else if (work == BF_WORK_NONE) {
        // A job that has come meanwhile has changed the deadline.
        atomic_compare_exchange_strong(&bf_pool.deadlines[turn.seat], &turn.deadline, BF_FOREVER);
    }
    atomic_store_explicit(&thread->visiting, NULL, memory_order_release);
    return work;
}

static BfWork work_once(BfPoolThread* thread, uint64_t* counted)
{
    BfWork best = BF_WORK_NONE;
    for (Turn turn = next_turn(NULL); turn.deadline != BF_FOREVER; turn = next_turn(&turn)) {
        const BfWork work = visit(thread, turn, counted);
        if (work == BF_WORK_DID_SOME) {
            return work;
        }
        best = work > best ? work : best;
    }
    return best;
}

// An alarm that has rung for nothing is not set again, so silence costs no wake-ups.
static void sleep_until_alarm(uint32_t mark)
{
    const uint64_t now = bf_now();
    const uint32_t seats = atomic_load(&bf_pool.seats);
    uint64_t first = BF_FOREVER;
    for (uint32_t seat = 0; seat < seats; ++seat) {
        const uint64_t alarm = atomic_load(&bf_pool.alarms[seat]);
        first = alarm > now && alarm < first ? alarm : first;
    }
    atomic_store(&bf_pool.alarm, first);
    bf_bell_sleep(&bf_pool.bell, mark, first);
    atomic_store(&bf_pool.alarm, BF_FOREVER);
}

// Each thread does this for itself, which is what rtkit needs.
static void take_priority(int priority)
{
    const struct sched_param parameters = {.sched_priority = priority};
    int (*const promote)(int) = atomic_load(&bf_pool.promote);
    if (pthread_setschedparam(pthread_self(), priority ? SCHED_FIFO : SCHED_OTHER, &parameters) &&
        priority && promote) {
        promote(priority);
    }
}

void* bf_pool_run(void* thread)
{
    bf_flush_denormals();
    pthread_setname_np(pthread_self(), "binfold worker");
    int priority = -1; // whatever the thread that started this one had
    uint64_t counted = 0;
    uint64_t slept = 0; // when it last did so for certain
    for (;;) {
        const uint32_t mark = bf_bell_mark(&bf_pool.bell);
        if (atomic_load(&bf_pool.stopping)) {
            return NULL;
        }
        if (priority != atomic_load(&bf_pool.priority)) {
            priority = atomic_load(&bf_pool.priority);
            take_priority(priority);
            counted = bf_now();
        }
        const BfWork work = work_once(thread, &counted);
        if (priority && work != BF_WORK_NONE && counted - slept > LONGEST_RUN) {
            nanosleep(&(struct timespec){.tv_nsec = 20000}, NULL);
            slept = counted = bf_now();
        }
        if (work == BF_WORK_DID_SOME) {
            continue;
        }
        if (work == BF_WORK_BLOCKED) {
            atomic_fetch_add(&bf_pool.blocked, 1);
            bf_bell_wait(&bf_pool.bell, mark);
            atomic_fetch_sub(&bf_pool.blocked, 1);
        } else if (thread == bf_pool.threads) {
            sleep_until_alarm(mark);
        } else {
            bf_bell_sleep(&bf_pool.bell, mark, BF_FOREVER);
        }
        const uint64_t now = bf_now();
        slept = now - counted > SURELY_ASLEEP ? now : slept;
        counted = now;
    }
}
