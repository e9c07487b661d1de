#include "helpers/opencl/pump.h"

#include "dsp/base/clock.h"
#include "dsp/base/futex.h"
#include "dsp/base/thread.h"
#include "dsp/device/protocol.h"
#include "helpers/opencl/opencl.h"

#include <errno.h>
#include <limits.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

#define LONGEST_RUN 50000U // microseconds

// In nanoseconds.
enum {
    GATHER_GAP = BF_MAX_GATHER / 4,
    IDLE_PULSE = 100000000, // well within the tick at which the host looks at `caught_up`
    TIMER_SLACK = 5000,
};

// For closed stages to finish their jobs. A device that takes longer has hung, and will be ended.
#define ROOM_PATIENCE BF_SECOND

// One of the host's stages: its ring, and the executor that serves it.
struct Stage {
    Stage* next;    // in the pump's list that it is on now
    Stage* sibling; // among all that have not been freed
    uint32_t id;
    bool is_live;
    int priority; // as in BfOrder
    BfShared shared;
    BfRing ring;
    BfExecutor* executor;
    uint64_t sent;     // jobs, to the device
    uint64_t finished; // jobs
};

static void drop_sets(Stage* stage)
{
    const uint32_t dropped = atomic_exchange(&stage->ring.counts->dropped, 0);
    // Reading this puts the pump's last use of them before what follows, in this process too.
    (void)atomic_load(&stage->ring.counts->finished);
    for (uint32_t set = 0; set < BF_MAX_SETS; ++set) {
        if (dropped & 1U << set) {
            stage->executor->drop(stage->executor, set);
        }
    }
}

static _Atomic pid_t promoted;
static bool is_guarded;

// Threads that the driver starts from the pump do not inherit the policy.
static bool set_priority(pid_t thread, int priority)
{
    const int policy = (priority ? SCHED_FIFO : SCHED_OTHER) | SCHED_RESET_ON_FORK;
    return sched_setscheduler(thread, policy, &(struct sched_param){.sched_priority = priority}) ==
           0;
}

static void demote(int number)
{
    (void)number;
    const int before = errno;
    set_priority(promoted, 0);
    errno = before;
}

// The kernel adds a second to the limit whenever it is reached, and kills at the hard limit.
static bool limit_run(void)
{
    struct rlimit limit;
    return getrlimit(RLIMIT_RTTIME, &limit) == 0 && limit.rlim_max > LONGEST_RUN &&
           setrlimit(RLIMIT_RTTIME, &(struct rlimit){LONGEST_RUN, limit.rlim_max}) == 0;
}

void priority_prepare(void)
{
    const struct sigaction action = {.sa_handler = demote, .sa_flags = SA_RESTART};
    is_guarded = limit_run() && sigaction(SIGXCPU, &action, NULL) == 0;
    is_guarded = is_guarded && set_priority(0, 1) && set_priority(0, 0);
}

void priority_take(int priority)
{
    promoted = gettid();
    if (limit_run() && is_guarded && (!priority || !set_priority(0, priority))) {
        set_priority(0, 1);
    }
}

void priority_drop(void)
{
    if (is_guarded) {
        set_priority(0, 0);
    }
}

static void free_stage(Stage* stage)
{
    stage->executor->free(stage->executor);
    bf_shared_unmap(&stage->shared);
    free(stage);
}

// Gives the device the jobs that the host has submitted since the last call.
static void send_jobs(Stage* stage)
{
    for (const uint64_t submitted = stage->ring.counts->submitted; stage->sent < submitted;) {
        stage->executor->submit(stage->executor, stage->sent++);
    }
}

// Gives the host the jobs that the device has finished, without waiting for any.
static BfStatus collect_stage(Stage* stage, BfError* error)
{
    BfExecutor* executor = stage->executor;
    while (stage->finished < stage->sent) {
        const BfJobState state = executor->collect(executor, stage->finished, 0);
        if (state == BF_JOB_PENDING) {
            break;
        }
        if (state == BF_JOB_FAILED) {
            return BF_FAIL(error, BF_DEVICE_FAILED, "%s", executor->failure.message);
        }
        bf_ring_times(&stage->ring, stage->finished)->finished = bf_now();
        stage->ring.counts->finished = ++stage->finished;
    }
    return BF_OK;
}

static void push(Stage** list, Stage* stage)
{
    stage->next = *list;
    *list = stage;
}

static void update_stages(Pump* pump)
{
    pthread_mutex_lock(&pump->lock);
    while (pump->arriving) {
        Stage* stage = pump->arriving;
        pump->arriving = stage->next;
        push(&pump->running, stage);
        if (stage->is_live) {
            pump->priority = stage->priority > pump->priority ? stage->priority : pump->priority;
            priority_take(pump->priority);
        }
    }
    for (Stage** link = &pump->running; *link;) {
        Stage* stage = *link;
        if (stage->ring.counts->closed && stage->finished == stage->sent) {
            *link = stage->next;
            push(&pump->leaving, stage);
        } else {
            link = &stage->next;
        }
    }
    pthread_mutex_unlock(&pump->lock);
}

// A host runs its instances one after another, so the first job of a period is a sign of more.
static void gather(const Pump* pump)
{
    if (!pump->running || !pump->running->next) {
        return;
    }
    const uint64_t until = bf_now() + BF_MAX_GATHER - GATHER_GAP;
    uint32_t heard = 0;
    do {
        heard = pump->board->bell;
        nanosleep(&(struct timespec){0, GATHER_GAP}, NULL);
    } while (heard != pump->board->bell && bf_now() < until);
}

static void exit_on_failure(BfStatus status)
{
    if (status != BF_OK) {
        _exit(EXIT_FAILURE);
    }
}

