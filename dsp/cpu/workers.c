#include "dsp/cpu/workers.h"

#include "dsp/base/clock.h"
#include "dsp/base/fork.h"
#include "dsp/base/limits.h"
#include "dsp/base/thread.h"
#include "dsp/plan/plan.h"

#include <limits.h>
#include <math.h>
#include <pthread.h>
#include <sched.h>
#include <string.h>
#include <time.h>

enum {
    STACK_SIZE = 1 << 20,
    ALARM_SLACK = 20000000, // nanoseconds; with less, a callback's jitter would defeat the alarm
};

// --- The pool's threads.

#define SEATS 4096U // sources, of all engines

typedef struct {
    BfWorkFunction* work;
    void* source;
    _Atomic uint64_t* time; // its engine's
    BfPace pace;
    uint32_t seat;
} WorkSource;

typedef struct {
    pthread_t thread;
    _Atomic(float*) scratch;
    _Atomic(const WorkSource*) visiting; // which may not leave meanwhile
} PoolThread;

// Each seat's times lie in arrays of their own, so that looking through them reads few lines.
typedef struct {
    BfBell bell;
    _Atomic uint32_t blocked; // threads that wait for another's share
    _Atomic uint32_t seats;   // up to the last that is taken
    _Atomic uint64_t alarm;   // at which the first thread, asleep, wakes by itself
    _Atomic int priority;
    _Atomic bool stopping;
    _Atomic uint64_t deadlines[SEATS]; // BF_FOREVER with no work
    _Atomic uint64_t alarms[SEATS];    // for the next job, or 0
    _Atomic(const WorkSource*) sources[SEATS];
    PoolThread threads[BF_MAX_THREADS];
} Pool;

// rtkit has the kernel kill a process whose real-time thread runs for 200 ms without sleeping.
#define LONGEST_RUN (BF_SECOND / 20)
#define SURELY_ASLEEP (BF_SECOND / 2000) // a wait this long was not spent spinning

BF_PER_PROCESS static Pool pool;
static _Atomic(int (*)(int)) promoter;

typedef struct {
    uint64_t deadline;
    uint32_t seat;
} Turn;

// The most urgent seat after `last`, which is null for the first of all.
static Turn next_turn(const Turn* last)
{
    Turn best = {BF_FOREVER, 0};
    const uint32_t seats = atomic_load(&pool.seats);
    for (uint32_t seat = 0; seat < seats; ++seat) {
        const uint64_t deadline = atomic_load(&pool.deadlines[seat]);
        if (deadline < best.deadline && (!last || deadline > last->deadline ||
                                         (deadline == last->deadline && seat > last->seat))) {
            best = (Turn){deadline, seat};
        }
    }
    return best;
}

// `*counted` is the time up to which this thread's work has been booked.
static BfWork visit(PoolThread* thread, Turn turn, uint64_t* counted)
{
    const WorkSource* source = atomic_load(&pool.sources[turn.seat]);
    atomic_store(&thread->visiting, source);
    BfWork work = BF_WORK_NONE;
    if (source && source == atomic_load(&pool.sources[turn.seat])) {
        work = source->work(source->source, atomic_load(&thread->scratch));
    }
    if (work == BF_WORK_DID_SOME) {
        const uint64_t now = bf_now();
        atomic_fetch_add_explicit(source->time, now - *counted, memory_order_relaxed);
        *counted = now;
    } else if (work == BF_WORK_NONE) {
        // A job that has come meanwhile has changed the deadline.
        atomic_compare_exchange_strong(&pool.deadlines[turn.seat], &turn.deadline, BF_FOREVER);
    }
    atomic_store_explicit(&thread->visiting, NULL, memory_order_release);
    return work;
}

static BfWork work_once(PoolThread* thread, uint64_t* counted)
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
    const uint32_t seats = atomic_load(&pool.seats);
    uint64_t first = BF_FOREVER;
    for (uint32_t seat = 0; seat < seats; ++seat) {
        const uint64_t alarm = atomic_load(&pool.alarms[seat]);
        first = alarm > now && alarm < first ? alarm : first;
    }
    atomic_store(&pool.alarm, first);
    bf_bell_sleep(&pool.bell, mark, first);
    atomic_store(&pool.alarm, BF_FOREVER);
}

// Each thread does this for itself, which is what rtkit needs.
static void take_priority(int priority)
{
    const struct sched_param parameters = {.sched_priority = priority};
    int (*const promote)(int) = atomic_load(&promoter);
    if (pthread_setschedparam(pthread_self(), priority ? SCHED_FIFO : SCHED_OTHER, &parameters) &&
        priority && promote) {
        promote(priority);
    }
}

