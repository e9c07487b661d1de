// An engine's share of the one pool of threads that a process has. The threads sleep until there is
// work, and always take the piece whose deadline is earliest, whichever engine it belongs to.
#pragma once

#include "dsp/base/arena.h"
#include "dsp/base/realtime.h"
#include "dsp/base/status.h"
#include "dsp/cpu/bell.h"

#include <stdbool.h>
#include <stdint.h>

typedef enum {
    BF_WORK_NONE,
    BF_WORK_BLOCKED, // there is more, once another thread has finished its share
    BF_WORK_DID_SOME,
} BfWork;

// Does a short piece of the source's work, if it can.
typedef BfWork BfWorkFunction(void* source, float* scratch);

// How a source's jobs come when a clock paces them, in nanoseconds; zeros if none does.
typedef struct {
    uint64_t period;
    uint64_t slack;
} BfPace;

typedef struct BfWorkers BfWorkers;

// What an engine asks of the pool, which has as many threads as the engine that wants most, or more
// where the loads of all add up to it. With no threads, the engine stays out of the pool.
typedef struct {
    uint32_t threads;
    uint32_t scratch_floats; // for each thread, and for the caller
    double load;             // of one core
    // For SCHED_FIFO, or 0. The pool has the highest that is asked for, where the system allows it.
    int priority;
} BfDemand;

// Null when out of memory.
BfWorkers* bf_workers_new(BfDemand demand, BfArena* arena);

// Before they start; at most BF_MAX_STAGES sources. Returns the source's index.
uint32_t bf_workers_add(BfWorkers* workers, BfWorkFunction* work, void* source, BfPace pace);

// Joins the pool, if there is a source, and starts what threads it lacks.
BfStatus bf_workers_start(BfWorkers* workers, BfError* error);

// Changes the demand's priority. Not on the audio thread.
void bf_workers_set_priority(BfWorkers* workers, int priority);

// Returns when no thread is at work for this engine, so call it before the arena goes. The last to
// leave ends the threads. Accepts null.
void bf_workers_stop(BfWorkers* workers);

// Where the system refuses a thread its priority, the thread calls `promote`, which may know
// another way. Its result is ignored. For the whole process.
void bf_workers_set_promoter(int (*promote)(int priority));

// For the thread that calls the engine: its scratch, and where it waits for the threads' share.
BF_REALTIME float* bf_workers_caller_scratch(const BfWorkers* workers);
BF_REALTIME BfBell* bf_workers_caller_bell(BfWorkers* workers);

// Nanoseconds that the threads have worked for this engine.
BF_REALTIME uint64_t bf_workers_time(const BfWorkers* workers);

// Says that work which was blocked is blocked no more.
BF_REALTIME void bf_workers_notify(BfWorkers* workers);

// Tells of a source's new job, behind `backlog` others that are not done. Waking a thread is the
// dearest thing that a callback does, so for light work a thread sets an alarm for just after the
// next job should come, and is left to sleep if that is about to ring. The job then starts at most
// an eighth of its slack late. False if it was left.
BF_REALTIME bool bf_workers_announce(BfWorkers* workers, uint32_t source, uint64_t backlog);
