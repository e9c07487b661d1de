// An engine's threads. They sleep until there is work, and always take it from the source that
// was added first. Stages are added smallest first, and each period divides the next, so this
// order meets every deadline that any order could.
#pragma once

#include "dsp/base/arena.h"
#include "dsp/base/realtime.h"
#include "dsp/base/status.h"

#include <stdbool.h>
#include <stdint.h>

typedef enum {
    BF_WORK_NONE,
    BF_WORK_BLOCKED, // there is more, once another thread has finished its share
    BF_WORK_DID_SOME,
} BfWork;

// Does a short piece of the source's work, if it can.
typedef BfWork BfWorkFunction(void* source, float* scratch);

typedef struct BfWorkers BfWorkers;

// `count` may be 0. Each thread, and the caller, gets `scratch_floats` of its own.
// Null when out of memory.
BfWorkers* bf_workers_new(uint32_t count, uint32_t scratch_floats, BfArena* arena);

// How a source's jobs come when a clock paces them, in nanoseconds; zeros if none does.
typedef struct {
    uint64_t period;
    uint64_t slack;
} BfPace;

// Before they start; at most BF_MAX_STAGES sources. Returns the source's index.
uint32_t bf_workers_add(BfWorkers* workers, BfWorkFunction* work, void* source, BfPace pace);

// Starts the threads, if there is a source: under SCHED_FIFO where `priority` is not 0 and the
// system allows it.
BfStatus bf_workers_start(BfWorkers* workers, int priority, BfError* error);

// Joins the threads, so call it before the arena goes. Accepts null.
void bf_workers_stop(BfWorkers* workers);

BF_REALTIME uint32_t bf_workers_count(const BfWorkers* workers);

// For the thread that calls the engine.
BF_REALTIME float* bf_workers_caller_scratch(const BfWorkers* workers);

// Nanoseconds that the threads have been awake.
BF_REALTIME uint64_t bf_workers_time(const BfWorkers* workers);

// To wait for news without missing any: take the mark, look for work, and if there is none, wait.
// Waiting spins for a moment first, and may return early.
BF_REALTIME uint32_t bf_workers_mark(const BfWorkers* workers);
BF_REALTIME void bf_workers_wait(BfWorkers* workers, uint32_t mark);
BF_REALTIME void bf_workers_notify(BfWorkers* workers);

// Notifies of a source's new job. Waking a thread is the dearest thing that a callback does, so a
// lone worker sets an alarm for just after the next job should come, and is left to sleep if that
// is about to ring. The job then starts at most an eighth of its slack late. False if it was left.
BF_REALTIME bool bf_workers_announce(BfWorkers* workers, uint32_t source);