// What each of `pool.threads` runs, until `stopping`.
static void* pool_run(void* thread)
{
    bf_flush_denormals();
    pthread_setname_np(pthread_self(), "binfold worker");
    int priority = -1; // whatever the thread that started this one had
    uint64_t counted = 0;
    uint64_t slept = 0; // when it last did so for certain
    for (;;) {
        const uint32_t mark = bf_bell_mark(&pool.bell);
        if (atomic_load(&pool.stopping)) {
            return NULL;
        }
        if (priority != atomic_load(&pool.priority)) {
            priority = atomic_load(&pool.priority);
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
            atomic_fetch_add(&pool.blocked, 1);
            bf_bell_wait(&pool.bell, mark);
            atomic_fetch_sub(&pool.blocked, 1);
        } else if (thread == pool.threads) {
            sleep_until_alarm(mark);
        } else {
            bf_bell_sleep(&pool.bell, mark, BF_FOREVER);
        }
        const uint64_t now = bf_now();
        slept = now - counted > SURELY_ASLEEP ? now : slept;
        counted = now;
    }
}

// --- The engines' side.

struct BfWorkers {
    BfBell bell;    // the caller's
    float* scratch; // the caller's
    _Atomic uint64_t time;
    BfDemand demand;
    uint32_t source_count;
    uint32_t seated; // of the sources
    bool is_member;
    BfWorkers* next; // among the members
    WorkSource sources[BF_MAX_STAGES];
};

// What only those who join and leave touch.
typedef struct {
    pthread_mutex_t lock;
    BfWorkers* members;
    uint32_t threads;
    uint32_t scratch_floats;
    BfArena scratch; // smaller ones too, which a thread may still be using
} Roll;

BF_PER_PROCESS static Roll roll = {.lock = PTHREAD_MUTEX_INITIALIZER};

void bf_workers_notify(BfWorkers* workers)
{
    bf_bell_ring(&workers->bell, 1);
    if (workers->is_member) {
        // A thread that counts itself as blocked after this look has yet to find the news changed.
        bf_bell_ring(&pool.bell, 0);
        if (workers->demand.threads > 1 || atomic_load(&pool.blocked)) {
            bf_bell_ring(&pool.bell, INT_MAX);
        }
    }
}

bool bf_workers_announce(BfWorkers* workers, uint32_t source, uint64_t backlog)
{
    if (!workers->is_member) {
        return false;
    }
    const uint32_t seat = workers->sources[source].seat;
    const BfPace pace = workers->sources[source].pace;
    const uint64_t now = bf_now();
    const uint64_t waited = backlog * pace.period;
    const uint64_t deadline = now + (waited < pace.slack ? pace.slack - waited : 0);
    const bool is_unchanged = deadline == atomic_load(&pool.deadlines[seat]);
    atomic_store(&pool.deadlines[seat], deadline + is_unchanged);

    // Work that needs several threads has no slack to give away.
    const bool is_light = workers->demand.threads == 1;
    if (is_light && pace.slack >= ALARM_SLACK) {
        atomic_store(&pool.alarms[seat], now + pace.period + pace.slack / 16);
        // A thread that sets its alarm after it is read here also finds the news changed.
        bf_bell_ring(&pool.bell, 0);
        if (atomic_load(&pool.alarm) <= now + pace.slack / 8) {
            return false;
        }
    }
    bf_bell_ring(&pool.bell, is_light ? 1 : INT_MAX);
    return true;
}

// What the members need together. A thread is given up to half of a core's work by the cost model.
static BfDemand total_demand(void)
{
    BfDemand total = {0};
    uint32_t asked = 0;
    for (const BfWorkers* member = roll.members; member; member = member->next) {
        const BfDemand* demand = &member->demand;
        asked += demand->threads;
        total.threads = demand->threads > total.threads ? demand->threads : total.threads;
        total.priority = demand->priority > total.priority ? demand->priority : total.priority;
        total.load += demand->load;
    }
    const double for_load = fmin(fmin(ceil(2 * total.load), asked), bf_core_count());
    total.threads = (uint32_t)fmin(fmax(total.threads, for_load), BF_MAX_THREADS);
    return total;
}

static void set_priority(int priority)
{
    if (atomic_exchange(&pool.priority, priority) != priority) {
        bf_bell_ring(&pool.bell, INT_MAX);
    }
}

static BfStatus give_scratch(uint32_t threads, uint32_t floats, BfError* error)
{
    const bool has_grown = floats > roll.scratch_floats;
    floats = has_grown ? floats : roll.scratch_floats;
    roll.scratch.is_tight = true;
    for (uint32_t t = has_grown ? 0 : roll.threads; t < threads || t < roll.threads; ++t) {
        float* scratch = bf_arena_floats(&roll.scratch, floats);
        if (!scratch) {
            return BF_FAIL_MEMORY(error);
        }
        atomic_store(&pool.threads[t].scratch, scratch);
    }
    roll.scratch_floats = floats;
    return BF_OK;
}

