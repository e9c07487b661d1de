// The pool's insides, shared by pool.c (its threads) and workers.c (the engines' side).
#pragma once

#include "dsp/base/limits.h"
#include "dsp/cpu/workers.h"

#include <pthread.h>

#define BF_POOL_SEATS 4096U // sources, of all engines

typedef struct {
    BfWorkFunction* work;
    void* source;
    _Atomic uint64_t* time; // its engine's
    BfPace pace;
    uint32_t seat;
} BfWorkSource;

typedef struct {
    pthread_t thread;
    _Atomic(float*) scratch;
    _Atomic(const BfWorkSource*) visiting; // which may not leave meanwhile
} BfPoolThread;

// Each seat's times lie in arrays of their own, so that looking through them reads few lines.
typedef struct {
    BfBell bell;
    _Atomic uint32_t blocked; // threads that wait for another's share
    _Atomic uint32_t seats;   // up to the last that is taken
    _Atomic uint64_t alarm;   // at which the first thread, asleep, wakes by itself
    _Atomic int priority;
    _Atomic bool stopping;
    _Atomic(int (*)(int)) promote;
    _Atomic uint64_t deadlines[BF_POOL_SEATS]; // BF_FOREVER with no work
    _Atomic uint64_t alarms[BF_POOL_SEATS];    // for the next job, or 0
    _Atomic(const BfWorkSource*) sources[BF_POOL_SEATS];
    BfPoolThread threads[BF_MAX_THREADS];
} BfPool;

extern BfPool bf_pool;

// What each of `bf_pool.threads` runs, until `stopping`.
void* bf_pool_run(void* thread);
