#include "helpers/opencl/pump.h"

#include "dsp/base/clock.h"
#include "dsp/base/futex.h"
#include "dsp/base/thread.h"
#include "helpers/opencl/opencl.h"
#include "helpers/opencl/priority.h"

#include <limits.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <time.h>
#include <unistd.h>

// In nanoseconds.
enum {
    GATHER_GAP = BF_MAX_GATHER / 4,
    IDLE_PULSE = 100000000, // well within the tick at which the host looks at `caught_up`
    TIMER_SLACK = 5000,
};

// For closed stages to finish their jobs. A device that takes longer has hung, and will be ended.
#define ROOM_PATIENCE BF_SECOND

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
        exit_on_failure(stage_collect(stage, &board->farewell));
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
            stage_send(stage);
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

void pump_add(Pump* pump, Stage* stage)
{
    stage->sibling = pump->all;
    pump->all = stage;
    pthread_mutex_lock(&pump->lock);
    push(&pump->arriving, stage);
    pthread_mutex_unlock(&pump->lock);
}

Stage* pump_find(const Pump* pump, uint32_t id)
{
    Stage* stage = pump->all;
    while (stage && stage->id != id) {
        stage = stage->sibling;
    }
    return stage;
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
        stage_free(stage);
        stage = next;
    }
    for (stage = pump->all; stage; stage = stage->sibling) {
        stage_drop_sets(stage);
    }
}

void pump_make_room(Pump* pump)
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
