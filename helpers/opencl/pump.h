// The thread that moves jobs between the host and the device. Stages are made and freed on
// another, so that neither holds up those that are running.
#pragma once

#include "dsp/device/protocol.h"
#include "helpers/opencl/served.h"

#include <pthread.h>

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

// The pump owns `stage` from here on.
void pump_add(Pump* pump, Stage* stage);

// Null if there is none.
Stage* pump_find(const Pump* pump, uint32_t id);

// The host counts a stage's memory as free once it has closed it. This waits until that is so.
void pump_make_room(Pump* pump);

// Frees the stages that the host has closed, and the sets that it has dropped.
void pump_sweep(Pump* pump);
