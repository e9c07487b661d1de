// The thread that moves jobs between the host and the device. Stages are made and freed on
// another, so that neither holds up those that are running.
#pragma once

#include "dsp/device/protocol.h"
#include "dsp/plan/executor.h"

#include <pthread.h>

typedef struct Stage Stage;

typedef struct {
    BfDevice* device;
    BfBoard* board;
    Stage* all;     // by `sibling`, for the thread that makes them
    Stage* running; // these two are the thread's own
    int priority;   // the highest that a live stage has asked for
    pthread_mutex_t lock;
    Stage* arriving; // these two are under the lock
    Stage* leaving;
} Pump;

// The thread runs until the process ends. When a job fails it writes the board's farewell and ends
// the process, because a context cannot be trusted after that.
BfStatus pump_start(Pump* pump, BfDevice* device, BfBoard* board, BfError* error);

// Makes a stage and runs it. `ring` and `upload` are descriptors, which the caller closes.
BfStatus pump_add(Pump* pump, const BfOrder* order, int ring, int upload, BfError* error);

// Gives a running stage another set. `question` is a BF_ASK_SET.
BfStatus pump_load(const Pump* pump, const BfQuestion* question, int upload, BfError* error);

// Frees the stages that the host has closed, and the sets that it has dropped.
void pump_sweep(Pump* pump);

// Real-time priority for the pump, and for timing the device as the pump will find it, so that a
// busy machine does not make the device late. The driver's own threads keep theirs.
//
// After the driver has started, since it may replace signal handlers.
void priority_prepare(void);

// Gives the calling thread `priority`, or the lowest if that is 0 or is refused. The thread loses
// it if it ever runs for 50 ms without sleeping, as it would in a driver that spins.
void priority_take(int priority);
void priority_drop(void);