static BfStatus start_threads(uint32_t threads, BfError* error)
{
    if (roll.threads == 0) {
        atomic_store(&pool.stopping, false);
        atomic_store(&pool.alarm, BF_FOREVER);
    }
    for (; roll.threads < threads; ++roll.threads) {
        PoolThread* thread = &pool.threads[roll.threads];
        pthread_attr_t attributes;
        pthread_attr_init(&attributes);
        pthread_attr_setstacksize(&attributes, STACK_SIZE);
        const int failure = bf_thread_start(&thread->thread, &attributes, pool_run, thread);
        pthread_attr_destroy(&attributes);
        if (failure) {
            return BF_FAIL(error, BF_SYSTEM_FAILED, "cannot start a worker thread: %s",
                           strerror(failure));
        }
    }
    return BF_OK;
}

static BfStatus seat_sources(BfWorkers* workers, BfError* error)
{
    for (uint32_t seat = 0; workers->seated < workers->source_count; ++seat) {
        if (seat == SEATS) {
            return BF_FAIL(error, BF_OVER_LIMIT, "too many filters are running in this process");
        }
        if (!atomic_load(&pool.sources[seat])) {
            WorkSource* source = &workers->sources[workers->seated++];
            source->seat = seat;
            atomic_store(&pool.deadlines[seat], BF_FOREVER);
            atomic_store(&pool.sources[seat], source);
            if (seat >= atomic_load(&pool.seats)) {
                atomic_store(&pool.seats, seat + 1);
            }
        }
    }
    return BF_OK;
}

BfStatus bf_workers_start(BfWorkers* workers, BfError* error)
{
    if (!workers->source_count || !workers->demand.threads) {
        return BF_OK;
    }
    pthread_mutex_lock(&roll.lock);
    workers->is_member = true;
    workers->next = roll.members;
    roll.members = workers;
    const BfDemand total = total_demand();
    set_priority(total.priority);
    BfStatus status = give_scratch(total.threads, workers->demand.scratch_floats, error);
    status = status == BF_OK ? start_threads(total.threads, error) : status;
    status = status == BF_OK ? seat_sources(workers, error) : status;
    pthread_mutex_unlock(&roll.lock);
    return status;
}

void bf_workers_set_priority(BfWorkers* workers, int priority)
{
    pthread_mutex_lock(&roll.lock);
    workers->demand.priority = priority;
    set_priority(total_demand().priority);
    pthread_mutex_unlock(&roll.lock);
}

static void unseat(const WorkSource* source)
{
    atomic_store(&pool.sources[source->seat], NULL);
    atomic_store(&pool.alarms[source->seat], 0);
    for (uint32_t t = 0; t < roll.threads; ++t) {
        while (atomic_load(&pool.threads[t].visiting) == source) {
            nanosleep(&(struct timespec){.tv_nsec = 20000}, NULL);
        }
    }
    uint32_t seats = atomic_load(&pool.seats);
    while (seats && !atomic_load(&pool.sources[seats - 1])) {
        atomic_store(&pool.seats, --seats);
    }
}

static void end_threads(void)
{
    atomic_store(&pool.stopping, true);
    bf_bell_ring(&pool.bell, INT_MAX);
    while (roll.threads) {
        pthread_join(pool.threads[--roll.threads].thread, NULL);
    }
    bf_arena_free(&roll.scratch);
    roll.scratch_floats = 0;
}

void bf_workers_stop(BfWorkers* workers)
{
    if (!workers || !workers->is_member) {
        return;
    }
    pthread_mutex_lock(&roll.lock);
    for (uint32_t s = 0; s < workers->seated; ++s) {
        unseat(&workers->sources[s]);
    }
    BfWorkers** link = &roll.members;
    while (*link != workers) {
        link = &(*link)->next;
    }
    *link = workers->next;
    if (roll.members) {
        set_priority(total_demand().priority);
    } else {
        end_threads();
    }
    pthread_mutex_unlock(&roll.lock);
}

BfWorkers* bf_workers_new(BfDemand demand, BfArena* arena)
{
    BfWorkers* workers = bf_arena_take(arena, 1, sizeof *workers);
    if (!workers) {
        return NULL;
    }
    workers->demand = demand;
    workers->scratch = bf_arena_floats(arena, demand.scratch_floats);
    return workers->scratch ? workers : NULL;
}

uint32_t bf_workers_add(BfWorkers* workers, BfWorkFunction* work, void* source, BfPace pace)
{
    workers->sources[workers->source_count] = (WorkSource){work, source, &workers->time, pace, 0};
    return workers->source_count++;
}

void bf_workers_set_promoter(int (*promote)(int priority))
{
    atomic_store(&promoter, promote);
}

float* bf_workers_caller_scratch(const BfWorkers* workers)
{
    return workers->scratch;
}

BfBell* bf_workers_caller_bell(BfWorkers* workers)
{
    return &workers->bell;
}

BF_WARM uint64_t bf_workers_time(const BfWorkers* workers)
{
    return atomic_load_explicit(&workers->time, memory_order_relaxed);
}
