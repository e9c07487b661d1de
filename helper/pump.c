#include "helper/pump.h"

#include "dsp/base/clock.h"
#include "dsp/base/futex.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <time.h>
#include <unistd.h>

// In nanoseconds.
enum {
    GATHER_GAP = BF_MAX_GATHER / 4,
    SHORTEST_POLL = 30000,
    LONGEST_POLL = 1000000,
    IDLE_PULSE = 100000000, // well within the tick at which the host looks at `caught_up`
    TIMER_SLACK = 5000,
};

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

static void send_jobs(Pump* pump)
{
    bf_opencl_begin_batch(pump->device);
    for (Stage* stage = pump->running; stage; stage = stage->next) {
        stage_send(stage);
    }
    bf_opencl_end_batch(pump->device);
}

static void collect_jobs(Pump* pump)
{
    BfBoard* board = pump->board;
    bool progressed = false;
    for (Stage* stage = pump->running; stage; stage = stage->next) {
        const uint64_t before = stage->finished;
        if (stage_collect(stage, &board->farewell) != BF_OK) {
            _exit(EXIT_FAILURE);
        }
        progressed |= stage->finished != before;
    }
    if (progressed) {
        ++board->progress;
        bf_futex_wake(&board->progress, INT_MAX);
    }
}

// When the jobs that the stages are waiting for were submitted.
typedef struct {
    uint64_t oldest; // BF_FOREVER if there are none
    uint64_t newest;
} Waiting;

static Waiting find_waiting(const Pump* pump)
{
    Waiting waiting = {BF_FOREVER, 0};
    for (const Stage* stage = pump->running; stage; stage = stage->next) {
        if (stage->finished < stage->sent) {
            const uint64_t time = bf_ring_times(&stage->ring, stage->finished)->submitted;
            waiting.oldest = time < waiting.oldest ? time : waiting.oldest;
            waiting.newest = time > waiting.newest ? time : waiting.newest;
        }
    }
    return waiting;
}

// Polling at an eighth of a job's age adds little to its round trip, and takes few wake-ups.
static uint64_t next_look(Waiting waiting, uint64_t now)
{
    if (waiting.oldest == BF_FOREVER) {
        return now + IDLE_PULSE;
    }
    const uint64_t wait = SHORTEST_POLL + (now - waiting.newest) / 8;
    return now + (wait < LONGEST_POLL ? wait : LONGEST_POLL);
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
        if (rung) {
            send_jobs(pump);
        }
        collect_jobs(pump);

        const Waiting waiting = find_waiting(pump);
        board->caught_up = waiting.oldest < start ? waiting.oldest : start;
        board->asleep = 1;
        bf_futex_wait(&board->bell, heard, next_look(waiting, bf_now()));
        board->asleep = 0;
    }
    return NULL;
}

BfStatus pump_start(Pump* pump, BfDevice* device, BfBoard* board, BfError* error)
{
    *pump = (Pump){.device = device, .board = board, .lock = PTHREAD_MUTEX_INITIALIZER};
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