static void collect_jobs(Pump* pump)
{
    BfBoard* board = pump->board;
    bool progressed = false;
    for (Stage* stage = pump->running; stage; stage = stage->next) {
        const uint64_t before = stage->finished;
        exit_on_failure(collect_stage(stage, &board->farewell));
        progressed |= stage->finished != before;
    }
    if (progressed) {
        ++board->progress;
        bf_futex_wake(&board->progress, INT_MAX);
    }
}

// When the oldest job that is not finished was submitted, or `otherwise` if that is earlier.
static uint64_t oldest_job(const Pump* pump, uint64_t otherwise)
{
    uint64_t oldest = otherwise;
    for (const Stage* stage = pump->running; stage; stage = stage->next) {
        if (stage->finished < stage->sent) {
            const uint64_t time = bf_ring_times(&stage->ring, stage->finished)->submitted;
            oldest = time < oldest ? time : oldest;
        }
    }
    return oldest;
}

static void* run(void* argument)
{
    Pump* pump = argument;
    BfBoard* board = pump->board;
    prctl(PR_SET_TIMERSLACK, (unsigned long)TIMER_SLACK);
    for (uint32_t heard = 0;;) {
        const bool rung = board->bell != heard;
        if (rung) {
            gather(pump);
            heard = board->bell;
        }
        const uint64_t start = bf_now();
        update_stages(pump);
        for (Stage* stage = pump->running; rung && stage; stage = stage->next) {
            send_jobs(stage);
        }
        exit_on_failure(bf_opencl_spot_check(pump->device, &board->farewell));
        const uint64_t look = bf_opencl_tend(pump->device);
        collect_jobs(pump);

        board->caught_up = oldest_job(pump, start);
        board->asleep = 1;
        bf_futex_wait(&board->bell, heard, look < start + IDLE_PULSE ? look : start + IDLE_PULSE);
        board->asleep = 0;
    }
    return NULL;
}

BfStatus pump_start(Pump* pump, BfDevice* device, BfBoard* board, BfError* error)
{
    *pump = (Pump){.device = device, .board = board};
    bf_mutex_init_inheriting(&pump->lock);
    pthread_t thread;
    const int cause = pthread_create(&thread, NULL, run, pump);
    return cause ? BF_FAIL(error, BF_SYSTEM_FAILED, "cannot start a thread: %s", strerror(cause))
                 : BF_OK;
}

void pump_sweep(Pump* pump)
{
    pthread_mutex_lock(&pump->lock);
    Stage* stage = pump->leaving;
    pump->leaving = NULL;
    pthread_mutex_unlock(&pump->lock);
    while (stage) {
        Stage* next = stage->next;
        Stage** link = &pump->all;
        while (*link != stage) {
            link = &(*link)->sibling;
        }
        *link = stage->sibling;
        free_stage(stage);
        stage = next;
    }
    for (stage = pump->all; stage; stage = stage->sibling) {
        drop_sets(stage);
    }
}

// The host counts a stage's memory as free once it has closed it. This waits until that is so.
static void make_room(Pump* pump)
{
    const uint64_t deadline = bf_now() + ROOM_PATIENCE;
    for (const Stage* stage = pump->all; stage && bf_now() < deadline;) {
        if (stage->ring.counts->closed) {
            ++pump->board->bell;
            bf_futex_wake(&pump->board->bell, 1);
            poll(NULL, 0, 1);
            pump_sweep(pump);
            stage = pump->all;
        } else {
            stage = stage->sibling;
        }
    }
}

static BfStatus make_executor(Stage* stage, BfDevice* device, const BfOrder* order, int socket,
                              BfError* error)
{
    BfUpload upload;
    BfStatus status = bf_upload_open(&upload, socket, order, error);
    if (status == BF_OK) {
        status = bf_opencl_make_executor(device, &upload.feed, &stage->ring.slots, &stage->executor,
                                         error);
    }
    bf_upload_close(&upload);
    return status;
}

BfStatus pump_add(Pump* pump, const BfOrder* order, int ring, int upload, BfError* error)
{
    make_room(pump);
    Stage* fresh = calloc(1, sizeof *fresh);
    if (!fresh) {
        return BF_FAIL_MEMORY(error);
    }
    BfStatus status = bf_shared_map(ring, &fresh->shared, error);
    if (status == BF_OK) {
        fresh->id = order->id;
        fresh->is_live = order->stage.allowance > 0;
        fresh->priority = order->priority;
        fresh->ring = bf_ring_at(fresh->shared.data, order);
        bf_ring_protect_input(&fresh->ring);
        status = make_executor(fresh, pump->device, order, upload, error);
    }
    if (status != BF_OK) {
        bf_shared_unmap(&fresh->shared);
        free(fresh);
        return status;
    }
    fresh->sibling = pump->all;
    pump->all = fresh;
    pthread_mutex_lock(&pump->lock);
    push(&pump->arriving, fresh);
    pthread_mutex_unlock(&pump->lock);
    return BF_OK;
}

BfStatus pump_load(const Pump* pump, const BfQuestion* question, int upload, BfError* error)
{
    const Stage* stage = pump->all;
    while (stage && stage->id != question->order.id) {
        stage = stage->sibling;
    }
    if (!stage) {
        return BF_FAIL(error, BF_DEVICE_FAILED, "the OpenCL helper has lost a stage");
    }
    BfUpload opened;
    BfStatus status = bf_upload_open(&opened, upload, &question->order, error);
    if (status == BF_OK) {
        status =
            bf_opencl_load(stage->executor, question->index, &opened.feed, question->like, error);
    }
    bf_upload_close(&opened);
    return status;
}
