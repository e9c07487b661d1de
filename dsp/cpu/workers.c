#include "dsp/cpu/workers.h"

#include "dsp/base/clock.h"
#include "dsp/base/thread.h"
#include "dsp/cpu/pool.h"
#include "dsp/plan/plan.h"

#include <limits.h>
#include <math.h>
#include <string.h>
#include <time.h>

enum {
    STACK_SIZE = 1 << 20,
    ALARM_SLACK = 20000000, // nanoseconds; with less, a callback's jitter would defeat the alarm
};

struct BfWorkers {
    BfBell bell;    // the caller's
    float* scratch; // the caller's
    _Atomic uint64_t time;
    BfDemand demand;
    uint32_t source_count;
    uint32_t seated; // of the sources
    bool is_member;
    BfWorkers* next; // among the members
    BfWorkSource sources[BF_MAX_STAGES];
};

// What only those who join and leave touch.
static struct {
    pthread_mutex_t lock;
    BfWorkers* members;
    uint32_t threads;
    uint32_t scratch_floats;
    BfArena scratch; // smaller ones too, which a thread may still be using
} roll = {.lock = PTHREAD_MUTEX_INITIALIZER};

void bf_workers_notify(BfWorkers* workers)
{
    bf_bell_ring(&workers->bell, 1);
    if (workers->is_member) {
        // A thread that counts itself as blocked after this look has yet to find the news changed.
        bf_bell_ring(&bf_pool.bell, 0);
        if (workers->demand.threads > 1 || atomic_load(&bf_pool.blocked)) {
            bf_bell_ring(&bf_pool.bell, INT_MAX);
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
    const bool is_unchanged = deadline == atomic_load(&bf_pool.deadlines[seat]);
    atomic_store(&bf_pool.deadlines[seat], deadline + is_unchanged);

    // Work that needs several threads has no slack to give away.
    const bool is_light = workers->demand.threads == 1;
    if (is_light && pace.slack >= ALARM_SLACK) {
        atomic_store(&bf_pool.alarms[seat], now + pace.period + pace.slack / 16);
        // A thread that sets its alarm after it is read here also finds the news changed.
        bf_bell_ring(&bf_pool.bell, 0);
        if (atomic_load(&bf_pool.alarm) <= now + pace.slack / 8) {
            return false;
        }
    }
    bf_bell_ring(&bf_pool.bell, is_light ? 1 : INT_MAX);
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
    if (atomic_exchange(&bf_pool.priority, priority) != priority) {
        bf_bell_ring(&bf_pool.bell, INT_MAX);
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
        atomic_store(&bf_pool.threads[t].scratch, scratch);
    }
    roll.scratch_floats = floats;
    return BF_OK;
}

static BfStatus start_threads(uint32_t threads, BfError* error)
{
    if (roll.threads == 0) {
        atomic_store(&bf_pool.stopping, false);
        atomic_store(&bf_pool.alarm, BF_FOREVER);
    }
    for (; roll.threads < threads; ++roll.threads) {
        BfPoolThread* thread = &bf_pool.threads[roll.threads];
        pthread_attr_t attributes;
        pthread_attr_init(&attributes);
        pthread_attr_setstacksize(&attributes, STACK_SIZE);
        const int failure = bf_thread_start(&thread->thread, &attributes, bf_pool_run, thread);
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
        if (seat == BF_POOL_SEATS) {
            return BF_FAIL(error, BF_OVER_LIMIT, "too many filters are running in this process");
        }
        if (!atomic_load(&bf_pool.sources[seat])) {
            BfWorkSource* source = &workers->sources[workers->seated++];
            source->seat = seat;
            atomic_store(&bf_pool.deadlines[seat], BF_FOREVER);
            atomic_store(&bf_pool.sources[seat], source);
            if (seat >= atomic_load(&bf_pool.seats)) {
                atomic_store(&bf_pool.seats, seat + 1);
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

static void unseat(const BfWorkSource* source)
{
    atomic_store(&bf_pool.sources[source->seat], NULL);
    atomic_store(&bf_pool.alarms[source->seat], 0);
    for (uint32_t t = 0; t < roll.threads; ++t) {
        while (atomic_load(&bf_pool.threads[t].visiting) == source) {
            nanosleep(&(struct timespec){.tv_nsec = 20000}, NULL);
        }
    }
    uint32_t seats = atomic_load(&bf_pool.seats);
    while (seats && !atomic_load(&bf_pool.sources[seats - 1])) {
        atomic_store(&bf_pool.seats, --seats);
    }
}

static void end_threads(void)
{
    atomic_store(&bf_pool.stopping, true);
    bf_bell_ring(&bf_pool.bell, INT_MAX);
    while (roll.threads) {
        pthread_join(bf_pool.threads[--roll.threads].thread, NULL);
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
    workers->sources[workers->source_count] = (BfWorkSource){work, source, &workers->time, pace, 0};
    return workers->source_count++;
}

void bf_workers_set_promoter(int (*promote)(int priority))
{
    atomic_store(&bf_pool.promote, promote);
}

float* bf_workers_caller_scratch(const BfWorkers* workers)
{
    return workers->scratch;
}

BfBell* bf_workers_caller_bell(BfWorkers* workers)
{
    return &workers->bell;
}

uint64_t bf_workers_time(const BfWorkers* workers)
{
    return atomic_load_explicit(&workers->time, memory_order_relaxed);
}
